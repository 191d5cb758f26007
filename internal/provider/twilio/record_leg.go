package twilio

import (
	"errors"
	"net/url"
	"time"

	"callvault/internal/call"
)

// legRow is a Call resource, which is one leg. Its price and date_updated are
// left unread, because they change when nothing else has.
type legRow struct {
	SID        string        `json:"sid"`
	Parent     string        `json:"parent_call_sid"`
	Created    string        `json:"date_created"`
	Start      string        `json:"start_time"`
	End        string        `json:"end_time"`
	Duration   quotedSeconds `json:"duration"`
	Status     string        `json:"status"`
	Direction  string        `json:"direction"`
	From       string        `json:"from"`
	To         string        `json:"to"`
	AnsweredBy string        `json:"answered_by"`
	Forwarded  string        `json:"forwarded_from"`
}

// began is zero if the row does not say. It is the earlier of two times, since
// start_time is empty before dialling and may move to the pick-up.
func (r legRow) began() time.Time {
	created, _ := parseTime(r.Created)
	if start, err := parseTime(r.Start); err == nil && (created.IsZero() || start.Before(created)) {
		return start
	}
	return created
}

func (r legRow) lasted() time.Duration { return time.Duration(r.Duration) * time.Second }

// ended is for a row with a final status. A failed leg may have no end_time.
func (r legRow) ended() time.Time {
	if end, err := parseTime(r.End); err == nil {
		return end
	}
	return r.began().Add(r.lasted())
}

func (r legRow) facts() ([]call.Fact, error) {
	began := r.began()
	if r.SID == "" || began.IsZero() {
		return nil, errors.New("the call has no sid or no readable time")
	}
	cb := callback{fields: url.Values{
		"CallSid": {r.SID}, "ParentCallSid": {r.Parent}, "Direction": {r.Direction}, "CallStatus": {r.Status},
		"From": {r.From}, "To": {r.To}, "AnsweredBy": {r.AnsweredBy}, "ForwardedFrom": {r.Forwarded},
	}}
	cause, final := endings[r.Status]
	leg := cb.leg()
	leg.Record, leg.Settled = "leg:"+r.SID, final
	about := func(kind call.Kind, at time.Time) call.Fact {
		f := leg
		f.Kind, f.At = kind, at
		return f
	}

	// A greeting is enough to put the caller's own leg in progress, so only a phone's shows a pick-up.
	isPhone := leg.Role == call.Phone
	facts := []call.Fact{about(call.Began, began)}
	if isPhone || r.Status == "ringing" {
		facts[0].Kind = call.Ringing
	}
	switch {
	case r.Status == "queued", r.Status == "initiated", r.Status == "ringing":
	case r.Status == "in-progress":
		if isPhone {
			facts = append(facts, about(call.PickedUp, time.Time{}))
		}
	case !final:
		return nil, errors.New("the call's status is missing or is not one that Twilio documents")
	default:
		ended := about(call.Ended, r.ended())
		ended.Cause = cause
		if r.Status == "completed" {
			ended.Lasted = call.Seconds(int32(r.Duration))
		}
		if r.Status == "completed" && isPhone {
			facts = append(facts, about(call.PickedUp, ended.At.Add(-r.lasted())))
		}
		facts = append(facts, ended)
	}
	if isPhone && len(cb.detectionFacts()) > 0 {
		screened := about(call.Screened, time.Time{})
		screened.Machine = true
		facts = append(facts, screened)
	}
	return facts, nil
}
