package settings

import (
	"slices"
	"strings"

	"callvault/internal/ingest/simulated"
	"callvault/internal/provider"
	"callvault/web/templates"
)

func addSourcePath(name string) string { return "/settings/add-source/" + name }

// SourceWarnings is what stands in the way of any source.
type SourceWarnings struct {
	Address           string // why a provider cannot use the public URL
	KeyFault, KeyPath string
}

// SourcesView is the list of sources.
type SourcesView struct {
	SetupFrame
	Warnings  SourceWarnings
	Sources   []SourceRow
	Providers []provider.Info // those that can be connected
	// Simulated means that there may be simulated calls to remove.
	Simulated bool
}

// SourceRow is one source in the list.
type SourceRow struct {
	Name, Sites        string
	Provider           provider.Info
	Reconciled, Locked bool
	Badge              templates.Badge
}

func (r SourceRow) recovery() string {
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
	Sites                    []templates.SiteTick
}

// SourceAddView is the form for a new source.
type SourceAddView struct {
	SetupFrame
	Provider provider.Info
	Form     SourceForm
	Warnings SourceWarnings
	HookBase string // the hook URL, less the source's name
}

// SourceView is one source's page.
type SourceView struct {
	SetupFrame
	NewSecret   string // only in the reply to the form that made it up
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

var apiAddress = provider.Field{Flag: "api-url", Label: "API address (optional)", Hint: "Only if the provider has told you to use another region’s."}

// input is the box for one of a provider's fields, with what was typed into it.
func (f SourceForm) input(field provider.Field) templates.Input {
	in := templates.Input{Name: field.Flag, Label: field.Label, Hint: field.Hint}
	in.Value = map[string]string{"api-account": f.Account, "api-user": f.User, apiAddress.Flag: f.URL}[field.Flag]
	if field.Secret {
		// This asks a browser not to fill in the admin's own password, which "off" would not prevent.
		in.Type, in.Autocomplete = "password", "new-password"
	} else if field == apiAddress {
		in.Type = "url"
	}
	return in
}

// secretToAdd is the box for one more secret.
func secretToAdd(p provider.Info) provider.Field {
	field := provider.Field{Flag: "secret", Secret: true, Label: p.Secret.Label + " to add"}
	if p.NewSecret != nil {
		field.Hint = p.Secret.Hint
	}
	return field
}

// InFormWords replaces the flags that an error names with the labels of a provider's boxes.
func InFormWords(p provider.Info, text string) string {
	for _, field := range slices.Concat(p.API, []provider.Field{apiAddress, p.Secret}) {
		if field.Flag != "" {
			text = strings.ReplaceAll(text, "--"+field.Flag, "“"+strings.TrimSuffix(field.Label, " (optional)")+"”")
		}
	}
	return text
}

// The pages about calls that were no patient's.
const (
	TestCallsPath = "/settings/test-calls"
	SimulatedPath = "/settings/simulated-calls"
)

// TestCallsView is the page on which an admin marks their own calls.
type TestCallsView struct {
	SetupFrame
	Newest, Marked []TestCallRow
}

// TestCallRow is one call there.
type TestCallRow struct{ ID, When, Site, Caller string }

// SimulatedView is the page that offers to remove simulated calls.
type SimulatedView struct {
	SetupFrame
	Sources []simulated.Found
}
