package telnyxsim

import (
	"encoding/json"
	"time"
)

// Fields are in alphabetical order throughout, as Telnyx writes them.

type envelope struct {
	Data data `json:"data"`
	Meta meta `json:"meta"`
}

type meta struct {
	Attempt     int    `json:"attempt"`
	DeliveredTo string `json:"delivered_to"`
}

type data struct {
	EventType  string  `json:"event_type"`
	ID         string  `json:"id"`
	OccurredAt string  `json:"occurred_at,omitempty"`
	Payload    payload `json:"payload"`
	RecordType string  `json:"record_type"`
}

type payload struct {
	CallControlID      string          `json:"call_control_id,omitempty"`
	CallLegID          string          `json:"call_leg_id,omitempty"`
	CallSessionID      string          `json:"call_session_id"`
	Channels           string          `json:"channels,omitempty"`
	ClientState        json.RawMessage `json:"client_state,omitempty"`
	ConferenceID       string          `json:"conference_id,omitempty"`
	ConnectionID       string          `json:"connection_id"`
	CurrentPosition    int             `json:"current_position,omitempty"`
	Digits             string          `json:"digits,omitempty"`
	Direction          string          `json:"direction,omitempty"`
	EndTime            string          `json:"end_time,omitempty"`
	From               string          `json:"from,omitempty"`
	HangupCause        string          `json:"hangup_cause,omitempty"`
	HangupSource       string          `json:"hangup_source,omitempty"`
	Novelty            []int           `json:"novelty,omitempty"`
	Queue              string          `json:"queue,omitempty"`
	QueuePosition      int             `json:"queue_position,omitempty"`
	Reason             string          `json:"reason,omitempty"`
	RecordingEndedAt   string          `json:"recording_ended_at,omitempty"`
	RecordingStartedAt string          `json:"recording_started_at,omitempty"`
	RecordingURL       string          `json:"recording_url,omitempty"`
	SIPHangupCause     string          `json:"sip_hangup_cause,omitempty"`
	StartTime          string          `json:"start_time,omitempty"`
	State              string          `json:"state,omitempty"`
	Status             string          `json:"status,omitempty"`
	To                 string          `json:"to,omitempty"`
	WaitTimeSecs       *int            `json:"wait_time_secs,omitempty"`
}

// body renders one attempt. Attempts at one event differ only in their meta.
func (e *event) body(attempt int, url string) []byte {
	text, _ := json.MarshalIndent(envelope{e.data(), meta{attempt, url}}, "", "  ") // These types always encode.
	return text
}

func (e *event) data() data {
	return data{EventType: e.kind, ID: e.id(), OccurredAt: microseconds(e.at), Payload: e.payload(), RecordType: "event"}
}

func (e *event) payload() payload {
	l, s := e.leg, e.leg.call
	p := payload{
		CallControlID: l.controlID(), CallLegID: l.id, CallSessionID: l.session,
		ClientState: json.RawMessage("null"), ConnectionID: s.connection(),
	}
	switch e.kind {
	case "call.initiated":
		p.From, p.To, p.StartTime = l.from, l.to, microseconds(l.began)
		p.Direction, p.State = "outgoing", "bridging"
		if l.incoming {
			p.Direction = "incoming"
			if !s.account.Trunk {
				p.State = "parked"
			}
		}
	case "call.answered":
		p.From, p.To, p.StartTime = l.from, l.to, microseconds(l.began)
	case "call.bridged":
		p.From, p.To = l.from, l.to
	case "call.hangup":
		p.From, p.To, p.StartTime, p.EndTime = l.from, l.to, microseconds(l.began), microseconds(l.ended)
		p.HangupCause, p.HangupSource, p.SIPHangupCause = l.cause, l.source, "200"
		if l.answered.IsZero() {
			p.SIPHangupCause = "487"
		}
	case "call.gather.ended":
		p.From, p.To, p.Status = l.from, l.to, e.reason
		if e.reason == "valid" {
			p.Digits = "1"
		}
	case "call.enqueued":
		p.Queue, p.CurrentPosition = s.Queue, 1
	case "call.dequeued":
		p.Queue, p.QueuePosition, p.Reason, p.WaitTimeSecs = s.Queue, 1, e.reason, new(seconds(s.Wait))
	case "conference.created", "conference.participant.joined", "conference.participant.left", "conference.ended":
		p.ConferenceID = uuid(s.ID, "conference")
	case "call.speak.ended":
		p.Status = "completed"
	case "call.recording.saved":
		p.CallControlID, p.Channels = "", "single"
		p.RecordingStartedAt, p.RecordingEndedAt = microseconds(s.messageStart()), microseconds(s.End())
	case "calls.voicemail.completed":
		p = payload{
			CallSessionID: l.session, ConnectionID: s.connection(), From: l.from, To: l.to,
			RecordingURL: s.builtInLink(),
		}
	}
	if s.account.Sparse {
		p.ClientState, p.EndTime, p.WaitTimeSecs = nil, "", nil
		if e.kind == "call.initiated" {
			p.StartTime = ""
		}
	}
	if s.account.Novel {
		p.Novelty = []int{1}
	}
	return p
}

func microseconds(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

func wholeSeconds(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func seconds(d time.Duration) int { return int(d / time.Second) }
