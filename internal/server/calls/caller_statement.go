package calls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// Years of history may have many stretches and outages, and they must not bury the calls.
const (
	stretchesStated = 12
	incidentsStated = 20
)

var standingWords = map[report.Standing]templates.Badge{
	report.Gap:         {Text: "Calls may be missing", Tone: templates.Warn},
	report.NoData:      {Text: "No record at all", Tone: templates.Warn},
	report.Provisional: {Text: "Not yet checked with the phone company", Tone: templates.Busy},
	report.Imported:    {Text: "From an imported file", Tone: templates.Vague},
	report.Reconciled:  {Text: "Checked with the phone company", Tone: templates.Good},
}

var standingOrder = []report.Standing{report.Gap, report.NoData, report.Provisional, report.Imported, report.Reconciled}

// statement says how complete a caller's record is. It reads nothing of sites outside the viewer's scope but that they exist.
func (h *CallerHandlers) statement(ctx context.Context, q callerQuery) (pages.Statement, error) {
	coverage, err := h.Callers.Coverage(ctx, q.Range)
	if err != nil {
		return pages.Statement{}, err
	}
	sources, err := source.Names(ctx, h.DB)
	if err != nil {
		return pages.Statement{}, err
	}
	home := server.HomeSite(q.directory, q.Sites)
	s := pages.Statement{
		Verdict: verdictOf(coverage), Limits: q.limits(coverage),
		Made: h.Now().In(home.Zone).Format("2 January 2006 at 15:04 MST") + " by " + q.viewer.ShownName(),
	}
	if !q.seesAllSites() {
		s.Verdict.Text += " It covers only some of the practice’s sites."
	}
	for _, site := range coverage.Sites {
		s.Sites = append(s.Sites, pages.SiteStatement{Site: site.Site.Name, Systems: h.phoneSystems(site, sources), Standings: standingsOf(site)})
	}
	for _, i := range slices.Backward(coverage.Incidents) {
		s.Incidents = append(s.Incidents, i.Note())
	}
	s.Incidents = format.FirstFew(s.Incidents, incidentsStated, "And %d earlier. Choose a shorter period to see them.")
	if coverage.Dead {
		s.Incidents = append(s.Incidents, "Some call data that may be from this period could not be read, so calls may be missing. An admin can see why in the vault.")
	}
	if coverage.Waiting {
		s.Incidents = append(s.Incidents, "Some call data that may be from this period is still waiting to be read, so calls may be missing. Make this record again later.")
	}
	return s, nil
}

func verdictOf(c caller.Coverage) templates.Badge {
	switch {
	case len(c.Sites) == 0:
		return templates.Badge{Text: "Callvault has no record of this period, so it cannot say what calls there were.", Tone: templates.Warn}
	case !c.Complete():
		var names []string
		for _, site := range c.Sites {
			if slices.ContainsFunc(site.Runs, caller.Run.IsGap) {
				names = append(names, site.Site.Name)
			}
		}
		where := strings.Join(format.FirstFew(names, GapSitesShown, "and %d more sites"), ", ")
		return templates.Badge{Text: "Calls may be missing from this record, on some days at " + where + ". A call that it does not show may still have been made.", Tone: templates.Warn}
	case c.Has(report.Provisional):
		return templates.Badge{Text: "No gap is known in this record, but not all of it has been checked with the phone company.", Tone: templates.Busy}
	case c.Has(report.Imported):
		return templates.Badge{Text: "No gap is known in this record. Its imported days are as complete as their files were.", Tone: templates.Busy}
	}
	return templates.Badge{Text: "No gap is known in this record, and all of it has been checked with the phone company.", Tone: templates.Good}
}

func (h *CallerHandlers) phoneSystems(site caller.SiteCoverage, sources []source.Named) string {
	var names []string
	for _, s := range sources {
		p, known := h.Providers[s.Provider]
		if name := s.Name; slices.Contains(site.SourceIDs, s.ID) {
			if known {
				name = p.Info().Title + " (" + name + ")"
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), ", "), "None connected")
}

func standingsOf(site caller.SiteCoverage) (lines []pages.StandingLine) {
	for _, standing := range standingOrder {
		var stretches []string
		for _, run := range slices.Backward(site.Runs) {
			if run.Standing == standing {
				stretches = append(stretches, spellDates(run.Dates))
			}
		}
		if len(stretches) > 0 {
			days := strings.Join(format.FirstFew(stretches, stretchesStated, "and %d earlier stretches"), ", ")
			lines = append(lines, pages.StandingLine{Standing: standingWords[standing], Days: days})
		}
	}
	return lines
}

func spellDates(d report.Dates) string {
	const layout = "2 Jan 2006"
	from, to := d.From.Start(time.UTC).Format(layout), d.To.Start(time.UTC).Format(layout)
	if d.From == d.To {
		return from
	}
	return from + " to " + to
}

func (q callerQuery) seesAllSites() bool { return coversAllSites(q.directory, q.viewer.Scope) }

func coversAllSites(directory *practice.Directory, scope practice.Scope) bool {
	return !slices.ContainsFunc(directory.AllIDs(), func(id int32) bool { return id != call.Unassigned && !scope.Allows(id) })
}

// limits is what the record cannot show, however well the phones were heard.
func (q callerQuery) limits(c caller.Coverage) (limits []string) {
	if !q.seesAllSites() {
		limits = append(limits, "The practice has other sites, which the person who made this record cannot see. It does not say whether they had calls with this number.")
	}
	if !q.viewer.Scope.All {
		limits = append(limits, "A call that could not be placed at any site is not in it.")
	}
	var unlisted []string
	for _, site := range q.Sites {
		if site.ID != call.Unassigned && !slices.ContainsFunc(c.Sites, func(s caller.SiteCoverage) bool { return s.Site.ID == site.ID }) {
			unlisted = append(unlisted, site.Name)
		}
	}
	if len(unlisted) > 0 {
		limits = append(limits, "Callvault has no record of this period at "+strings.Join(unlisted, ", ")+".")
	}
	if q.From.IsZero() && len(c.Sites) > 0 {
		limits = append(limits, "It says nothing of the time before the first day that is listed for each site.")
	}
	if c.Has(report.Imported) {
		limits = append(limits, "Imported days come from a phone system’s own log. They have only the calls that were in the file, which may lack waits and the practice’s outgoing calls.")
	}
	var zones []string
	for _, site := range c.Sites {
		zones = append(zones, site.Site.Zone.String())
	}
	slices.Sort(zones)
	clock := "Times are on each site’s own clock."
	if zones = slices.Compact(zones); len(zones) == 1 {
		clock = fmt.Sprintf("Times are in the %s time zone.", zones[0])
	}
	return append(limits,
		"A call made with the number withheld, or from another phone, cannot be tied to this caller and is not in it. Nor is one that was erased on request.",
		"It is the record of a phone number, and not of a person. Anyone who used that phone may have made or taken a call.",
		"It has the practice’s outgoing calls only where these phone systems report them. A call back from a mobile shows only if staff recorded it.",
		clock+" A wait leaves out time in the menu.",
	)
}
