package call

import (
	"slices"
	"time"
)

// laterStart finds the first step that begins another call under the same id, as after a phone system's restart.
// A start that is only told again has the same caller, and comes while the call goes on.
func laterStart(facts []Fact) (later Fact, found bool) {
	var starts []Fact
	var end time.Time
	for i := range facts {
		switch f := &facts[i]; {
		case !f.Step || f.exact().Before(earliestCall):
		case f.Kind == Began:
			starts = append(starts, *f)
		case f.Kind == Ended:
			end = earliest(end, f.At)
		}
	}
	slices.SortFunc(starts, compareFacts)
	for _, f := range starts {
		first := starts[0]
		if apart := f.At.Sub(first.At); apart > sameMoment && (f.From != first.From || apart > talkingExpiry || !end.IsZero() && end.Before(f.At)) {
			return f, true
		}
	}
	return Fact{}, false
}

// withoutLaterCalls keeps the first call of an id as it was. Folded together, two would give one caller's outcome to the other.
func withoutLaterCalls(facts []Fact) []Fact {
	later, found := laterStart(facts)
	if !found {
		return facts
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Step && !f.At.Before(later.At) })
}

// IDReused reports whether the facts tell of a call that is not counted because an earlier one has its id.
func IDReused(facts []Fact) bool {
	_, found := laterStart(facts)
	return found
}
