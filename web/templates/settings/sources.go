package settings

import (
	"callvault/internal/provider"
	"callvault/web/templates"
)

func addSourcePath(name string) string { return "/settings/add-source/" + name }

// SourceWarnings is what stands in the way of any source.
type SourceWarnings struct {
	Address           string // why a provider cannot use the public URL
	KeyFault, KeyPath string
}

// SourcesSettingsView is the list of sources.
type SourcesSettingsView struct {
	SetupFrame
	Warnings  SourceWarnings
	Sources   []SourceSettingsRow
	Providers []provider.Info // those that can be connected
	// Simulated means that there may be simulated calls to remove.
	Simulated bool
}

// SourceSettingsRow is one source in the list.
type SourceSettingsRow struct {
	Name, Sites        string
	Provider           provider.Info
	Reconciled, Locked bool
	Badge              templates.Badge
}

func (r SourceSettingsRow) recovery() string {
	switch {
	case len(r.Provider.API) == 0:
		return "Not offered"
	case r.Locked:
		return ""
	case r.Reconciled:
		return "Fetched from the provider"
	default:
		return "Not fetched: no API credentials"
	}
}

// SourceForm is what may be shown of a source's form, which is never a secret.
type SourceForm struct {
	Name, URL, Account, User string
	PollOnly                 bool
	Sites                    []ServedSite
}

// ServedSite is a site that a source may be said to serve.
type ServedSite struct {
	Slug, Name string
	Served     bool
}

// SourceAddView is the form for a new source.
type SourceAddView struct {
	SetupFrame
	Provider provider.Info
	Form     SourceForm
	Warnings SourceWarnings
	HookBase string // the hook URL, less the source's name
}

// SourceSettingsView is one source's page.
type SourceSettingsView struct {
	SetupFrame
	Name        string
	Provider    provider.Info
	Warnings    SourceWarnings
	Arrivals    ArrivalsView
	Form        SourceForm
	URL         string
	Revision    int64 // of the settings, since a secret is known only by its position
	Secrets     int
	Signer      int // the position of the secret that signed the latest delivery, or -1
	Locked      bool
	Reconciled  bool
	RemovalNote string // names the sites that it feeds
}

// ArrivalsView is what has come from a source.
type ArrivalsView struct {
	Badge             templates.Badge
	Title, Detail     string
	LinkText, LinkURL string
	Troubles          []templates.Definition
	HasCalls          bool
}
