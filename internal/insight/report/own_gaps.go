package report

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// lastReportBefore is how long before an outage an instance may last have reported, and still count as running when it began.
const lastReportBefore = time.Minute

// outages is the incidents of a period, with the instances' accounts of it.
type outages struct {
	incidents []insightdb.CoverageIncidentsRow
	custody   []insightdb.CustodyPeriod // oldest first
}

func readOutages(ctx context.Context, q postgres.Querier, p practice.Period) (o outages, err error) {
	if o.incidents, err = insightdb.New(q).CoverageIncidents(ctx, insightdb.CoverageIncidentsParams{FromAt: p.From, ToAt: p.To}); err != nil {
		return o, fmt.Errorf("read incidents: %w", err)
	}
	for _, row := range o.incidents {
		if isOurs(row) {
			p.From = practice.Earlier(p.From, row.StartedAt)
		}
	}
	if o.custody, err = insightdb.New(q).CustodyPeriodsDuring(ctx, insightdb.CustodyPeriodsDuringParams{FromAt: p.From.Add(-lastReportBefore), ToAt: p.To}); err != nil {
		return o, fmt.Errorf("read when webhooks were taken: %w", err)
	}
	return o, nil
}

// isOurs reports whether an incident is about an instance, whose own account then says what it cost.
// Stalled workers and a clock that has leapt raise the banner too, and lose nothing.
func isOurs(row insightdb.CoverageIncidentsRow) bool {
	code := trust.Code(row.Code)
	return (code == trust.Database || code == trust.Unproven) && row.SourceID == anySource
}

// lost returns the parts of an incident in which events may have been lost, and not only held up.
func (o outages) lost(row insightdb.CoverageIncidentsRow, whole practice.Period) practice.Periods {
	switch code := trust.Code(row.Code); {
	case row.EndedAt == nil:
	case code == trust.BacklogAge, code == trust.Unreadable && !row.Unread:
		return nil
	case isOurs(row):
		return o.unaccounted(whole)
	}
	return practice.Periods{whole}
}

// unaccounted is the part of an outage that is not proven harmless. The proof is that
// an instance ran, that none refused a webhook, and that none was gone without a clean stop.
func (o outages) unaccounted(outage practice.Period) practice.Periods {
	var doubted, ran practice.Periods
	previous := map[string]insightdb.CustodyPeriod{}
	absent := func(run insightdb.CustodyPeriod, until time.Time) {
		if !run.Stopped && run.EndedAt.After(outage.From.Add(-lastReportBefore)) {
			doubted = doubted.Plus(practice.Period{From: run.EndedAt, To: until}.Within(outage))
		}
	}
	for _, row := range o.custody {
		p := practice.Period{From: row.StartedAt, To: row.EndedAt}
		if row.Kind == trust.Refused {
			doubted = doubted.Plus(p.Within(outage))
			continue
		}
		absent(previous[row.Instance], row.StartedAt)
		ran, previous[row.Instance] = ran.Plus(p), row
	}
	for _, run := range previous {
		absent(run, latest)
	}
	return doubted.Plus(practice.Periods{outage}.Minus(ran...)...)
}

// OwnGaps is the times that are over in which an event may have failed to reach us.
// A caller who was waiting across one may have hung up, or been answered, unseen.
type OwnGaps []OwnGap

// OwnGap is one of them. Its SiteID may be trust.AllSites.
type OwnGap struct {
	practice.Period
	SiteID int32
}

// ReadOwnGaps reads at least those that touch a period. They are in no order, and may overlap.
func ReadOwnGaps(ctx context.Context, q postgres.Querier, p practice.Period) (OwnGaps, error) {
	o, err := readOutages(ctx, q, p)
	return o.ownGaps(), err
}

// ownGaps includes a restart too short to be an incident, since one lost hang-up is enough.
func (o outages) ownGaps() (gaps OwnGaps) {
	var ran practice.Periods
	for _, row := range o.custody {
		if row.Kind == trust.Ran {
			ran = ran.Plus(practice.Period{From: row.StartedAt, To: row.EndedAt.Add(time.Microsecond)})
		}
	}
	for i := 1; i < len(ran); i++ {
		gaps = append(gaps, OwnGap{practice.Period{From: ran[i-1].To, To: ran[i].From}, trust.AllSites})
	}
	for _, row := range o.incidents {
		// A silence is as likely a quiet hour.
		if row.EndedAt == nil || !concerns(row, row.SiteID) || trust.Code(row.Code) == trust.Silence {
			continue
		}
		for _, p := range o.lost(row, practice.Period{From: row.StartedAt, To: *row.EndedAt}) {
			gaps = append(gaps, OwnGap{p, row.SiteID})
		}
	}
	return gaps
}

// At returns one site's.
func (g OwnGaps) At(siteID int32) (gaps practice.Periods) {
	for _, gap := range g {
		if gap.SiteID == trust.AllSites || gap.SiteID == siteID {
			gaps = gaps.Plus(gap.Period)
		}
	}
	return gaps
}

// concerns reports whether an incident made a site's figures stale.
func concerns(row insightdb.CoverageIncidentsRow, siteID int32) bool {
	return trust.Code(row.Code).BannerAt(row.SiteID) && (row.SiteID == trust.AllSites || row.SiteID == siteID)
}
