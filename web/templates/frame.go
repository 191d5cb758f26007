// Package templates draws every page and fragment. It takes plain view data
// and reads no database, session or clock.
//
// The content security policy forbids inline script and style, so templates
// use only classes and SVG attributes.
package templates

import (
	"strconv"
	"time"
)

// Section is a part of the site that has a link in the navigation.
type Section string

// The sections, in the order of their links.
const (
	SectionBoard     Section = "board"
	SectionCallbacks Section = "callbacks"
	SectionCalls     Section = "calls"
	SectionReports   Section = "reports"
	SectionImport    Section = "import"
	SectionStatus    Section = "status"
	SectionVault     Section = "vault"
	SectionSettings  Section = "settings"
)

// Frame is what surrounds every page.
type Frame struct {
	Title       string
	Email       string // who is signed in; without it there is no navigation
	SignedIn    string // what they are called
	Section     Section
	ShowCalls   bool
	ShowReports bool
	ShowStatus  bool
	Banner      BannerView
	Idle        Idle
}

// Titled is the same frame with another title.
func (f Frame) Titled(title string) Frame {
	f.Title = title
	return f
}

// FullTitle is a title as the browser's tab shows it.
func FullTitle(title string) string { return title + " · Callvault" }

// BannerID is the id of the Banner on every page.
const BannerID = "trust-banner"

// BannerView says why figures may be wrong. With no lines the banner is hidden.
type BannerView struct {
	Lines []string
}

// ProblemView is a request that could not be served.
type ProblemView struct {
	Frame
	Status int
	Title  string
	Detail string
}

// Idle is what a signed-in page needs to know when to go. It is zero on any other page.
type Idle struct {
	Limit  time.Duration // zero if the page never locks
	Left   time.Duration
	Access string // the role and sites that the page was drawn for
	Proof  string // lets a page that stayed in use through an outage say so
}

// refresh has a browser without scripts ask for the page again just after it has locked.
func (i Idle) refresh() string { return strconv.Itoa(int(i.Left/time.Second) + 2) }

// SettingsTab is one page of the settings, named by its address.
type SettingsTab string

// The tabs.
const (
	TabSites    SettingsTab = "/settings/sites"
	TabNumbers  SettingsTab = "/settings/numbers"
	TabNames    SettingsTab = "/settings/names"
	TabSources  SettingsTab = "/settings/sources"
	TabPeople   SettingsTab = "/settings/people"
	TabSSO      SettingsTab = "/settings/sso"
	TabTokens   SettingsTab = "/settings/tokens"
	TabAlerts   SettingsTab = "/settings/alerts"
	TabPrivacy  SettingsTab = "/settings/privacy"
	TabBackups  SettingsTab = "/settings/backups"
	TabPatients SettingsTab = "/settings/patients"
	TabAccess   SettingsTab = "/settings/access"
	TabAudit    SettingsTab = "/settings/audit"
)

var settingsTabs = []struct {
	tab   SettingsTab
	label string
}{
	{TabSites, "Sites"}, {TabNumbers, "Numbers"}, {TabNames, "Names"}, {TabSources, "Sources"}, {TabPeople, "People"}, {TabSSO, "Single sign-on"}, {TabTokens, "Links and tokens"},
	{TabAlerts, "Alerts"}, {TabPatients, "Patients"}, {TabPrivacy, "Privacy"}, {TabBackups, "Backups"}, {TabAccess, "Access review"}, {TabAudit, "Audit log"},
}

// managerTabs are those that are not for admins alone.
var managerTabs = []SettingsTab{TabSites, TabPeople, TabNames}

// EventPath is the address of an event's page.
func EventPath(id int64) string { return "/vault/" + strconv.FormatInt(id, 10) }

// SourcePath is a source's own page.
func SourcePath(name string) string { return string(TabSources) + "/" + name }
