package report

import (
	"slices"
	"time"
)

// sameMoment is how far apart two reports of one thing may be, when one is in whole seconds.
const sameMoment = 1500 * time.Millisecond

// withoutDuplicates takes reports, best first, and drops each that says of one leg what a better one
// says of another. A provider's record may give a leg another id than its webhooks did, or none.
func withoutDuplicates(told []candidateStep) (once []candidateStep) {
	type saying struct {
		kind stepKind
		text string
	}
	type sayingAt struct {
		saying
		slot time.Time
	}
	// Those kept are indexed, so that a long call's reports are not each compared with all the others.
	var timedAnswers []*candidateStep
	bySaying, bySlot := map[saying][]*candidateStep{}, map[sayingAt][]*candidateStep{}
	for i := range told {
		t := &told[i]
		said, slot := saying{t.about.kind, t.Text}, t.At.UTC().Truncate(sameMoment)
		elsewhere := func(better *candidateStep) bool { return better.about.leg != t.about.leg }
		duplicate := t.Untimed && t.about.kind == answering && slices.ContainsFunc(timedAnswers, elsewhere) ||
			t.Approximate && slices.ContainsFunc(bySaying[said], elsewhere)
		for _, near := range []time.Time{slot.Add(-sameMoment), slot, slot.Add(sameMoment)} {
			duplicate = duplicate || slices.ContainsFunc(bySlot[sayingAt{said, near}], func(better *candidateStep) bool {
				return elsewhere(better) && t.At.Sub(better.At).Abs() < sameMoment
			})
		}
		if duplicate {
			continue
		}
		once = append(once, *t)
		bySaying[said], bySlot[sayingAt{said, slot}] = append(bySaying[said], t), append(bySlot[sayingAt{said, slot}], t)
		if t.about.kind == answering && !t.Untimed {
			timedAnswers = append(timedAnswers, t)
		}
	}
	return once
}
