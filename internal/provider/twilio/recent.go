package twilio

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// lookBack bounds a probe where Twilio ignores the time of day and lists all of
// today. The end of a call longer than this is then left to the sweep.
const lookBack = 30 * time.Minute

// bookmark is the link past the pages of old legs that open a list which runs oldest first.
type bookmark struct {
	link  string
	since time.Time // it serves for this time or a later one
}

// Recent implements provider.Account. A leg that is only ringing is left out,
// to save a request: within a minute or so it is in one list or the other.
func (a *Account) Recent(ctx context.Context, since time.Time) ([]provider.Record, error) {
	live, err := a.legsWhere(ctx, "Status", "in-progress")
	if err != nil {
		return nil, fmt.Errorf("list live calls: %w", err)
	}
	ended, err := a.endedSince(ctx, since.Truncate(time.Second))
	if err != nil {
		return nil, fmt.Errorf("list recent calls: %w", err)
	}
	return legRecords(newestOfEach(append(live, ended...))), nil
}

func (a *Account) endedSince(ctx context.Context, since time.Time) ([]listed[legRow], error) {
	a.mu.Lock()
	mark := a.bookmark
	a.bookmark = bookmark{} // It comes back only if it still works.
	a.mu.Unlock()
	link := mark.link
	if link == "" || since.Before(mark.since) {
		mark = bookmark{}
		link = a.link("/Calls.json", url.Values{"EndTime>": {since.UTC().Format(time.RFC3339)}, "PageSize": {"200"}})
	}

	var legs []listed[legRow]
	err := eachPage(ctx, a, link, "calls", rest.InMemory, func(page []listed[legRow], next string) error {
		for _, leg := range page {
			if !leg.row.ended().Before(since) {
				legs = append(legs, leg)
			}
		}
		if len(page) == 0 {
			return nil
		}
		first, last := page[0].row, page[len(page)-1].row
		switch {
		case !last.ended().Before(since), since.Sub(last.began()) < lookBack:
		case first.began().After(last.began()):
			return errEnough
		case first.began().Before(last.began()) && next != "" && len(legs) == 0:
			mark = bookmark{link: next, since: since}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.bookmark = mark
	return legs, nil
}
