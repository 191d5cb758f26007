// Package settings draws the pages for sites, numbers, sources, alerts and privacy.
package settings

import (
	"slices"

	"callvault/web/templates"
)

// AddSitePath is the form for a new site.
const AddSitePath = "/settings/add-site"

// SetupFrame surrounds the pages for sites, numbers and sources.
type SetupFrame struct {
	templates.Frame
	Result    templates.FormResult
	Checklist Checklist // empty for a viewer who has none to see
}

// Checklist is the way from an empty install to a working one.
type Checklist []ChecklistStep

// ChecklistStep is one thing to do, and where.
type ChecklistStep struct {
	Title, Hint, URL string
	Done             bool
}

// Next is the position of the first step that is not done, or -1.
func (c Checklist) Next() int {
	return slices.IndexFunc(c, func(s ChecklistStep) bool { return !s.Done })
}

func (c Checklist) done() (n int) {
	for _, step := range c {
		if step.Done {
			n++
		}
	}
	return n
}

// SitesView is the viewer's sites and their closures.
type SitesView struct {
	SetupFrame
	Admin        bool
	Sites        []SiteRow
	Closed       []ClosedSiteRow
	Merged       []MergedSiteRow
	Coming, Past []ClosureRow
	Closure      ClosureForm
}

// SiteRow is one site in the list.
type SiteRow struct {
	Slug, Name, Zone, Hours, Target string
	Region                          string
	Numbers                         int
	Now                             templates.Badge
}

// ClosedSiteRow is a site that is kept only for its history.
type ClosedSiteRow struct {
	Slug, Name, Since string
}

// SiteStanding decides whether a site can be removed, closed or reopened.
type SiteStanding struct {
	ClosedSince string // empty unless it is closed
	ClosesOn    string // empty unless it is to close
	HasHistory  bool
	Owed        int // callers on its call-back list
}

// ClosureRow is one holiday or closure.
type ClosureRow struct {
	ID                 int32
	When, Reason, Site string
	CanRemove          bool
}

// ClosureForm is a closure as typed.
type ClosureForm struct {
	Site                          templates.Choice
	Reason, First, From, Last, To string
	Yearly                        bool
}

// SiteForm is a site as typed.
type SiteForm struct {
	Name, Slug, Zone, Numbers            string
	Days                                 [7]string
	Target, Short, WarnWait, WarnCallers string
	CallbackTries, CallbackTarget        string
	HoursSince, TargetsSince             string // empty for today
}

// SiteView is the form for one site.
type SiteView struct {
	SetupFrame
	Region   templates.Choice
	Form     SiteForm
	Slug     string // empty for a new site
	Admin    bool
	Standing SiteStanding
	// TargetsLocked is for the whole group, and binds managers.
	TargetsLocked bool

	ZoneWarning                  string
	HoursHistory, TargetsHistory []string // newest first
}

func sitePath(slug string) string {
	if slug == "" {
		return AddSitePath
	}
	return string(templates.TabSites) + "/" + slug
}

// commonZones is offered until the script has asked the browser for them all.
var commonZones = []string{
	"America/New_York", "America/Chicago", "America/Denver", "America/Phoenix", "America/Los_Angeles", "America/Anchorage", "Pacific/Honolulu",
	"America/Toronto", "America/Vancouver", "Europe/London", "Europe/Dublin", "Australia/Sydney", "Pacific/Auckland",
}

// PlaceView is a number, queue or extension.
type PlaceView struct {
	Kind, Value, Note string
}

// OfferRow is a place that calls name and that has no site.
type OfferRow struct {
	PlaceView
	Key, Calls, Last string
	Site             templates.Choice
}

// AssignmentRow is a place and its site.
type AssignmentRow struct {
	PlaceView
	ID          int32
	Site, Since string
}

// NumbersView is what brings calls to each site, and what is left to map.
type NumbersView struct {
	SetupFrame
	Offers     []OfferRow
	Mapped     []AssignmentRow
	Kind, Site templates.Choice
	Values     string
}

// MoveView is the form that gives a place to another site.
type MoveView struct {
	SetupFrame
	AssignmentRow
	To         templates.Choice
	When, Date string
}
