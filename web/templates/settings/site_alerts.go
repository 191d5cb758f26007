package settings

import (
	"slices"

	"callvault/web/templates"
)

// SiteAlertsView is the page of one site's alerts for the work.
type SiteAlertsView struct {
	Frame                 templates.Frame
	Result                templates.FormResult
	Slug, Name            string
	Admin, Closed, Locked bool
	Unheard               bool // an alert is on, and would reach nobody
	Form                  SiteAlertsForm
	CallbackTarget        string

	// What the site's phone system is telling now.
	TellsQueue, TellsStaff, TellsCallbacks bool

	HasMail   bool
	People    []AlertPerson
	MaxPeople int
	SavedHost string // all that is shown of a saved address
	Notices   []AlertNotice
}

// SiteAlertsForm is its boxes.
type SiteAlertsForm struct {
	Callers, Wait, Format, URL string
	Nobody, Callbacks          bool
	People                     []int32
}

// AlertPerson is someone who could be e-mailed.
type AlertPerson struct {
	ID   int32
	Name string
}

func siteAlertsPath(slug string) string { return sitePath(slug) + "/alerts" }

// formats offers a manager another kind of receiver only to keep the one that an admin gave.
func (v SiteAlertsView) formats() templates.Choice {
	offered := slices.DeleteFunc(slices.Clone(webhookFormats), func(o templates.Option) bool {
		return o.Value == "json" && !v.Admin && v.Form.Format != o.Value
	})
	return templates.Choice{Options: slices.Concat([]templates.Option{{Label: "Nowhere"}}, offered), Chosen: v.Form.Format}
}

func (v SiteAlertsView) urlInput() templates.Input {
	in := AlertCard{On: v.SavedHost != "", SavedHost: v.SavedHost, Form: AlertForm{URL: v.Form.URL}}.urlInput("Webhook address", "Paste the address that it gives you. Stored encrypted.")
	in.Required = false
	return in
}
