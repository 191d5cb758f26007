package asterisksim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/sim"
)

// Batches renders calls as a relay would send them. It implements sim.StaffReporter.
type Batches struct{ signer sim.Provider }

// Request implements sim.Provider.
func (b Batches) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	return b.signer.Request(ctx, w)
}

type event map[string]string

// batch has events that happen at one moment, a microsecond apart.
func batch(at time.Time, name string, events ...event) sim.Webhook {
	return sim.Webhook{At: at, Name: name, Body: func() []byte {
		type item struct {
			Kind   string    `json:"kind"`
			At     time.Time `json:"at"`
			Fields event     `json:"fields"`
		}
		items := make([]item, len(events))
		for i, e := range events {
			items[i] = item{"event", at.UTC().Add(time.Duration(i) * time.Microsecond), e.with("simulated", "callvault simulate")}
		}
		body, _ := json.Marshal(items) // Only a year past 9999 could fail it.
		return body
	}}
}

func (e event) with(pairs ...string) event {
	e = maps.Clone(e)
	for pair := range slices.Chunk(pairs, 2) {
		e[pair[0]] = pair[1]
	}
	return e
}

// extensionOf makes one up for someone whom a script knows by name.
func extensionOf(person string) string {
	if person != "" && len(person) <= 5 && strings.Trim(person, "0123456789") == "" {
		return person
	}
	return fmt.Sprint(1000 + crc32.ChecksumIEEE([]byte(person))%9000)
}

// channel has the fields of a call's nth channel.
func channel(c sim.Call, n int, endpoint string) event {
	id := c.ID
	if n > 0 {
		id = fmt.Sprint(c.ID, ".", n)
	}
	return event{"Channel": fmt.Sprintf("PJSIP/%s-%08x", endpoint, crc32.ChecksumIEEE([]byte(id))), "Uniqueid": id, "Linkedid": c.ID}
}

// dial returns the events with which the first channel rings a desk or an outside number, is answered, and lets it go.
func dial(c sim.Call, first event, n int, phone string) (begin, answer, hangUp event) {
	endpoint, number, target := extensionOf(phone), extensionOf(phone), extensionOf(phone)
	if strings.HasPrefix(phone, "+") {
		endpoint, number, target = "trunk", phone, phone+"@trunk"
	}
	far := channel(c, n, endpoint)
	both := first.with("DestChannel", far["Channel"], "DestUniqueid", far["Uniqueid"], "DestLinkedid", c.ID)
	if begin = both.with("Event", "DialBegin", "DialString", target, "CallerIDNum", c.Patient); c.Outbound {
		begin["CallerIDNum"] = c.Line
	}
	return begin, both.with("Event", "DialEnd", "DialStatus", "ANSWER", "DestCallerIDNum", number), far.with("Event", "Hangup")
}

// Webhooks implements sim.Provider.
func (Batches) Webhooks(c sim.Call) []sim.Webhook {
	first, from, to, place, phones := channel(c, 0, "trunk"), cmp.Or(c.Patient, "anonymous"), c.Line, "from-trunk", c.Phones
	queue := cmp.Or(c.Queue, "400")
	queued := c.Routed() && (c.Queue != "" || len(phones) == 0)
	switch {
	case c.Outbound:
		first, from, to, place, phones = channel(c, 0, extensionOf(c.Agent)), extensionOf(c.Agent), c.Patient, "from-internal", []string{c.Patient}
	case queued && c.Outcome == call.Answered:
		phones = []string{c.Agent}
	case queued, !c.Routed():
		phones = nil
	}

	var waitStart, waitEnd, end []event
	if queued {
		waitStart = []event{first.with("Event", "QueueCallerJoin", "Queue", queue)}
	}
	for i, phone := range phones {
		begin, answer, hangUp := dial(c, first, i+1, phone)
		if queued { // A desk that was busy until now takes the call at once.
			waitEnd = append(waitEnd, begin)
		} else {
			waitStart = append(waitStart, begin)
		}
		if i == 0 && c.Outcome == call.Answered {
			waitEnd, end = append(waitEnd, answer), append(end, hangUp)
		} else {
			waitEnd = append(waitEnd, hangUp)
		}
	}
	if queued {
		waitEnd = append(waitEnd, first.with("Event", "QueueCallerLeave", "Queue", queue))
	}
	callerLeaves, endsAt := first.with("Event", "HangupRequest"), c.End()
	switch c.Outcome {
	case call.Answered:
		if queued {
			waitEnd = append(waitEnd, first.with("Event", "AgentConnect", "Queue", queue, "Interface", "PJSIP/"+extensionOf(c.Agent)))
		}
		end, endsAt = append([]event{callerLeaves}, end...), c.TalkEnd()
	case call.Abandoned:
		waitEnd, endsAt = append([]event{callerLeaves}, waitEnd...), c.WaitEnd()
	case call.Voicemail:
		waitEnd = append(waitEnd, first.with("Event", "Newexten", "Application", "VoiceMail"))
	default:
	}

	moments := []struct {
		at     time.Time
		name   string
		events []event
	}{
		{c.Start, "started", []event{first.with("Event", "Newchannel", "ChannelStateDesc", "Ring", "CallerIDNum", from, "Context", place, "Exten", to)}},
		{c.WaitStart(), "waiting", waitStart}, {c.WaitEnd(), "waited", waitEnd}, {endsAt, "ended", append(end, first.with("Event", "Hangup"))},
	}
	var hooks []sim.Webhook
	for i, m := range moments {
		// A script has whole seconds, and events of one second must still come in order.
		if len(m.events) > 0 {
			hook := batch(m.at.Add(time.Duration(i)*time.Millisecond), m.name, m.events...)
			hook.At = m.at
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// deviceStates are a queue member's Status.
var deviceStates = map[staff.State]string{staff.Free: "1", staff.Away: "1", staff.Talking: "2", staff.Offline: "5", staff.Ringing: "6"}

// StaffWebhooks implements sim.StaffReporter.
func (Batches) StaffWebhooks(c sim.StaffChange) []sim.Webhook {
	status := event{
		"Event": "QueueMemberStatus", "Queue": cmp.Or(c.Site.Queue, "400"), "Interface": "PJSIP/" + extensionOf(c.Person), "MemberName": c.Person,
		"Status": deviceStates[c.State], "Paused": "0",
	}
	if c.State == staff.Away {
		status["Paused"] = "1"
	}
	return []sim.Webhook{batch(c.At, "staff", status)}
}
