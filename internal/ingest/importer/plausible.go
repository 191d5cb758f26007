package importer

import (
	"errors"
	"fmt"
	"time"

	"callvault/internal/call"
)

const (
	// clockLead is how far ahead of ours the clock that wrote a log may be.
	clockLead   = time.Hour
	longestCall = 24 * time.Hour
	// rounding is what lengths in whole seconds may be out by, and coarseTimes what times cut to the minute may.
	rounding    = 5 * time.Second
	coarseTimes = time.Minute
)

// checkTimes refuses a row whose times no finished call can have.
func (r *row) checkTimes(now time.Time) error {
	for _, t := range []time.Time{r.StartedAt, r.AnsweredAt, r.EndedAt} {
		switch {
		case t.IsZero():
		case t.Year() < 1970:
			return fmt.Errorf("the year %d cannot be that of a logged call: correct it", t.Year())
		case t.After(now.Add(clockLead)):
			return fmt.Errorf("%s UTC is in the future: correct it, or check --tz and --date-order", t.Format("2 January 2006 15:04"))
		}
	}
	return nil
}

// checkLongest refuses a length that no call has.
func (r *row) checkLongest() error {
	longest := max(call.Duration(r.WaitS), call.Duration(r.TalkS), call.Duration(r.TotalS), r.AnsweredAt.Sub(r.StartedAt), r.EndedAt.Sub(r.StartedAt))
	if longest > longestCall {
		return fmt.Errorf("the call would have lasted %.0f hours, and none lasts over a day: correct its times, and write lengths in seconds", longest.Hours())
	}
	return nil
}

// checkAgreement refuses times and lengths that contradict each other. It is for a row as it was written, before fillTimes.
func (r *row) checkAgreement() error {
	switch {
	case r.AnsweredAt.IsZero():
	case r.StartedAt.Sub(r.AnsweredAt) > rounding:
		return errors.New("answered_at is before started_at: correct one of them")
	case !r.EndedAt.IsZero() && r.AnsweredAt.Sub(r.EndedAt) > rounding:
		return errors.New("answered_at is after ended_at: correct one of them")
	}
	wait, talk, total := call.Duration(r.WaitS), call.Duration(r.TalkS), call.Duration(r.TotalS)
	if r.TotalS != nil && (max(wait, talk) > total+rounding || wait+talk > total+coarseTimes) {
		return fmt.Errorf("wait_s and talk_s come to %.0f s, but total_s, the whole call, is %d s: correct them", (wait + talk).Seconds(), *r.TotalS)
	}
	if span, stated := r.EndedAt.Sub(r.StartedAt), max(wait+talk, total); !r.EndedAt.IsZero() && stated > span+coarseTimes {
		return fmt.Errorf("its lengths come to %.0f s, but ended_at is only %.0f s after started_at: correct them", stated.Seconds(), span.Seconds())
	}
	return nil
}
