// Package templates draws every page and fragment. It takes plain view data
// and reads no database, session or clock.
//
// The content security policy forbids inline script and style, so templates
// use only classes and SVG attributes.
package templates

import "slices"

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
	Section     Section
	ShowCalls   bool
	ShowReports bool
	ShowStatus  bool
	Banner      BannerView
	Idle        Idle
}

func (f Frame) Titled(title string) Frame {
	f.Title = title
	return f
}

func FullTitle(title string) string { return title + " · Callvault" }

// BannerID is the id of the Banner on every page.
const BannerID = "trust-banner"

// BannerView says why figures may be wrong. With no lines the banner is hidden.
type BannerView struct {
	Lines []string
}

// Equal reports whether both draw the same.
func (v BannerView) Equal(o BannerView) bool { return slices.Equal(v.Lines, o.Lines) }

// ProblemView is a request that could not be served.
type ProblemView struct {
	Frame
	Status int
	Title  string
	Detail string
}
