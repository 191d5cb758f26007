package summary

import (
	"context"
	"maps"
	"slices"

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
)

// Reach counts a period's callers, which takes a reading of each call.
func (r Reader) Reach(ctx context.Context, q report.Query) (Reach, error) {
	reach, _, err := r.trace(ctx, q)
	return reach, err
}

// Filter picks the calls of the callers whom one of Reach's figures counts.
func (r Reader) Filter(ctx context.Context, q report.Query, which Counted) (report.Filter, error) {
	f := report.Filter{Range: q.Range, Open: q.Open, Ignored: new(false)}
	var err error
	switch which {
	case Unreached:
		// Finding them first is several times quicker than asking of each call whether its caller got through.
		_, f.Parties, err = r.Reports.FindUnreached(ctx, q)
	case RungBack, StillOwed:
		var fates map[string]Counted
		_, fates, err = r.trace(ctx, q)
		f.Parties = slices.DeleteFunc(slices.Collect(maps.Keys(fates)), func(number string) bool { return fates[number] != which })
	default:
		return f, nil
	}
	if f.Parties == nil {
		f.Parties = []string{}
	}
	return f, err
}

// trace counts the callers, and says which of the unreached are RungBack or StillOwed.
// Only their call-backs are read, which in a long period are few beside all the rest.
func (r Reader) trace(ctx context.Context, q report.Query) (reach Reach, fates map[string]Counted, err error) {
	var unreached []string
	if reach.DistinctCallers, unreached, err = r.Reports.FindUnreached(ctx, q); err != nil || len(unreached) == 0 {
		return reach, nil, err
	}
	bySite, err := r.Callbacks.FatesIn(ctx, r.Reports, q)
	if err != nil {
		return reach, nil, err
	}
	all := bySite.Delays()
	if all.Owed == 0 {
		reach.Tracing = NeverOwed
	}
	if all.Timed+all.Waiting == 0 {
		return reach, nil, nil
	}
	fates = map[string]Counted{}
	err = r.Callbacks.EachReportedOf(ctx, r.Reports, q, unreached, func(c callback.Case) {
		if _, rung := c.Delay(); rung {
			fates[c.Number] = RungBack
		} else if c.State == callback.Waiting && fates[c.Number] == "" {
			fates[c.Number] = StillOwed
		}
	})
	for _, fate := range fates {
		if fate == RungBack {
			reach.RungBack++
		} else {
			reach.StillOwed++
		}
	}
	return reach, fates, err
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
	case r.Unreached == 0 && r.Callers == 1:
		return t.say("None. We answered the ").figure(callers, AllCallers).say(".")
	case r.Unreached == 0:
		return t.say("None. We answered each of the ").figure(callers, AllCallers).say(" at least once.")
	}
	t = t.figure(spell.Count(r.Unreached), Unreached).say(" of ").figure(callers, AllCallers).say(" never got through. ")
	if r.Tracing == NeverOwed {
		return t.say("Whether we rang them back is not known, since none was on the call-back list. Imported calls never are.")
	}
	rungBack := spell.Count(r.RungBack)
	if r.RungBack == 0 {
		rungBack = "none"
	}
	t = t.say("We rang back ").figure(rungBack, RungBack).say(" of them")
	if r.StillOwed > 0 {
		verb := " are"
		if r.StillOwed == 1 {
			verb = " is"
		}
		t = t.say(", and ").figure(spell.Count(r.StillOwed), StillOwed).say(verb + " still on the call-back list")
	}
	return t.say(".")
}
