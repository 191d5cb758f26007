package settings

import (
	"callvault/internal/practice/patient"
	"callvault/web/templates"
)

// PatientsView is the page that takes the patient list. It names no patient.
type PatientsView struct {
	Frame    templates.Frame
	Result   templates.FormResult
	List     patient.List
	Uploaded string // when, and by whom
	Region   string // as it was typed, after a refusal
}

func (v PatientsView) figures() []templates.Figure {
	return []templates.Figure{
		{Label: "Patients", Value: templates.Count(v.List.Patients)},
		{Label: "Phone numbers", Value: templates.Count(v.List.Numbers)},
	}
}
