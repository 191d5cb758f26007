package twilio

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// queueRow is a Queue resource.
type queueRow struct {
	SID  string `json:"sid"`
	Name string `json:"friendly_name"`
	Size int    `json:"current_size"`
}

// holds reports whether we have the call down as waiting in this queue.
func (q queueRow) holds(c call.Call) bool {
	return c.State == call.StateWaiting && c.Queue != "" && (c.Queue == q.Name || c.Queue == q.SID)
}

func (a *Account) queues(ctx context.Context) ([]listed[queueRow], error) {
	queues, err := listAll[queueRow](ctx, a, a.link("/Queues.json", nil), "queues")
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, q := range queues {
		a.names[q.row.SID] = q.row.Name
	}
	return queues, err
}

// queueName is empty for a queue that Twilio no longer lists.
func (a *Account) queueName(ctx context.Context, sid string) (string, error) {
	a.mu.Lock()
	name, known := a.names[sid]
	a.mu.Unlock()
	if known {
		return name, nil
	}
	if _, err := a.queues(ctx); err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	name = a.names[sid]
	a.names[sid] = name // so that a missing one is looked for only once
	return name, nil
}

// stays returns a record for each caller in a queue, and for each who has left one.
func (a *Account) stays(ctx context.Context, live []call.Call) ([]provider.Record, error) {
	queues, err := a.queues(ctx)
	if err != nil {
		return nil, err
	}
	var stays []stay
	waiting := map[string]bool{}
	for _, q := range queues {
		// A count alone is not enough to say that someone has left.
		if q.row.Size == 0 && !slices.ContainsFunc(live, q.row.holds) {
			continue
		}
		members, err := listAll[memberRow](ctx, a, a.link("/Queues/"+url.PathEscape(q.row.SID)+"/Members.json", nil), "queue_members")
		if err != nil && rest.Status(err) != http.StatusNotFound {
			return nil, err
		}
		for _, m := range members {
			waiting[m.row.CallSID] = true
			stays = append(stays, stay{QueueName: q.row.Name, Member: m.body})
		}
	}
	for _, c := range live {
		i := slices.IndexFunc(queues, func(q listed[queueRow]) bool { return q.row.holds(c) })
		if i < 0 || waiting[c.ProviderCallID] {
			continue
		}
		member, err := json.Marshal(memberRow{c.ProviderCallID, queues[i].row.SID, c.WaitingSince.UTC().Format(time.RFC1123Z)})
		if err != nil {
			return nil, fmt.Errorf("write a former member: %w", err)
		}
		stays = append(stays, stay{QueueName: queues[i].row.Name, Member: member, Left: true})
	}

	records := make([]provider.Record, len(stays))
	for i, s := range stays {
		if records[i], err = compose(stayRecord, s); err != nil {
			return nil, err
		}
	}
	return records, nil
}
