package trust

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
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

// UsualWeek is how many calls a site has, on average, in each quarter-hour of its week from Sunday midnight.
type UsualWeek [weekSlots]float64

// calls is how many the site would usually have had in its opening hours between two times. It stops counting at usualAlarm.
// The count is too low, and so not `learnt`, if some of those hours are newer than the weeks that it comes from.
func (u *UsualWeek) calls(site practice.Site, from, to time.Time) (expected float64, learnt bool) {
	learnt = true
	hoursThen := site.TermsOn(site.Day(to).AddDays(-7 * usualWeeks)).Hours
	for open := range site.Openings(from, to) {
		for t := open.From; t.Before(open.To); {
			// Every zone's offset is a whole number of slots.
			end := practice.Earlier(t.Truncate(slotLength).Add(slotLength), open.To)
			local := t.In(site.Zone)
			learnt = learnt && hoursThen.Include(local)
			expected += u[slotOf(local)] * float64(end.Sub(t)) / float64(slotLength)
			if t = end; expected >= usualAlarm {
				return expected, learnt
			}
		}
	}
	return expected, learnt
}

func slotOf(local time.Time) int { return int(local.Weekday())*96 + local.Hour()*4 + local.Minute()/15 }

// Learn reads each site's usual week from its last four. A site with less history, or with no call in one of them, gets none.
func (m *Monitor) Learn(ctx context.Context, q postgres.Querier) error {
	now := m.Now()
	params := insightdb.UsualCallsParams{FromAt: now.AddDate(0, 0, -7*usualWeeks), ToAt: now, SlotS: int32(slotLength / time.Second)}
	// The first call of a site's four weeks may come a closed weekend into them.
	params.KnownBy = params.FromAt.AddDate(0, 0, 3)
	directory := m.Practice.Current()
	params.SiteIds = practice.IDs(directory.Sites())
	rows, err := insightdb.New(q).UsualCalls(ctx, params)
	if err != nil {
		return fmt.Errorf("learn the sites' usual weeks: %w", err)
	}
	usual := map[int32]*UsualWeek{}
	for _, row := range rows {
		if usual[row.SiteID] == nil {
			usual[row.SiteID] = &UsualWeek{}
		}
		local := time.Unix(row.Slot*int64(params.SlotS), 0).In(directory.Site(row.SiteID).Zone)
		usual[row.SiteID][slotOf(local)] += float64(row.Calls) / usualWeeks
	}
	m.usual.Store(&usual)
	return nil
}
