package report

import (
	"slices"
	"time"
)

// sameMoment is how far apart two reports of one thing may be, when one is in whole seconds.
const sameMoment = 1500 * time.Millisecond

// withoutEchoes takes reports, best first, and drops each that says of one leg what a better one
// says of another. A provider's record may give a leg another id than its webhooks did, or none.
func withoutEchoes(told []telling) (once []telling) {
	type saying struct {
		topic topic
		text  string
	}
	type sayingAt struct {
		saying
		slot time.Time
	}
	// Those kept are indexed, so that a long call's reports are not each compared with all the others.
	var timedAnswers []*telling
	bySaying, bySlot := map[saying][]*telling{}, map[sayingAt][]*telling{}
	for i := range told {
		t := &told[i]
		said, slot := saying{t.about.topic, t.Text}, t.At.UTC().Truncate(sameMoment)
		elsewhere := func(better *telling) bool { return better.about.leg != t.about.leg }
		echoes := t.Untimed && t.about.topic == answering && slices.ContainsFunc(timedAnswers, elsewhere) ||
			t.Approximate && slices.ContainsFunc(bySaying[said], elsewhere)
		for _, near := range []time.Time{slot.Add(-sameMoment), slot, slot.Add(sameMoment)} {
			echoes = echoes || slices.ContainsFunc(bySlot[sayingAt{said, near}], func(better *telling) bool {
				return elsewhere(better) && t.At.Sub(better.At).Abs() < sameMoment
			})
		}
		if echoes {
			continue
		}
		once = append(once, *t)
		bySaying[said], bySlot[sayingAt{said, slot}] = append(bySaying[said], t), append(bySlot[sayingAt{said, slot}], t)
		if t.about.topic == answering && !t.Untimed {
			timedAnswers = append(timedAnswers, t)
		}
	}
	return once
}
