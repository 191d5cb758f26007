package templates

// SettingsTab is one page of the settings, named by its address.
type SettingsTab string

// The tabs. A manager gets only the first.
const (
	TabSites   SettingsTab = "/settings/sites"
	TabNumbers SettingsTab = "/settings/numbers"
	TabSources SettingsTab = "/settings/sources"
	TabPeople  SettingsTab = "/settings/people"
	TabTokens  SettingsTab = "/settings/tokens"
	TabAlerts  SettingsTab = "/settings/alerts"
	TabPrivacy SettingsTab = "/settings/privacy"
	TabAudit   SettingsTab = "/settings/audit"
)

var settingsTabs = []struct {
	tab   SettingsTab
	label string
}{
	{TabSites, "Sites"}, {TabNumbers, "Numbers"}, {TabSources, "Sources"}, {TabPeople, "People"}, {TabTokens, "Links and tokens"},
	{TabAlerts, "Alerts"}, {TabPrivacy, "Privacy"}, {TabAudit, "Audit log"},
}

// FormResult is what a form says after it was sent: that it worked, or why not.
type FormResult struct {
	Done, Error string
}

// Input is one labelled box of a form.
type Input struct {
	Label, Name, Value, Hint string
	Type                     string // "text" if empty
	Autocomplete             string // "off" if empty
	Required                 bool
}
