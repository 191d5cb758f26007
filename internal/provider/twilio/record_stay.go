package twilio

import (
	"encoding/json"
	"errors"
	"time"

	"callvault/internal/call"
)

// stay is a caller's time in an <Enqueue> queue, as polls see it.
type stay struct {
	QueueName string          `json:"friendly_name"` // which a member does not carry
	Member    json.RawMessage `json:"member"`
	// Left means that the queue no longer lists the caller. Twilio keeps nothing
	// of a former member, so Member is then rebuilt from what we held.
	Left bool `json:"left,omitempty"`
}

// memberRow is a Member resource, less the position and wait, which change at every poll.
type memberRow struct {
	CallSID  string `json:"call_sid"`
	QueueSID string `json:"queue_sid"`
	Enqueued string `json:"date_enqueued"`
}

// stayItem names the item that polls write, and that the call's events replace with the full story.
func stayItem(callSID string) string { return "queue:" + callSID }

func (s stay) facts() ([]call.Fact, error) {
	var member memberRow
	unread := json.Unmarshal(s.Member, &member)
	joined, err := parseTime(member.Enqueued)
	if unread != nil || err != nil {
		return nil, errors.New("the queue member has no readable date_enqueued")
	}
	f := callback{}.queue(member.CallSID, call.Ringing)
	f.At, f.QueueID, f.QueueName, f.Record = joined, member.QueueSID, s.QueueName, stayItem(member.CallSID)
	if !s.Left {
		return []call.Fact{f}, nil
	}
	// Answered, moved on or gone: a poll cannot tell which, so the end has no cause.
	ended := f
	ended.Kind, ended.At = call.Ended, time.Time{}
	return []call.Fact{f, ended}, nil
}
