package call

import (
	"slices"
	"time"
)

// release ends each conversation that has no end of its own at the next report that one finished.
func (e *evidence) release() {
	var timed []Fact
	var untimed moment
	for _, f := range e.facts {
		switch {
		case f.Kind != Released:
		case f.At.IsZero():
			untimed.note(f, nil)
		default:
			timed = append(timed, f)
		}
	}
	slices.SortFunc(timed, func(a, b Fact) int { return a.At.Compare(b.At) })
	// onward[i] is what the reports from the i-th on say together.
	onward := make([]moment, len(timed)+1)
	onward[len(timed)] = untimed
	for i, f := range slices.Backward(timed) {
		onward[i] = onward[i+1]
		onward[i].note(f, nil)
	}
	for _, l := range e.attempts {
		if l.answeredByPerson() && l.ended.exact.IsZero() {
			next, _ := slices.BinarySearchFunc(timed, l.pickedUp.exact, func(f Fact, t time.Time) int { return f.At.Compare(t) })
			l.ended.merge(onward[next])
		}
	}
}
