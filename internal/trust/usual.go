package trust

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/practice"
	"callvault/internal/store"
)

const (
	usualWeeks = 4
	slotLength = 15 * time.Minute
	weekSlots  = 7 * 24 * 4

	// A gap that usually holds this many calls is silence at once: by chance it would be empty six times in a million.
	usualAlarm = 12
	// A gap that usually holds fewer than this is never silence.
	usualLeast = 3
)

// Usual is how many calls a site has, on average, in each quarter-hour of its week from Sunday midnight.
type Usual [weekSlots]float64

// calls is how many the site would usually have had in its opening hours between two times. It stops counting at usualAlarm.
func (u *Usual) calls(site practice.Site, from, to time.Time) (expected float64) {
	for open := range site.Openings(from, to) {
		for t := open.From; t.Before(open.To); {
			// Every zone's offset is a whole number of slots.
			end := t.Truncate(slotLength).Add(slotLength)
			if end.After(open.To) {
				end = open.To
			}
			local := t.In(site.Zone)
			expected += u[int(local.Weekday())*96+local.Hour()*4+local.Minute()/15] * float64(end.Sub(t)) / float64(slotLength)
			if t = end; expected >= usualAlarm {
				return expected
			}
		}
	}
	return expected
}

// Learn reads each site's usual week from its last four. A site with less history, or with no call in one of them, gets none.
func (m *Monitor) Learn(ctx context.Context, q *store.Queries) error {
	now := m.Now()
	params := store.UsualCallsParams{FromAt: now.AddDate(0, 0, -7*usualWeeks), ToAt: now}
	// The first call of a site's four weeks may come a closed weekend into them.
	params.KnownBy = params.FromAt.AddDate(0, 0, 3)
	for _, site := range m.Practice.Current().Sites() {
		params.SiteIds, params.Zones = append(params.SiteIds, site.ID), append(params.Zones, site.Zone.String())
	}
	rows, err := q.UsualCalls(ctx, params)
	if err != nil {
		return fmt.Errorf("learn the sites' usual weeks: %w", err)
	}
	usual := map[int32]*Usual{}
	for _, row := range rows {
		if usual[row.SiteID] == nil {
			usual[row.SiteID] = &Usual{}
		}
		usual[row.SiteID][row.Slot] = float64(row.Calls) / usualWeeks
	}
	m.usual.Store(&usual)
	return nil
}
