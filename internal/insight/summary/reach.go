package summary

import (
	"context"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/platform/spell"
)

// Reach counts different callers, where the call-back list counts each time that one was owed a call.
// Each count is a part of the one before, so that none can seem to contradict another.
type Reach struct {
	report.DistinctCallers
	// Of the unreached: those whom staff rang and reached or left a message for, and of the others, those still on the list.
	RungBack, StillOwed int64
	Tracing             Tracing
}

// Tracing says whether RungBack and StillOwed are known.
type Tracing int

// The kinds of tracing.
const (
	Traced    Tracing = iota
	NeverOwed         // nobody went on the list, as with imported calls
	TooMany           // over tracedMost
)

// tracedMost is how many call-backs are matched with their callers. Each takes lookups of its own.
const tracedMost = 60_000

// Reach counts a period's callers, which takes a reading of each call.
func (r Reader) Reach(ctx context.Context, q report.Query) (Reach, error) {
	counted, err := r.Reports.CountCallers(ctx, q)
	reach := Reach{DistinctCallers: counted}
	if err != nil || reach.Unreached == 0 {
		return reach, err
	}
	fates, err := r.Callbacks.FatesIn(ctx, r.Reports, q)
	if err != nil {
		return reach, err
	}
	switch all := fates.Delays(); {
	case all.Owed == 0:
		reach.Tracing = NeverOwed
		return reach, nil
	case all.Timed+all.Waiting == 0:
		return reach, nil
	case all.Owed > tracedMost:
		reach.Tracing = TooMany
		return reach, nil
	}
	cases, err := r.Callbacks.Reported(ctx, r.Reports, q)
	if err != nil {
		return reach, err
	}
	for which, count := range map[Counted]*int64{RungBack: &reach.RungBack, StillOwed: &reach.StillOwed} {
		page, err := r.Reports.Callers(ctx, filterOf(q, which, cases), 0, 1)
		if err != nil {
			return reach, err
		}
		*count = page.Total
	}
	return reach, nil
}

// Filter picks the calls of the callers whom one of Reach's figures counts.
func (r Reader) Filter(ctx context.Context, q report.Query, which Counted) (f report.Filter, err error) {
	var cases []callback.Case
	if which == RungBack || which == StillOwed {
		cases, err = r.Callbacks.Reported(ctx, r.Reports, q)
	}
	return filterOf(q, which, cases), err
}

func filterOf(q report.Query, which Counted, cases []callback.Case) report.Filter {
	f := report.Filter{Range: q.Range, Open: q.Open, Unreached: which != AllCallers, Ignored: new(false)}
	if which == AllCallers || which == Unreached {
		return f
	}
	fates := map[string]Counted{}
	for _, c := range cases {
		if _, rung := c.Delay(); rung {
			fates[c.Number] = RungBack
		} else if c.State == callback.Waiting && fates[c.Number] == "" {
			fates[c.Number] = StillOwed
		}
	}
	f.Parties = []string{}
	for number, fate := range fates {
		if fate == which && number != "" {
			f.Parties = append(f.Parties, number)
		}
	}
	return f
}

// ReachHeading heads the finding on callers, which a page shows before it has the figures.
const ReachHeading = "Callers who never got through"

// Finding says how many callers never got through, and what we did about them.
func (r Reach) Finding() Finding { return Finding{TopicCallers, ReachHeading, r.text()} }

func (r Reach) text() (t Text) {
	callers := spell.CountOf(r.Callers, "caller")
	switch {
	case r.Callers == 0:
		return t.say("No call came with a number, so callers cannot be told apart.")
	case r.Unreached == 0:
		return t.say("None. Of ").figure(callers, AllCallers).say(", each was answered at least once.")
	}
	t = t.figure(spell.Count(r.Unreached), Unreached).say(" of ").figure(callers, AllCallers).say(" never got through. ")
	switch r.Tracing {
	case NeverOwed:
		return t.say("Whether we rang them back is not known, since none was on the call-back list. Imported calls never are.")
	case TooMany:
		return t.say("Choose a shorter period or fewer sites to see how many of them we rang back.")
	}
	t = t.say("We rang back ").figure(spell.Count(r.RungBack), RungBack).say(" of them")
	if r.StillOwed > 0 {
		verb := " are"
		if r.StillOwed == 1 {
			verb = " is"
		}
		t = t.say(", and ").figure(spell.Count(r.StillOwed), StillOwed).say(verb + " still on the call-back list")
	}
	return t.say(".")
}
