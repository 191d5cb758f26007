package apptest

import (
	"strings"

	"callvault/internal/practice/patient"
)

// ListPatients replaces the patient list with rows of name, phone and site.
func (a *App) ListPatients(rows ...string) {
	a.t.Helper()
	file := strings.NewReader("name,phone,site\n" + strings.Join(rows, "\n"))
	_, err := a.Patients().Replace(a.t.Context(), patient.Upload{File: file, By: "a test"})
	a.must(err)
}
