package twilio

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// The ages between which a call's events are worth asking for.
const (
	eventsFrom  = 15 * time.Minute
	eventsUntil = 30 * day
)

// WantsDetail implements provider.Detailer.
func (*Account) WantsDetail(c call.Call, now time.Time) bool {
	if age := now.Sub(c.EndedAt); c.State != call.StateEnded || age < eventsFrom || age > eventsUntil {
		return false
	}
	if c.Direction != call.Inbound {
		return c.Outcome == call.Unknown // It may be an agent's call into a queue.
	}
	switch c.Outcome {
	case call.Answered:
		return c.Inferred || c.WaitS == nil || c.TalkS == nil
	case call.Abandoned:
		// A queue says outright who hung up; ringing phones only suggest it.
		return c.Queue == ""
	case call.Missed, call.Unknown:
		return true
	default:
		return false
	}
}

// Detail implements provider.Detailer.
func (a *Account) Detail(ctx context.Context, c call.Call) ([]provider.Record, error) {
	events, err := listAll[eventRow](ctx, a, a.link("/Calls/"+url.PathEscape(c.ProviderCallID)+"/Events.json", nil), "events")
	if err != nil && rest.Status(err) != http.StatusNotFound {
		return nil, fmt.Errorf("list a call's events: %w", err)
	}
	if err != nil || len(events) == 0 {
		return nil, nil //nolint:nilerr // A call that Twilio does not know has no more to tell.
	}
	story := callEvents{CallSID: c.ProviderCallID, QueueNames: map[string]string{}}
	for _, event := range events {
		// The keys that a caller pressed may be a date of birth or a card number, and the app's answer may read them back.
		story.Events = append(story.Events, harmlessCallEvent.Body(event.body))
		if sid := event.row.callback().get("QueueSid"); sid != "" {
			if story.QueueNames[sid], err = a.queueName(ctx, sid); err != nil {
				return nil, fmt.Errorf("list queues: %w", err)
			}
		}
	}
	record, err := compose(eventsRecord, story)
	if err != nil {
		return nil, err
	}
	return []provider.Record{record}, nil
}
