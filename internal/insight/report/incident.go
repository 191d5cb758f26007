package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// Effect says what an incident has left in the figures.
type Effect string

// The effects.
const (
	Missing Effect = "missing" // calls may be missing
	Fetched Effect = "fetched" // a sweep has brought the calls, but not what only webhooks know
	Delayed Effect = "delayed" // events were held up, and have all been counted since
)

const heldLeast = 10 * time.Second

// Incident is a time in which the figures of some sites were not to be trusted.
type Incident struct {
	practice.Period                 // cut to the range, and to now
	Sites           []practice.Site // those in the range that it touched; never empty
	Code            trust.Code
	Effect          Effect
	Ongoing         bool
}

// incidents picks out the site's own. A silence is recorded afresh each morning
// that it lasts, from the same start, so those that overlap are made one.
func (w *siteSources) incidents(o outages, now time.Time) []Incident {
	var found []Incident
	newest := map[trust.Code]int{}
	for _, row := range o.incidents {
		if !concerns(row, w.site.ID) {
			continue
		}
		for _, i := range w.parts(o, row, now) {
			if at, ok := newest[i.Code]; ok && i.From.Before(found[at].To) && !i.From.Before(found[at].From) && (!isOurs(row) || i.Effect == found[at].Effect) {
				before := &found[at]
				before.To, before.Ongoing = practice.Later(before.To, i.To), before.Ongoing || i.Ongoing
				if i.Effect == Missing {
					before.Effect = Missing
				}
				continue
			}
			newest[i.Code], found = len(found), append(found, i)
		}
	}
	return found
}

// parts cuts an incident to the site's days, and divides it by what it left in the figures.
func (w *siteSources) parts(o outages, row insightdb.CoverageIncidentsRow, now time.Time) []Incident {
	whole := practice.Period{From: row.StartedAt, To: now}
	if row.EndedAt != nil {
		whole.To = *row.EndedAt
	}
	var parts []Incident
	add := func(p practice.Period, effect Effect) {
		// A site had no calls to lose before it was made.
		p.From = practice.Later(p.From, w.site.CreatedAt)
		i := Incident{Period: p.Within(w.span), Sites: []practice.Site{w.site}, Code: trust.Code(row.Code), Effect: effect, Ongoing: row.EndedAt == nil}
		if i.Empty() || len(i.countedPeriods(w.site)) == 0 {
			return
		}
		if effect == Missing && !i.Ongoing && w.isSwept(i.Period, row.SourceID) {
			i.Effect = Fetched
		}
		parts = append(parts, i)
	}
	lost := o.lost(row, whole)
	for _, p := range lost {
		add(p, Missing)
	}
	for _, p := range (practice.Periods{whole}).Minus(lost...) {
		// The moment that it takes to see an outage begin or end is not worth a note of its own.
		if len(lost) == 0 || p.To.Sub(p.From) >= heldLeast {
			add(p, Delayed)
		}
	}
	slices.SortFunc(parts, func(a, b Incident) int { return a.From.Compare(b.From) })
	return parts
}

// countedPeriods is the part of an incident that counts against a site's days. A silence
// dates from the last call heard, and a closed weekend within it proves nothing.
func (i Incident) countedPeriods(site practice.Site) []practice.Period {
	if i.Code == trust.Silence {
		return slices.Collect(site.Openings(i.From, i.To))
	}
	return []practice.Period{i.Period}
}

// joinSites makes one incident of those that differ only in their site.
func joinSites(incidents []Incident) []Incident {
	type key struct {
		from, to int64
		code     trust.Code
		effect   Effect
	}
	var joined []Incident
	places := map[key]int{}
	for _, i := range incidents {
		k := key{i.From.Unix(), i.To.Unix(), i.Code, i.Effect}
		if at, ok := places[k]; ok {
			joined[at].Sites = append(joined[at].Sites, i.Sites...)
		} else {
			places[k], joined = len(joined), append(joined, i)
		}
	}
	slices.SortStableFunc(joined, func(a, b Incident) int { return a.From.Compare(b.From) })
	return joined
}

// When gives the incident's times on the clock of its first site.
func (i Incident) When() string {
	const full = "Mon 2 Jan 2006, 15:04"
	site := i.Sites[0]
	from, to := i.From.In(site.Zone), i.To.In(site.Zone)
	switch {
	case i.Ongoing:
		return "Since " + from.Format(full+" MST")
	case site.Day(from) == site.Day(to):
		return from.Format(full) + " to " + to.Format("15:04 MST")
	}
	return from.Format(full) + " to " + to.Format(full+" MST")
}

// Where names the incident's sites, or the first few of many.
func (i Incident) Where() string {
	const most = 4
	var names []string
	for _, site := range i.Sites[:min(len(i.Sites), most)] {
		names = append(names, site.Name)
	}
	if more := len(i.Sites) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

var causes = map[trust.Code]string{
	trust.Silence:      "No call data arrived.",
	trust.BacklogAge:   "Call data was held up.",
	trust.Unreadable:   "Call data could not be read.",
	trust.Database:     "Callvault could not store call data as usual.",
	trust.FeedGap:      "The phone provider did not report every call.",
	trust.Subscription: "The phone provider was not sending call data.",
	trust.NoFeed:       "No phone system was being read.",
	trust.Relay:        "The phone system's relay was not passing calls on.",
	trust.Unproven:     "Callvault could not confirm that call data was arriving.",
	trust.Rejected:     "Call data from the phone provider was turned away.",
	trust.Downtime:     "Callvault was not running.",
}

var effects = map[Effect]string{
	Missing: "Calls from this time may be missing.",
	Fetched: "The provider's record has been read since, so the calls are counted, but their waits and outcomes may be unknown.",
	Delayed: "It has all been counted since.",
}

// What says what happened, and what that means for the figures now.
func (i Incident) What() string {
	return causes[i.Code] + " " + effects[i.Effect]
}

// Note is the incident in a line, for print and exports.
func (i Incident) Note() string { return i.When() + ", " + i.Where() + ": " + i.What() }
