package call

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Parts are facts by the id that they are filed under. Twilio and Telnyx give some
// legs of one call ids of their own: a desk that is dialled into a conference or bridged to the caller,
// and a call that comes in again at another of our lines. RingCentral does so for a pick-up.
type Parts = map[uuid.UUID][]Fact

// Joined is what Join makes of some parts.
type Joined struct {
	// Facts has the facts to fold for each part. One that belongs to another call folds to none.
	Facts Parts
	// Continues gives the call that each overflowed part is now folded into.
	Continues map[uuid.UUID]uuid.UUID
	// Desks are the addresses at which a caller was answered in a conference, or to which one was bridged from another id.
	Desks []string
}

// Join moves the facts of parts that make one call to the part that began it. What it
// gives for a part depends only on the facts of those that its Links lead to, and on the mapping.
func Join(parts Parts, sites Mapping) Joined {
	all := make([]*part, 0, len(parts))
	for id, facts := range parts {
		all = append(all, readPart(id, facts, sites))
	}
	slices.SortFunc(all, func(a, b *part) int { return slices.Compare(a.id[:], b.id[:]) })

	j := Joined{Facts: make(Parts, len(all))}
	joinPickUps(all)
	desks := joinBridgedDesks(all)
	desks = append(desks, joinConferences(all)...)
	absorbUnansweredDesks(all, desks)
	j.Continues = joinOverflows(all)
	for _, desk := range desks {
		j.Desks = append(j.Desks, desk.Value)
	}
	for _, p := range all {
		if j.Facts[p.id] = p.joined; p.absorbed {
			j.Facts[p.id] = []Fact{{Call: p.name, Kind: NotACall}}
		}
	}
	return j
}

// part is the facts under one id, as they read on their own.
type part struct {
	id    uuid.UUID
	name  string // the provider's id
	sites Mapping

	reported []Fact // without an imported row
	resolved []Fact
	alone    Call // zero if they make no call

	caller    leg
	callerLeg string // its id, where a fact gives one
	phones    map[string]*leg
	bridges   looseBridges

	joined   []Fact // what to fold
	absorbed bool
}

func readPart(id uuid.UUID, facts []Fact, sites Mapping) *part {
	p := &part{id: id, sites: sites, joined: slices.Clone(facts), phones: map[string]*leg{}}
	if p.reported = slices.DeleteFunc(slices.Clone(facts), isLogged); len(p.reported) == 0 {
		return p
	}
	p.name, p.resolved = p.reported[0].Call, Resolve(p.reported, sites)
	p.alone, _ = Fold(p.reported, sites)
	p.bridges = findLooseBridges(p.reported, sites)
	for _, f := range p.resolved {
		switch {
		case f.Role == Caller:
			p.callerLeg = cmp.Or(p.callerLeg, f.Leg)
			p.caller.note(f)
		case f.Role == Phone && f.Leg != "":
			if p.phones[f.Leg] == nil {
				p.phones[f.Leg] = &leg{}
			}
			p.phones[f.Leg].note(f)
		}
	}
	for _, l := range append(slices.Collect(maps.Values(p.phones)), &p.caller) {
		for _, m := range l.moments() {
			m.fill()
		}
	}
	return p
}

func (p *part) phoneIDs() []string { return slices.Sorted(maps.Keys(p.phones)) }

// add files a fact under the part. It keeps only the origin of the fact that it was worked out from.
func (p *part) add(origin, f Fact) {
	f.Call, f.SourceID, f.Seen, f.Fetched, f.TimeUnused = p.name, origin.SourceID, origin.Seen, origin.Fetched, origin.TimeUnused
	p.joined = append(p.joined, f)
}

// taken reports whether anyone or anything picked the leg up.
func (l *leg) taken() bool { return l.pickedUp.happened || l.accepted.happened }

// takenAt is when, or zero if nothing tells.
func (l *leg) takenAt() time.Time {
	at := earliest(l.pickedUp.exact, l.accepted.exact)
	if at.IsZero() && l.taken() && l.lasted != nil && !l.ended.exact.IsZero() {
		return l.ended.exact.Add(-Duration(l.lasted))
	}
	return at
}

// firstAt is the leg's first stated time.
func (l *leg) firstAt() time.Time {
	return earliest(earliest(l.began.exact, l.rang.exact), earliest(l.takenAt(), l.ended.exact))
}

func isMapped(address string, at time.Time, sites Mapping) bool {
	return address != "" && sites.SiteOf(Place{PlaceNumber, address}, at) != Unassigned
}

// isStaffAddress reports whether an address is mapped to a site, or is a softphone or a SIP phone by name.
func isStaffAddress(address string, at time.Time, sites Mapping) bool {
	return strings.HasPrefix(address, "client:") || IsSIPPhone(address) || isMapped(address, at, sites)
}

// IsSIPPhone reports whether a SIP address names a phone or an extension, and not a telephone number.
func IsSIPPhone(address string) bool {
	const shortestNumber = 7
	scheme, rest, _ := strings.Cut(address, ":")
	user, _, _ := strings.Cut(rest, "@")
	user, _, _ = strings.Cut(user, ";")
	return (scheme == "sip" || scheme == "sips") && (len(user) < shortestNumber || strings.Trim(user, "+0123456789-.()") != "")
}
