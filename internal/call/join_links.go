package call

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// LinkKind says how a part may be tied to others.
type LinkKind string

// The kinds of link. Their values are stored.
const (
	LinkConference LinkKind = "conference" // it was in this conference
	LinkDialled    LinkKind = "dialled"    // it is an inbound call that was passed on to this address
	LinkCalled     LinkKind = "called"     // it came in at this address
	LinkDesk       LinkKind = "desk"       // it rang this address into a conference, or bridged it to a leg under another id
	LinkUnanswered LinkKind = "unanswered" // it rang this address, and that is all

	LinkBridgedCaller LinkKind = "bridged_caller" // its caller was bridged to a leg under another id
	LinkBridgedDesk   LinkKind = "bridged_desk"   // it rang a desk, which was bridged to a leg under another id
)

// HasAddress reports whether links of this kind have an address as their value.
func (k LinkKind) HasAddress() bool {
	return k != LinkConference && k != LinkBridgedCaller && k != LinkBridgedDesk
}

// Sought is the kind of link that the other part has.
func (k LinkKind) Sought() LinkKind {
	return soughtKinds[k]
}

var soughtKinds = map[LinkKind]LinkKind{
	LinkConference: LinkConference, LinkDialled: LinkCalled, LinkCalled: LinkDialled, LinkDesk: LinkUnanswered, LinkUnanswered: LinkDesk,
	LinkBridgedCaller: LinkBridgedDesk, LinkBridgedDesk: LinkBridgedCaller,
}

// Link is what another part must share with this one to be joined to it. A conference's has no times, and a bridge's no value.
type Link struct {
	Kind     LinkKind
	Value    string
	From, To time.Time
	Caller   string // of an inbound call
}

const (
	// clockSlack allows for two legs being stamped in whole seconds by different machines.
	clockSlack = 3 * time.Second
	// arrivalTime is how long after it was picked up a call may first be heard of at the other line.
	arrivalTime = 10 * time.Second
	// deskKnownFor is how long before and after its conference an address is known for a desk.
	deskKnownFor = 30 * time.Minute
	// LongestLink bounds a link's stretch of time, so that a search for it can be bounded too.
	LongestLink = longestCall + 2*deskKnownFor
)

// Meets reports whether two links tie their parts.
func (l Link) Meets(other Link) bool {
	return l.Value == other.Value && l.Caller == other.Caller && !l.To.Before(other.From) && !other.To.Before(l.From) && l.Kind.Sought() == other.Kind
}

// Links lists the ways in which other parts could be joined to these facts.
func Links(facts []Fact, sites Mapping) []Link {
	p := readPart(uuid.Nil, facts, sites)
	links := p.bridges.links()
	for _, f := range p.reported {
		if link := (Link{Kind: LinkConference, Value: f.Conference}); f.Conference != "" && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	if called, ok := p.calledLink(); ok {
		links = append(links, called)
	}
	for _, id := range p.phoneIDs() {
		if link, ok := p.phoneLink(p.phones[id]); ok {
			links = append(links, link)
		}
		// What a caller was bridged to may be another of our lines.
		if l := p.phones[id]; p.bridges.kind == LinkBridgedDesk && isMapped(l.to, l.firstAt(), sites) {
			links = append(links, l.dialledLink())
		}
	}
	return links
}

func (p *part) calledLink() (Link, bool) {
	return Link{LinkCalled, p.caller.to, p.alone.StartedAt, p.alone.StartedAt, p.caller.from}, p.alone.Direction == Inbound && p.caller.to != ""
}

func (p *part) phoneLink(l *leg) (Link, bool) {
	first := l.firstAt()
	switch {
	case l.to == "" || first.IsZero() || p.alone.Direction == "":
		return Link{}, false
	case p.alone.Direction == Inbound:
		return l.dialledLink(), true
	case InConference(p.reported), p.bridges.kind == LinkBridgedDesk:
		return Link{LinkDesk, l.to, first.Add(-deskKnownFor), l.until(l.ended.exact).Add(deskKnownFor), ""}, true
	}
	// A softphone's or a desk phone's own call has a caller's leg. One that an application placed has none.
	return Link{LinkUnanswered, l.to, first, first, ""}, len(p.phones) == 1 && p.caller.role == "" && l.failed() && !l.taken()
}

func (l *leg) dialledLink() Link {
	return Link{LinkDialled, l.to, l.firstAt().Add(-clockSlack), l.until(cmp.Or(l.takenAt(), l.ended.exact)).Add(arrivalTime), l.from}
}

// until keeps a time within the longest that the leg can have lasted.
func (l *leg) until(t time.Time) time.Time {
	return earliest(latest(l.firstAt(), t), l.firstAt().Add(longestCall))
}

// InConference reports whether any of the facts is about a conference.
func InConference(facts []Fact) bool { return slices.ContainsFunc(facts, isOfConference) }

func isOfConference(f Fact) bool { return f.Conference != "" }

// OverflowLines lists our numbers at which the facts suggest an overflow: the line at
// which a call came in from another of ours, and another site's that it was passed to.
// It runs for every call that is written, so it does not fold.
func OverflowLines(facts []Fact, sites Mapping) (lines []string) {
	var dialled string
	var at time.Time
	for i := range facts {
		f := &facts[i]
		if f.Extension != "" {
			return nil // A phone system with extensions keeps one id however often it passes a call on.
		}
		if at = earliest(at, cmp.Or(f.At, f.Seen)); f.isInboundCaller() && (dialled == "" || f.To < dialled) {
			dialled = f.To
		}
	}
	if dialled == "" {
		return nil
	}
	home := sites.SiteOf(Place{PlaceNumber, dialled}, at)
	if home == Unassigned {
		return nil
	}
	var lastFrom, lastTo string
	for i := range facts {
		switch f := &facts[i]; {
		case f.isInboundCaller() && (f.From != lastFrom || f.Via != ""):
			if lastFrom = f.From; isMapped(f.From, at, sites) || isMapped(f.Via, at, sites) {
				lines = append(lines, dialled)
			}
		case f.Role == Phone && f.To != "" && f.To != lastTo:
			lastTo = f.To
			if site := sites.SiteOf(Place{PlaceNumber, f.To}, at); site != Unassigned && site != home {
				lines = append(lines, f.To)
			}
		}
	}
	return lines
}

func (f *Fact) isInboundCaller() bool {
	return f.Role == Caller && f.To != "" && (f.Direction == Inbound || f.Direction == "")
}
