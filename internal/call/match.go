package call

import "slices"

// matchLegs gives a phone's leg in the provider's record the id that events know
// it by, where the two differ. Otherwise a leg whose end was lost would never end.
func matchLegs(facts []Fact) []Fact {
	renamed := map[string]string{}
	for _, end := range facts {
		if !end.Settled || end.Role != Phone || end.Kind != Ended || end.To == "" ||
			slices.ContainsFunc(facts, func(f Fact) bool { return f.Record == "" && f.Leg == end.Leg }) {
			continue
		}
		began := facts[slices.IndexFunc(facts, func(f Fact) bool { return f.Leg == end.Leg })].At
		// The same phone at the same time. An end is no clue, since it may be that of the try before.
		if i := slices.IndexFunc(facts, func(f Fact) bool {
			return f.Record == "" && f.Role == Phone && f.Kind != Ended && f.To == end.To && !f.exact().Before(began) && !f.At.After(end.At)
		}); i >= 0 {
			renamed[end.Leg] = facts[i].Leg
		}
	}
	for i, f := range facts {
		if leg, ok := renamed[f.Leg]; ok {
			facts[i].Leg = leg
		}
	}
	return facts
}
