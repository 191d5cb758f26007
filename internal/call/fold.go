package call

import (
	"cmp"
	"slices"
)

// Fold makes a call's record from all of its facts. The record depends on the
// set of facts and on the mapping, never on the facts' order or repeats. It
// reports false when the facts describe no call. The caller sets ID.
//
// It runs again for each event of the call, so no step of it may search all the
// facts or legs once for each of them. BenchmarkFold shows one that does.
func Fold(facts []Fact, sites Mapping) (Call, bool) {
	if slices.ContainsFunc(facts, isLogged) {
		return foldLogged(facts, sites)
	}
	e := groupByLeg(Resolve(facts, sites))
	if len(e.facts) == 0 || e.notACall {
		return Call{}, false
	}
	c := Call{ProviderCallID: e.facts[0].Call, SourceID: e.facts[0].SourceID}
	start := e.start()
	ours := func(address string) bool { return sites.SiteOf(Place{PlaceNumber, address}, start) != Unassigned }

	c.Direction = e.directionOf(ours)
	e.setParties(&c, ours)
	if c.State = e.state(c.Direction); c.State == StateEnded {
		c.Outcome, c.Inferred = e.outcome(c.Direction)
		e.flags.stranded = e.flags.stranded || c.Outcome == Answered && e.callerStranded()
		e.flags.apply(&c)
	}
	e.setTimes(&c)
	e.forgetUnseenEnd(&c)
	c.Settled = c.State == StateEnded && slices.ContainsFunc(e.facts, func(f Fact) bool { return f.Settled })
	c.Recovered = c.State == StateEnded && !slices.ContainsFunc(facts, func(f Fact) bool { return !f.Fetched })

	c.completeLine(sites)
	c.Places = e.places(c)
	c.place(sites)
	c.identifyParty(sites)
	return c, true
}

// place puts the call at the site of its first place that is mapped.
func (c *Call) place(sites Mapping) {
	for i, p := range c.Places {
		site := sites.SiteOf(p, c.StartedAt)
		// A source's only site takes what nothing else places, but not the callers of a line that was another site's.
		if site != Unassigned && p.Kind == PlaceSource && slices.ContainsFunc(c.Places[:i], func(line Place) bool {
			former := sites.FormerSiteOf(line, c.StartedAt)
			return former != Unassigned && former != site
		}) {
			continue
		}
		if c.SiteID = site; site != Unassigned {
			return
		}
	}
}

// SiteWhileLive is the site that webhooks put the call on before they told of its end.
func SiteWhileLive(facts []Fact, sites Mapping) int32 {
	c, _ := Fold(slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return f.Fetched || f.Role == Caller && f.Kind == Ended }), sites)
	return c.SiteID
}

// firstPhone is the first phone rung, or a blank leg.
func (e *evidence) firstPhone() *leg {
	for _, l := range e.attempts {
		if l.role == Phone && l.to != "" {
			return l
		}
	}
	return &leg{}
}

func (e *evidence) directionOf(ours func(string) bool) Direction {
	first := e.firstPhone()
	switch {
	case e.direction == Outbound && ours(first.to):
		return Internal
	case e.direction != "":
		return e.direction
	case ours(first.from) && !ours(first.to):
		// So far only a phone being rung is known. From our number to a stranger's, that is us calling out.
		return Outbound
	}
	return Inbound
}

// setParties fills in who called whom, the queue, and the member of staff.
func (e *evidence) setParties(c *Call, ours func(string) bool) {
	first := e.firstPhone()
	if c.Direction != Inbound {
		c.From, c.To = cmp.Or(first.from, e.caller.from), cmp.Or(first.to, e.caller.to)
		c.Agent = cmp.Or(e.caller.agent, e.caller.extension)
		return
	}

	c.From, c.To = e.caller.from, e.caller.to
	// A phone is shown the patient's number, unless the practice shows its own.
	if c.From == "" && c.To == "" && !ours(first.from) {
		c.From = first.from
	}
	for _, l := range e.queues() {
		c.Queue = cmp.Or(c.Queue, l.queueName)
	}
	for _, l := range e.queues() {
		c.Queue = cmp.Or(c.Queue, l.queueID)
	}
	people := e.answeredLegs()
	slices.SortStableFunc(people, func(a, b *leg) int { return compareTimes(a.pickedUp.exact, b.pickedUp.exact) })
	for _, l := range people {
		if l.role == Phone {
			c.Agent = cmp.Or(c.Agent, l.agent, l.extension, l.to)
		}
	}
}

// queues lists the call's queues, starting with the one that it waits in or was
// answered from. A queue that it was transferred to afterwards comes last.
func (e *evidence) queues() []*leg {
	answer := e.firstExactAnswer()
	rank := func(l *leg) int {
		switch {
		case !answer.IsZero() && l.rang.exact.After(answer):
			return 2
		case l.passedOn():
			return 1
		}
		return 0
	}
	queues := slices.DeleteFunc(slices.Clone(e.attempts), func(l *leg) bool { return l.role != Queue })
	slices.SortStableFunc(queues, func(a, b *leg) int { return rank(a) - rank(b) })
	return queues
}

// places lists the clues to the call's site, best first.
func (e *evidence) places(c Call) []Place {
	var places []Place
	listed := map[Place]bool{}
	add := func(kind PlaceKind, value string) {
		if p := (Place{kind, value}); value != "" && !listed[p] {
			places, listed[p] = append(places, p), true
		}
	}
	for _, l := range e.queues() {
		add(PlaceQueue, l.queueID)
		add(PlaceQueue, l.queueName)
	}
	if c.Direction == Inbound {
		add(PlaceNumber, c.To)
		for _, l := range append(e.answeredLegs(), e.attempts...) {
			add(PlaceNumber, l.to)
			add(PlaceExtension, l.extension)
		}
	} else {
		add(PlaceNumber, c.From)
		add(PlaceNumber, e.caller.from)
		add(PlaceExtension, e.caller.extension)
	}
	return append(places, SourcePlace(c.SourceID))
}
