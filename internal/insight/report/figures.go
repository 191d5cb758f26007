package report

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// bandEdges are the seconds at which the second, third and fourth wait bands begin.
var bandEdges = []int32{60, 120, 300}

// BandNames label the wait bands.
var BandNames = [4]string{"Under 1 min", "1 to 2 min", "2 to 5 min", "5 min or more"}

// BandLimits returns the least and the longest wait in a band. The last band has no longest.
func BandLimits(band int) (least int32, longest *int32) {
	if band > 0 {
		least = bandEdges[band-1]
	}
	if band < len(bandEdges) {
		longest = new(bandEdges[band] - 1)
	}
	return least, longest
}

// ignored is the outcome under which the queries count a call from a number that is marked as not a patient.
const ignored call.Outcome = "ignored"

// Figures counts inbound calls. It holds only sums, so figures for several sites
// or periods add up, and rates are worked out last.
type Figures struct {
	InProgress, Answered, Abandoned, Voicemail, Missed, Menu, Unknown int64

	AnsweredBands, AbandonedBands [4]int64
	// WaitUnknown counts offered calls whose wait the source could not tell. They
	// are left out of the mean wait and the bands.
	WaitUnknown int64
	// LeftOut counts the calls of numbers that are marked as not a patient. They are in no other figure.
	LeftOut int64

	inTarget, shortAbandons int64
	untimed                 int64
	waits, waitSum          int64
	talks, talkSum          int64
}

// Inbound is the six outcomes and the calls in progress.
func (f Figures) Inbound() int64 { return f.Offered() + f.Menu + f.Unknown + f.InProgress }

// Offered is the calls known to have wanted a person.
func (f Figures) Offered() int64 { return f.Answered + f.Unanswered() }

// Unanswered is the offered calls that nobody took.
func (f Figures) Unanswered() int64 { return f.Abandoned + f.Voicemail + f.Missed }

// ServiceLevel runs from 0 to 1. Like the other rates and means, it is nil when there is nothing to divide by.
// It is nil too when too few waits are known, which ServiceLevelNote explains.
func (f Figures) ServiceLevel() *float64 {
	if f.TooFewWaits() {
		return nil
	}
	return Ratio(f.inTarget, f.inTarget+f.OutOfTarget())
}

// OutOfTarget is the calls that count against the service level. An unanswered
// call missed the target however long it waited, so it needs no known wait.
func (f Figures) OutOfTarget() int64 { return f.Offered() - f.Untimed() - f.shortAbandons - f.inTarget }

// Untimed is the answered calls whose wait is not known. The service level leaves them out.
func (f Figures) Untimed() int64 { return f.untimed }

// TooFewWaits reports whether over a tenth of the answered calls are Untimed.
func (f Figures) TooFewWaits() bool { return f.Untimed()*10 > f.Answered }

// Timed is the answered calls whose wait is known.
func (f Figures) Timed() int64 { return f.waits }

// Talks is the answered calls whose talk is known.
func (f Figures) Talks() int64 { return f.talks }

// TalkS is the length of all answered calls' conversations together, or nil if none is known.
func (f Figures) TalkS() *float64 { return Ratio(f.talkSum, min(f.talks, 1)) }

// Count is the calls that had one outcome.
func (f Figures) Count(outcome call.Outcome) int64 {
	return map[call.Outcome]int64{
		call.Answered: f.Answered, call.Abandoned: f.Abandoned, call.Voicemail: f.Voicemail,
		call.Missed: f.Missed, call.Menu: f.Menu, call.Unknown: f.Unknown, InProgress: f.InProgress,
	}[outcome]
}

// Merge adds the calls that other counts.
func (f *Figures) Merge(other *Figures) {
	f.InProgress += other.InProgress
	f.Answered += other.Answered
	f.Abandoned += other.Abandoned
	f.Voicemail += other.Voicemail
	f.Missed += other.Missed
	f.Menu += other.Menu
	f.Unknown += other.Unknown
	for band := range BandNames {
		f.AnsweredBands[band] += other.AnsweredBands[band]
		f.AbandonedBands[band] += other.AbandonedBands[band]
	}
	f.WaitUnknown += other.WaitUnknown
	f.LeftOut += other.LeftOut
	f.inTarget += other.inTarget
	f.shortAbandons += other.shortAbandons
	f.untimed += other.untimed
	f.waits += other.waits
	f.waitSum += other.waitSum
	f.talks += other.talks
	f.talkSum += other.talkSum
}

// AbandonRate runs from 0 to 1.
func (f Figures) AbandonRate() *float64 { return Ratio(f.Abandoned, f.Offered()) }

// MeanWaitS is the mean wait of answered calls.
func (f Figures) MeanWaitS() *float64 { return Ratio(f.waitSum, f.waits) }

// MeanTalkS is the mean length of answered calls' conversations.
func (f Figures) MeanTalkS() *float64 { return Ratio(f.talkSum, f.talks) }

// Ratio is nil for a share of nothing.
func Ratio(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// Definition is how a page explains a figure.
type Definition struct{ Name, Text string }

// Definitions explains the methods of Figures.
var Definitions = []Definition{
	{"Inbound", "Every call to the practice: the six outcomes, plus calls still in progress. Calls from numbers that are marked as not a patient are left out of this and every other figure."},
	{"Offered", "Calls that reached a queue or a phone: answered, abandoned, voicemail and missed."},
	{"Wait", "From joining a queue or the first phone ringing, until someone answers or the caller or the queue gives up. Time in a menu is not counted."},
	{"Service level", "Calls answered within the site's target, as a share of offered calls. Callers who hung up almost at once are left out. Where the wait is not known, an unanswered call counts as a miss and an answered one is left out. If that is over a tenth of the answered calls, the figure is a dash."},
	{"Abandon rate", "Callers who hung up while waiting, as a share of offered calls."},
	{"Mean wait", "The average wait of answered calls."},
	{"Median and 90th percentile", "Half of answered calls waited no longer than the median, and nine in ten no longer than the 90th percentile."},
	{"Callers", "Different numbers that rang. Calls from withheld numbers cannot be told apart, and are left out."},
	{"Never got through", "Callers with no call known to be answered, at any hour, at these sites on these days. Callers who left a message or whose outcome is unknown are among them."},
}

// tallyOf is one call as CallsTally would count it. A wait or talk below zero is not known.
func tallyOf(target *Target, outcome call.Outcome, waitS, talkS int32) insightdb.CallsTallyRow {
	row := insightdb.CallsTallyRow{Outcome: string(outcome), Calls: 1, Band: -1}
	if waitS >= 0 {
		row.Band, row.WaitSum = 0, int64(waitS)
		for _, edge := range bandEdges {
			if waitS >= edge {
				row.Band++
			}
		}
		if waitS <= target.TargetS {
			row.InTarget = 1
		}
		if waitS < target.ShortS {
			row.Short = 1
		}
	}
	if talkS >= 0 {
		row.Talks, row.TalkSum = 1, int64(talkS)
	}
	return row
}

// AddCall counts an inbound call that is not stored. It knows no site's target, so the service level is not kept.
func (f *Figures) AddCall(c call.Call) {
	unknown := new(int32(-1))
	row := tallyOf(&Target{}, c.Outcome, *cmp.Or(c.WaitS, unknown), *cmp.Or(c.TalkS, unknown))
	f.add(&row)
}

func (f *Figures) add(row *insightdb.CallsTallyRow) {
	waitKnown := row.Band >= 0
	switch call.Outcome(row.Outcome) {
	case call.Answered:
		f.Answered += row.Calls
		f.talks += row.Talks
		f.talkSum += row.TalkSum
		if waitKnown {
			f.AnsweredBands[row.Band] += row.Calls
			f.inTarget += row.InTarget
			f.waits += row.Calls
			f.waitSum += row.WaitSum
		} else {
			f.untimed += row.Calls
		}
	case call.Abandoned:
		f.Abandoned += row.Calls
		if waitKnown {
			f.AbandonedBands[row.Band] += row.Calls
			f.shortAbandons += row.Short
		}
	case call.Voicemail:
		f.Voicemail += row.Calls
	case call.Missed:
		f.Missed += row.Calls
	case call.Menu:
		f.Menu += row.Calls
		return
	case call.Unknown:
		f.Unknown += row.Calls
		return
	case ignored:
		f.LeftOut += row.Calls
		return
	default:
		f.InProgress += row.Calls
		return
	}
	if !waitKnown {
		f.WaitUnknown += row.Calls
	}
}

// Figures sums the inbound calls in a range.
func (r *Reader) Figures(ctx context.Context, in Range) (Figures, error) {
	if in.isHeavy(r.now()) {
		if err := r.summing.Acquire(ctx, 1); err != nil {
			return Figures{}, err
		}
		defer r.summing.Release(1)
	}
	rows, err := r.tally(ctx, in, 0, r.now())
	if err != nil {
		return Figures{}, err
	}
	var f Figures
	for _, row := range rows {
		f.add(&row)
	}
	corrections, err := r.corrections(ctx, in, r.now())
	for _, one := range corrections {
		one.applyTo(&f)
	}
	return f, err
}

// Day is one site's present day so far.
type Day struct {
	Figures
	// HalfHours counts inbound calls in each half hour from the day's start until now.
	HalfHours []int64
	// Gaps is the times, oldest first, whose calls an incident may have cost.
	Gaps []practice.Period
}

// Today returns each site's present day, by site id.
func (r *Reader) Today(ctx context.Context, sites []practice.Site) (map[int32]Day, error) {
	const slot = 30 * time.Minute
	now := r.now()
	rows, err := r.tally(ctx, Range{Sites: sites, TodayOnly: true}, slot, now)
	if err != nil {
		return nil, err
	}
	coverage, err := r.Coverage(ctx, Range{Sites: sites, TodayOnly: true})
	if err != nil {
		return nil, err
	}
	days := make(map[int32]Day, len(sites))
	for i, site := range sites {
		days[site.ID] = Day{HalfHours: make([]int64, now.Sub(site.Day(now).Start(site.Zone))/slot+1), Gaps: coverage.Sites[i].gaps}
	}
	for _, row := range rows {
		day := days[row.SiteID]
		day.add(&row)
		if call.Outcome(row.Outcome) != ignored {
			// A provider's clock may run a little ahead of ours.
			day.HalfHours[min(int(row.Slot), len(day.HalfHours)-1)] += row.Calls
		}
		days[row.SiteID] = day
	}
	corrections, err := r.corrections(ctx, Range{Sites: sites, TodayOnly: true}, now)
	for _, one := range corrections {
		day := days[one.SiteID]
		one.applyTo(&day.Figures)
		days[one.SiteID] = day
	}
	return days, err
}

func (r *Reader) tally(ctx context.Context, in Range, slot time.Duration, now time.Time) ([]insightdb.CallsTallyRow, error) {
	params := insightdb.CallsTallyParams{Now: now, SlotS: int32(slot / time.Second), BandEdges: bandEdges}
	for _, site := range in.Sites {
		for _, t := range site.TargetsIn(in.days(site, now)) {
			p := in.Period(site, now).OnDays(t.From, t.To, site.Zone)
			params.SiteIds, params.Froms, params.Tos = append(params.SiteIds, site.ID), append(params.Froms, p.From), append(params.Tos, p.To)
			params.Targets, params.Shorts = append(params.Targets, t.TargetS), append(params.Shorts, t.ShortS)
		}
	}
	rows, err := insightdb.New(r.q).CallsTally(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("count calls: %w", err)
	}
	return rows, nil
}
