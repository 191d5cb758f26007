package twilio

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	day = 24 * time.Hour
	// longestCall is Twilio's usual limit, and so how long after a call's start a leg or a recording of it can begin.
	longestCall = 4 * time.Hour
)

// Sweep implements provider.Account.
func (a *Account) Sweep(ctx context.Context, w provider.Window, keep func([]provider.Record) error) error {
	s := &sweep{window: w, keep: keep, inside: map[string]bool{}, strays: map[string][]provider.Record{}}
	// The plain list may leave out live calls, and a long one could end after its window was last swept.
	if a.client.Now().Sub(w.To) < day {
		live, err := a.liveLegs(ctx)
		if err == nil {
			err = s.legs(live, "")
		}
		if err != nil {
			return fmt.Errorf("list live calls: %w", err)
		}
	}
	if err := eachPage(ctx, a, a.link("/Calls.json", covering("StartTime", w)), "calls", rest.Streamed, s.legs); err != nil {
		return fmt.Errorf("list calls: %w", err)
	}
	if err := eachPage(ctx, a, a.link("/Recordings.json", covering("DateCreated", w)), "recordings", rest.Streamed, s.recordings); err != nil {
		return fmt.Errorf("list recordings: %w", err)
	}
	return nil
}

// covering returns filters that miss nothing of the window's calls whether or
// not Twilio heeds the time of day. Dropping it only widens a lower bound, but
// would narrow an upper one, so that is a midnight.
func covering(field string, w provider.Window) url.Values {
	return url.Values{
		field + ">": {w.From.UTC().Format(time.RFC3339)},
		field + "<": {w.To.UTC().Add(longestCall).Truncate(day).Add(day).Format(time.DateOnly)},
	}
}

// sweep trims lists to the calls that began in a window. A leg or a recording
// without its call would read as a call of its own, so each follows its parent.
type sweep struct {
	window provider.Window
	keep   func([]provider.Record) error
	inside map[string]bool              // by the SID of each parent seen, whether it began in the window
	strays map[string][]provider.Record // legs listed ahead of their parents
}

func (s *sweep) legs(page []listed[legRow], _ string) error {
	var records []provider.Record
	for _, leg := range page {
		parent := leg.row.Parent
		switch inside, seen := s.inside[parent]; {
		case parent == "":
			// One without a readable time is kept, so that it fails in plain view.
			began := leg.row.began()
			inside = began.IsZero() || !began.Before(s.window.From.Truncate(time.Second)) && !began.After(s.window.To)
			if s.inside[leg.row.SID] = inside; inside {
				records = append(append(records, leg.record(legRecord)), s.strays[leg.row.SID]...)
			}
			delete(s.strays, leg.row.SID)
		case inside:
			records = append(records, leg.record(legRecord))
		case !seen:
			s.strays[parent] = append(s.strays[parent], leg.record(legRecord))
		}
	}
	return s.pass(records)
}

func (s *sweep) recordings(page []listed[recordingRow], _ string) error {
	var records []provider.Record
	for _, recording := range page {
		if recording.row.isMessage() && s.inside[recording.row.CallSID] {
			records = append(records, recording.record(recordingRecord))
		}
	}
	return s.pass(records)
}

func (s *sweep) pass(records []provider.Record) error {
	if len(records) == 0 {
		return nil
	}
	return s.keep(records)
}
