package call

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// overflow is a call that rang another of our lines, and the call that came in there.
type overflow struct {
	from, to *part
	leg      string // of from
	apart    time.Duration
}

// joinOverflows folds each call that came in from another of our lines into the call that it continues.
func joinOverflows(parts []*part) map[uuid.UUID]uuid.UUID {
	type legOfPart struct {
		part *part
		leg  string
	}
	var chosen []overflow
	before, used := map[*part]*part{}, map[legOfPart]bool{}
	line := func(p *part) (chain []*part) {
		for ; p != nil; p = before[p] {
			chain = append(chain, p)
		}
		return chain
	}
	for _, o := range possibleOverflows(parts) {
		// Two lines that overflow to each other must not swallow one another.
		if before[o.to] == nil && !used[legOfPart{o.from, o.leg}] && !slices.Contains(line(o.from), o.to) {
			chosen, before[o.to], used[legOfPart{o.from, o.leg}] = append(chosen, o), o.from, true
		}
	}
	// The last line of a chain goes first, so that its facts are carried all the way back.
	slices.SortStableFunc(chosen, func(a, b overflow) int { return len(line(b.to)) - len(line(a.to)) })
	continues := map[uuid.UUID]uuid.UUID{}
	for _, o := range chosen {
		o.merge()
		chain := line(o.to)
		continues[o.to.id] = chain[len(chain)-1].id
	}
	return continues
}

// possibleOverflows lists the pairs that fit, the closest in time first.
func possibleOverflows(parts []*part) (possible []overflow) {
	arrivals, suspected := map[[2]string][]*part{}, map[*part][]string{}
	for _, p := range parts {
		if called, ok := p.calledLink(); ok && !p.absorbed {
			key := [2]string{called.Value, called.Caller}
			arrivals[key] = append(arrivals[key], p)
		}
		suspected[p] = OverflowLines(p.reported, p.sites)
	}
	for _, from := range parts {
		for _, id := range from.phoneIDs() {
			l := from.phones[id]
			dialled, ok := from.phoneLink(l)
			if !ok || from.absorbed {
				continue
			}
			for _, to := range arrivals[[2]string{l.to, l.from}] {
				called, _ := to.calledLink()
				if dialled.Meets(called) && (slices.Contains(suspected[from], l.to) || slices.Contains(suspected[to], l.to)) {
					possible = append(possible, overflow{from, to, id, called.From.Sub(l.firstAt()).Abs()})
				}
			}
		}
	}
	slices.SortStableFunc(possible, func(a, b overflow) int { return cmp.Compare(a.apart, b.apart) })
	return possible
}

// merge puts what happened at the other line in place of that line's pick-up, which was its greeting.
func (o overflow) merge() {
	there := slices.DeleteFunc(slices.Clone(o.to.joined), isLogged)
	result, _ := Fold(there, o.to.sites)
	there = Resolve(there, o.to.sites)
	wentOn := slices.ContainsFunc(there, func(f Fact) bool { return f.Role == Phone || f.Role == Queue })

	if l := o.from.phones[o.leg]; wentOn || l.taken() {
		var origin Fact
		o.from.joined = slices.DeleteFunc(o.from.joined, func(f Fact) bool {
			ofLeg := !isLogged(f) && (f.Leg == o.leg || f.Role == Phone && f.To == l.to && f.Record != "")
			if ofLeg && (origin.Kind == "" || compareFacts(f, origin) < 0) {
				origin = f
			}
			return ofLeg || f.Kind == Bridged && f.Leg == o.from.callerLeg && !f.At.Before(l.firstAt())
		})
		if !wentOn {
			o.addLineAsPhone(l, origin, result)
		}
	}
	for _, f := range there {
		switch {
		case f.Kind == Judged && f.Outcome == Menu:
			continue // The caller had got past our first line's menu.
		case f.Role == Caller && f.Kind == Bridged:
			f.Leg, f.From, f.To = o.from.callerLeg, "", ""
		case f.Role == Caller && f.Kind != Message:
			continue
		}
		f.Call, f.Direction, f.Routed, f.Trunk = o.from.name, "", false, false
		o.from.joined = append(o.from.joined, f)
	}
	o.to.absorbed = true
}

// addLineAsPhone stands the other line in for a phone, where it reported no queue or phone of its own.
func (o overflow) addLineAsPhone(l *leg, origin Fact, result Call) {
	step := func(kind Kind, at time.Time, cause Cause) {
		o.from.add(origin, Fact{Kind: kind, Leg: o.leg, Role: Phone, At: at, Cause: cause, From: l.from, To: l.to})
	}
	step(Ringing, l.firstAt(), "")
	var cause Cause
	switch {
	case !result.AnsweredAt.IsZero():
		step(PickedUp, result.AnsweredAt, "")
	case result.Outcome != Unknown:
		cause = CutOff
	}
	if l.ended.happened {
		step(Ended, l.ended.exact, cause)
	}
}
