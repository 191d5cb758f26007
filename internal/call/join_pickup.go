package call

import (
	"maps"
	"slices"
	"time"
)

// The kinds of fact that tie a call to the session in which someone picked it up, from park or
// while it rang. Each gives that session's id as its Conference, which is where the two meet.
const (
	// Taken: the caller went to that session. Leg is that of whoever picked up.
	Taken Kind = "taken"
	// Taking: this session may be a pick-up. It does not say of which call.
	Taking Kind = "taking"
)

func isOfPickUp(f Fact) bool { return f.Kind == Taken || f.Kind == Taking }

// pickUp is a call, and the session that continues it.
type pickUp struct {
	call, session *part
	taken         Fact
}

// joinPickUps folds each pick-up into the call that it continues.
func joinPickUps(parts []*part) {
	sessions := map[string]*part{}
	for _, p := range parts {
		if slices.ContainsFunc(p.reported, func(f Fact) bool { return f.Kind == Taking }) {
			sessions[p.name] = p
		}
	}
	var found []pickUp
	for _, p := range parts {
		for _, f := range p.reported {
			if session := sessions[f.Conference]; f.Kind == Taken && session != nil && session != p {
				found = append(found, pickUp{p, session, f})
			}
		}
	}
	// A call that was parked twice is joined from its end, so that the last conversation is carried all the way back.
	slices.SortStableFunc(found, func(a, b pickUp) int { return compareFacts(b.taken, a.taken) })
	for _, p := range found {
		if !p.session.absorbed && !p.call.absorbed {
			p.merge()
		}
	}
}

// merge makes whoever dialled the pick-up a phone that answered, and ends the call when their session ends.
func (p pickUp) merge() {
	there := Resolve(slices.DeleteFunc(slices.Clone(p.session.joined), isLogged), p.session.sites)
	var takenAt time.Time // as the fold believes it
	for _, f := range p.call.resolved {
		if f.Kind == Connected && f.Leg == p.taken.Leg && takenAt.IsZero() {
			takenAt = f.At
		}
	}
	began := map[string]time.Time{}
	var end Fact
	open := map[string]bool{p.taken.Leg: true}
	for _, f := range there {
		if _, met := began[f.Leg]; !met {
			began[f.Leg] = f.At
		}
		if f.Kind == Ended && !f.At.Before(end.At) {
			end = f
		}
		switch {
		case f.Kind == Parked:
		case f.Role == Caller && (f.Kind == Accepted || f.Kind == Held || f.Kind == Ended):
			if f.Role, f.Leg, f.From, f.To = Phone, p.taken.Leg, "", ""; f.Kind == Accepted {
				f.Kind, f.At = Connected, latest(f.At, takenAt)
			}
		case f.Role == Caller, f.Kind == NotACall, began[f.Leg].Sub(takenAt) <= sameMoment:
			continue // A leg that was there at the pick-up is the parking place, or the caller under another name.
		}
		if f.Role == Phone {
			open[f.Leg] = f.Kind != Ended
		}
		f.Direction = ""
		p.call.add(f, f)
	}

	p.call.joined = slices.DeleteFunc(p.call.joined, func(f Fact) bool {
		return f.Role == Caller && f.Kind == Ended && (f.Cause == Moved || f.At.Sub(takenAt) <= sameMoment)
	})
	if !slices.Contains(slices.Collect(maps.Values(open)), true) {
		p.call.add(end, Fact{Kind: Ended, Role: Caller, At: end.At, Guessed: end.Guessed})
	}
	p.session.absorbed = true
}
