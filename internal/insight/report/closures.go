package report

import (
	"slices"
	"strings"

	"callvault/internal/practice"
)

// Closure is one time that some of a report's sites were closed.
type Closure struct {
	practice.Closure
	Sites []practice.Site
}

// Closures lists the closures that fell on the analysis's days, oldest first. Sites that closed together share one.
func (a *Analysis) Closures() []Closure {
	var all []Closure
	places := map[[2]string]int{}
	for _, s := range a.Coverage.Sites {
		if len(s.Days) == 0 {
			continue
		}
		for _, c := range s.Site.ClosuresIn(s.Days[0].Date, s.Days[len(s.Days)-1].Date) {
			key := [2]string{c.When(), c.Reason}
			if _, ok := places[key]; !ok {
				places[key], all = len(all), append(all, Closure{Closure: c})
			}
			if shared := &all[places[key]]; len(shared.Sites) == 0 || shared.Sites[len(shared.Sites)-1].ID != s.Site.ID {
				shared.Sites = append(shared.Sites, s.Site)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Closure) int { return a.Compare(b.Closure) })
	return all
}

// Where names the sites.
func (c Closure) Where() string {
	if c.SiteID == practice.EverySite && len(c.Sites) > 1 {
		return "all sites"
	}
	names := make([]string, len(c.Sites))
	for i, site := range c.Sites {
		names[i] = site.Name
	}
	return strings.Join(names, ", ")
}

// What gives the reason as a sentence.
func (c Closure) What() string {
	reason := strings.TrimSuffix(c.Reason, ".")
	if c.ID == 0 || strings.EqualFold(reason, "closed") {
		return reason + "."
	}
	return "Closed: " + reason + "."
}
