package ringcentral

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

var _ provider.StaffLister = (*account)(nil)

const presenceFilter = "/presence"

var queueFilter = regexp.MustCompile(`/call-queues/([^/]+)/presence$`)

// presence is an event's body or a snapshot's row. An event may leave any field out, which then stays as it was.
type presence struct {
	ExtensionID id `json:"extensionId"`
	Extension   struct {
		ID id `json:"id"`
	} `json:"extension"`
	Sequence    id     `json:"sequence"`
	Telephony   string `json:"telephonyStatus"`
	Status      string `json:"presenceStatus"`
	UserStatus  string `json:"userStatus"`
	DND         string `json:"dndStatus"`
	PersonalDND id     `json:"dndStatusPersonal"`
	TakesQueues *bool  `json:"acceptCallQueueCalls"`
}

// queuePresence is a queue's event, or its snapshot.
type queuePresence struct {
	Records []struct {
		Member struct {
			ID   id     `json:"id"`
			Name string `json:"name"`
		} `json:"member"`
		TakesThis *bool `json:"acceptCurrentQueueCalls"`
	} `json:"records"`
}

var (
	// A parked call has left the phone.
	phoneStates    = map[string]staff.State{"NoCall": staff.Free, "ParkedCall": staff.Free, "Ringing": staff.Ringing, "CallConnected": staff.Talking, "OnHold": staff.Talking}
	presenceStates = map[string]staff.State{"Available": staff.Free, "Busy": staff.Away, "Offline": staff.Offline}
	// dndStates says whether each status lets through any call, and a queue's.
	dndStates = map[string]struct{ any, queues bool }{
		"TakeAllCalls": {true, true}, "TakeDepartmentCallsOnly": {true, true}, "DoNotAcceptDepartmentCalls": {true, false}, "DoNotAcceptAnyCalls": {false, true},
	}
)

func freeIf(takesCalls bool) staff.State {
	if takesCalls {
		return staff.Free
	}
	return staff.Away
}

func (p presence) facts(at time.Time) (facts []staff.Fact) {
	person := string(cmp.Or(p.ExtensionID, p.Extension.ID))
	// Whose count the sequence is, and when it starts again, is not documented. So it only settles a tie of times.
	sequence, _ := json.Number(p.Sequence).Int64()
	add := func(aspect staff.Aspect, state staff.State) {
		if person != "" && state != "" {
			facts = append(facts, staff.Fact{Person: person, Aspect: aspect, State: state, At: at, Sequence: sequence})
		}
	}
	add(staff.Phone, phoneStates[p.Telephony])
	add(staff.Presence, presenceStates[cmp.Or(p.Status, p.UserStatus)])
	dnd, known := dndStates[cmp.Or(p.DND, string(p.PersonalDND))]
	if known {
		add(staff.DoNotDisturb, freeIf(dnd.any))
	}
	if p.TakesQueues != nil {
		add(staff.AllQueues, freeIf(*p.TakesQueues))
	} else if known && p.DND != "" {
		add(staff.AllQueues, freeIf(dnd.queues))
	}
	return facts
}

func (q queuePresence) facts(queue id, name string, at time.Time) (facts []staff.Fact) {
	for _, r := range q.Records {
		if r.Member.ID != "" && r.TakesThis != nil {
			facts = append(facts, staff.Fact{Person: string(r.Member.ID), Aspect: staff.InQueue(string(queue)), State: freeIf(*r.TakesThis), Label: name, FullName: r.Member.Name, At: at})
		}
	}
	return facts
}

// presenceFacts reads a notification that is not about a call.
func presenceFacts(body []byte) ([]staff.Fact, error) {
	var envelope struct {
		Event     string `json:"event"`
		Timestamp string `json:"timestamp"`
		Body      struct {
			presence
			queuePresence
		} `json:"body"`
	}
	err := json.Unmarshal(body, &envelope)
	filter, _, _ := strings.Cut(envelope.Event, "?")
	if !strings.HasSuffix(filter, presenceFilter) {
		return nil, nil
	}
	if err != nil {
		return nil, errors.New("its presence is not in the documented form")
	}
	at, _ := time.Parse(time.RFC3339, envelope.Timestamp) // Without it, the time of receipt stands in.
	if queue := queueFilter.FindStringSubmatch(filter); queue != nil {
		return envelope.Body.queuePresence.facts(id(queue[1]), "", at.UTC()), nil
	}
	return envelope.Body.presence.facts(at.UTC()), nil
}

// StaffEvery implements provider.StaffLister. A snapshot takes one Heavy request, and a Light one for each queue.
func (*account) StaffEvery() time.Duration { return 2 * time.Minute }

// Staff implements provider.StaffLister.
func (a *account) Staff(ctx context.Context, _ staff.Held) ([]staff.Fact, error) {
	people, err := list[presence](ctx, a, a.path+presenceFilter+"?perPage="+pageSize, heavy)
	if rest.Status(err) == http.StatusForbidden {
		return nil, fmt.Errorf("%s: %w", presenceCure, err)
	}
	if err != nil {
		return nil, fmt.Errorf("read presence: %w", err)
	}
	if len(people) == 0 {
		return nil, a.staffFilters.fault()
	}
	var facts []staff.Fact
	for _, p := range people {
		facts = append(facts, p.facts(time.Time{})...)
	}
	queues, err := list[listedExtension](ctx, a, a.path+"/call-queues?perPage="+pageSize, medium)
	if err != nil && !unavailable(err) {
		return nil, fmt.Errorf("list call queues: %w", err)
	}
	var filters []string
	for _, queue := range queues {
		target := a.path + "/call-queues/" + url.PathEscape(string(queue.ID)) + presenceFilter
		members, err := fetch[queuePresence](ctx, a, rest.Request{Target: target, Limit: light})
		if rest.Status(err) == http.StatusNotFound {
			continue // It was deleted since it was listed.
		}
		if err != nil {
			return nil, fmt.Errorf("read who takes a queue's calls: %w", err)
		}
		facts, filters = append(facts, members.facts(queue.ID, queue.Name, time.Time{})...), append(filters, target)
	}
	a.staffFilters.setQueues(filters)
	return facts, a.staffFilters.fault()
}
