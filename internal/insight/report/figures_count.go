package report

// This file is the one rule by which a call becomes figures. The board, reports, rollups and the API all count through it.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/insight/rollup"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// inboundCall is as much of a call as figures need.
type inboundCall struct {
	site         *practice.Site
	startedAt    time.Time
	outcome      call.Outcome // unknown, for a live call past its expiry
	expiresAt    *time.Time   // only for a live call
	waitS, talkS int32        // below zero if not known
	withheld     bool
	leftOut      bool // its number is marked as not a patient
	queue, agent string

	// On its site's own clock and calendar.
	wall wallTime
	day  siteDay

	targetS, shortS int32 // what it is judged by
}

// count adds one call.
func (f *Figures) count(c *inboundCall) {
	if c.leftOut {
		f.LeftOut++
		return
	}
	if c.withheld {
		f.Withheld++
	}
	timed := c.waitS >= 0
	switch c.outcome {
	case call.Answered:
		f.countAnswered(c)
	case call.Abandoned:
		if f.Abandoned++; timed {
			f.AbandonedBands[bandOf(c.waitS)]++
		}
		if timed && c.waitS < c.shortS {
			f.shortAbandons++
		}
	case call.Voicemail:
		f.Voicemail++
	case call.Missed:
		f.Missed++
	case call.Menu:
		f.Menu++
		return
	case call.Unknown:
		f.Unknown++
		return
	default:
		f.InProgress++
		return
	}
	if !timed {
		f.WaitUnknown++
	}
}

func (f *Figures) countAnswered(c *inboundCall) {
	if f.Answered++; c.talkS >= 0 {
		f.talks++
		f.talkSum += int64(c.talkS)
	}
	if c.waitS < 0 {
		f.untimed++
		return
	}
	f.AnsweredBands[bandOf(c.waitS)]++
	if f.waitSum += int64(c.waitS); c.waitS <= c.targetS {
		f.inTarget++
	}
}

func bandOf(waitS int32) int {
	band, _ := slices.BinarySearchFunc(bandEdges, waitS, func(edge, wait int32) int { return cmp.Or(cmp.Compare(edge, wait), -1) })
	return band
}

// AddCall counts an inbound call that is not stored. It knows no site's target, so the service level is not kept.
func (f *Figures) AddCall(c call.Call) {
	unknown := new(int32(-1))
	f.count(&inboundCall{outcome: c.Outcome, waitS: *cmp.Or(c.WaitS, unknown), talkS: *cmp.Or(c.TalkS, unknown)})
}

// siteDay is what one site's calls of one day are judged by.
type siteDay struct {
	practice.Period
	date            practice.Date
	targetS, shortS int32
	openings        practice.Periods
}

func dayAt(site *practice.Site, t time.Time) siteDay {
	date := site.Day(t)
	terms, whole := site.TermsOn(date), date.Whole(site.Zone)
	return siteDay{
		Period: whole, date: date, targetS: terms.TargetS, shortS: terms.ShortS,
		openings: practice.Periods(nil).Plus(slices.Collect(site.Openings(whole.From, whole.To))...),
	}
}

// instant is the period of one moment.
func instant(t time.Time) practice.Period { return practice.Period{From: t, To: t.Add(1)} }

func (c *inboundCall) inHours() bool { return c.day.openings.Overlaps(instant(c.startedAt)) }

// inboundCallsSQL is not sqlc's, which would hold all the rows at once. It reads only calls_by_site, unless its last column is the former site.
const inboundCallsSQL = `
	SELECT w.place, c.*
	FROM unnest(@site_ids::int[], @froms::timestamptz[], @tos::timestamptz[]) WITH ORDINALITY AS w (site_id, from_at, to_at, place), LATERAL (
		SELECT c.started_at, ` + pickOutcome + `, c.expires_at, coalesce(c.wait_s, -1), coalesce(c.talk_s, -1), c.from_number = '', ` + pickLeftOut + `, c.queue, c.agent, %s
		FROM calls c WHERE ` + pickInSite + ` AND c.direction = 'inbound' OFFSET 0
	) c`

// eachInbound visits the inbound calls of some stretches. It uses one inboundCall for them all.
func eachInbound(ctx context.Context, q postgres.Querier, stretches []rollup.Stretch, now time.Time, visit func(*inboundCall)) error {
	siteIDs, froms, tos := rollup.Columns(stretches)
	former := "-1"
	if slices.ContainsFunc(stretches, func(s rollup.Stretch) bool { return len(s.Site.Absorbed()) > 0 }) {
		former = "coalesce(c.former_site_id, -1)"
	}
	// An error here comes back from the rows too.
	rows, _ := q.Query(ctx, fmt.Sprintf(inboundCallsSQL, former), pgx.NamedArgs{"site_ids": siteIDs, "froms": froms, "tos": tos, "now": now})
	var c inboundCall
	var place int64
	var formerID int32
	var clock wallClock
	columns := []any{&place, &c.startedAt, (*string)(&c.outcome), &c.expiresAt, &c.waitS, &c.talkS, &c.withheld, &c.leftOut, &c.queue, &c.agent, &formerID}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		if site := stretches[place-1].Site; site != c.site {
			c.site, c.day, clock = site, siteDay{}, wallClock{zone: site.Zone}
		}
		if c.startedAt.Before(c.day.From) || !c.startedAt.Before(c.day.To) {
			c.day = dayAt(c.site, c.startedAt)
		}
		c.wall, c.targetS, c.shortS = clock.read(c.startedAt.Unix()), c.day.targetS, c.day.shortS
		c.keepTarget(formerID)
		visit(&c)
		return nil
	})
	if err != nil {
		return fmt.Errorf("count calls: %w", err)
	}
	return nil
}
