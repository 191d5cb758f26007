package call

import (
	"slices"
	"time"
)

const (
	// No call lasts this long, and no provider's clock is this far ahead of ours.
	impossibleSpan = 24 * time.Hour
	// A time further than this from its receipt is not borne out by it.
	receiptSlack = time.Hour
	// A webhook that comes within this of its time shows that the two clocks agree.
	promptDelivery = 5 * time.Minute
)

// No call that is sent or played again is outside these years. A clock that was never set says 1970 or 1980.
var (
	earliestCall = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	latestCall   = time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)
)

// withoutImplausibleTimes sets aside the times and lengths that cannot be true. The facts are in the order of compareFacts, and stay so.
func withoutImplausibleTimes(facts []Fact) []Fact {
	for _, setAside := range []func([]Fact) bool{setAsideImpossible, setAsideOutliers} {
		if setAside(facts) {
			slices.SortFunc(facts, compareFacts)
		}
	}
	return facts
}

// setAsideTime lets a webhook's receipt stand in. A record may have been read at any time afterwards.
func (f *Fact) setAsideTime() {
	f.At, f.Guessed, f.TimeUnused = f.Seen, true, true
	if f.Fetched {
		f.At, f.Guessed = time.Time{}, false
	}
}

// lead is how far the stated time is ahead of its receipt, or zero if either is unknown.
func (f *Fact) lead() time.Duration {
	if f.Guessed || f.At.IsZero() || f.Seen.IsZero() {
		return 0
	}
	return f.At.Sub(f.Seen)
}

func (f *Fact) setAsideLengths() {
	if Duration(f.Waited) > impossibleSpan {
		f.Waited, f.TimeUnused = nil, true
	}
	if Duration(f.Lasted) > impossibleSpan {
		f.Lasted, f.TimeUnused = nil, true
	}
}

// setAsideImpossible judges each time by the calendar and by its receipt.
func setAsideImpossible(facts []Fact) (changed bool) {
	// Our own clock may be the one that is hours behind, unless another time of the call shows otherwise.
	mostLead, checked := impossibleSpan, false
	for i := range facts {
		f := &facts[i]
		if f.setAsideLengths(); f.Guessed || f.At.IsZero() {
			continue
		}
		lead := f.lead()
		if lead > receiptSlack && !checked {
			if checked = true; clocksAgree(facts) {
				mostLead = receiptSlack
			}
		}
		if lead > mostLead || f.At.Before(earliestCall) || f.At.After(latestCall) {
			f.setAsideTime()
			changed = true
		}
	}
	return changed
}

func clocksAgree(facts []Fact) bool {
	return slices.ContainsFunc(facts, func(f Fact) bool { return f.exact().After(earliestCall) && f.lead().Abs() <= promptDelivery })
}

// setAsideOutliers judges each time by the rest of the call. Silences part the
// times into runs, and the run with the most witnesses is the call.
func setAsideOutliers(facts []Fact) (changed bool) {
	stated := facts
	for len(stated) > 0 && stated[len(stated)-1].exact().IsZero() {
		stated = stated[:len(stated)-1]
	}
	if len(stated) == 0 || stated[len(stated)-1].At.Sub(stated[0].At) <= talkingExpiry {
		return false
	}
	from, to := mainRun(stated)
	for len(stated) > 0 {
		// The reports of one instant stand or fall together, so that a late repeat changes nothing.
		n, borneOut := 0, false
		for ; n < len(stated) && stated[n].At.Equal(stated[0].At); n++ {
			borneOut = borneOut || stated[n].Record != "" || stated[n].lead().Abs() <= receiptSlack
		}
		if away := max(from.Sub(stated[0].At), stated[0].At.Sub(to)); away > impossibleSpan || away > 0 && !borneOut {
			for i := range n {
				stated[i].setAsideTime()
			}
			changed = true
		}
		stated = stated[n:]
	}
	return changed
}

// mainRun counts each instant of the events once, and each item of the record once, since
// its later times are worked out from its first. Of equal runs it takes the later, which is nearer to its receipt.
func mainRun(stated []Fact) (from, to time.Time) {
	records := map[string]bool{}
	var runFrom, lastEvent time.Time
	most, witnesses := 0, 0
	for i, f := range stated {
		if i == 0 || f.At.Sub(stated[i-1].At) > talkingExpiry {
			runFrom, witnesses = f.At, 0
		}
		switch {
		case f.Record == "" && !f.At.Equal(lastEvent):
			lastEvent = f.At
			witnesses++
		case f.Record != "" && !records[f.Record]:
			records[f.Record] = true
			witnesses++
		}
		if witnesses >= most {
			from, to, most = runFrom, f.At, witnesses
		}
	}
	return from, to
}
