// Package ignored draws the most frequent callers, and the marks on those that are not patients.
package ignored

import (
	"callvault/internal/practice/patient"
	"callvault/web/templates"
)

// FrequentView is the callers who rang most.
type FrequentView struct {
	Frame       templates.Frame
	Days, Sites templates.Choice
	Rows        []Caller
	Total       int64 // of callers, shown or not
}

// Caller is one number's calls in the period.
type Caller struct {
	Number, URL     string
	Patients        []patient.Patient
	Calls, Answered int64
	Latest, Site    string
	MarkURL         string // empty if it cannot be marked
}

// MarkView is the form that marks a number.
type MarkView struct {
	Frame  templates.Frame
	Result templates.FormResult
	Action string

	// The caller, if the form was opened from one. Otherwise it asks for the number.
	Number, CallerURL string
	Calls, Answered   int64
	Patients          []patient.Patient

	Typed, Reason string
	ReasonMax     int
	Sites         []templates.SiteTick
	OfferAll, All bool
}

// ListView is the marks at the viewer's sites.
type ListView struct {
	Frame  templates.Frame
	Result templates.FormResult
	Rows   []Marked
}

// Marked is a number that was marked for some sites in one go.
type Marked struct {
	Number, URL      string
	Sites            []string
	Reason, By, When string
	IDs              []int32 // none if the viewer may not undo it
}
