package call

import (
	"slices"
	"sort"
	"time"
)

// matchLegs gives a phone's leg in the provider's record the id that events know
// it by, where the two differ. Otherwise a leg whose end was lost would never end.
// The facts are in the order of compareFacts.
func matchLegs(facts []Fact) []Fact {
	if !slices.ContainsFunc(facts, isRecordedEnd) {
		return facts
	}
	began, inEvents, phones := map[string]time.Time{}, map[string]bool{}, map[string]phoneReports{}
	for i, f := range facts {
		if _, met := began[f.Leg]; !met {
			began[f.Leg] = f.At
		}
		if f.Record != "" {
			continue
		}
		// An end is no clue, since it may be that of the try before.
		if inEvents[f.Leg] = true; f.Role == Phone && f.Kind != Ended {
			phones[f.To] = phones[f.To].with(&facts[i])
		}
	}
	renamed := map[string]string{}
	for _, end := range facts {
		if !isRecordedEnd(end) || inEvents[end.Leg] {
			continue
		}
		if same := phones[end.To].firstBetween(began[end.Leg], end.At); same != nil {
			renamed[end.Leg] = same.Leg
		}
	}
	for i, f := range facts {
		if leg, ok := renamed[f.Leg]; ok {
			facts[i].Leg = leg
		}
	}
	return facts
}

func isRecordedEnd(f Fact) bool { return f.Settled && f.Role == Phone && f.Kind == Ended && f.To != "" }

// phoneReports is what events said of one phone, laid out for a search by time.
type phoneReports struct {
	stated []*Fact // by rising time
	// unstated is by falling time. It leaves out a report that one before it would always be chosen over.
	unstated []*Fact
}

func (p phoneReports) with(f *Fact) phoneReports {
	switch {
	case !f.exact().IsZero():
		p.stated = append(p.stated, f)
	case len(p.unstated) == 0 || f.At.Before(p.unstated[len(p.unstated)-1].At):
		p.unstated = append(p.unstated, f)
	}
	return p
}

// firstBetween returns the first report within a stretch of time, or nil.
// One with no stated time fits only a stretch that has no beginning.
func (p phoneReports) firstBetween(from, to time.Time) *Fact {
	i := sort.Search(len(p.stated), func(i int) bool { return !p.stated[i].At.Before(from) })
	if i < len(p.stated) && !p.stated[i].At.After(to) {
		return p.stated[i]
	}
	i = sort.Search(len(p.unstated), func(i int) bool { return !p.unstated[i].At.After(to) })
	if i < len(p.unstated) && from.IsZero() {
		return p.unstated[i]
	}
	return nil
}
