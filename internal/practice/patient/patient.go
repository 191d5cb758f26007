// Package patient keeps the practice's optional list of patients, and finds names
// by number and numbers by name. A family shares a number, so a name is only a hint of who rang.
package patient

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/call/phone"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

// noSite is the site of a patient whom the list gives none.
const noSite = 0

// Patient is someone listed under a number.
type Patient struct {
	Name string
	ID   string // in the practice's own system, if the list gave one
}

// Matches is who is listed under some numbers. The zero value has nobody.
type Matches struct {
	byNumber map[string][]practicedb.PatientsAtRow
}

// Lookup reads who is listed under the numbers, in one query. Anything that is not a whole number has nobody.
func Lookup(ctx context.Context, q postgres.Querier, numbers ...string) (Matches, error) {
	numbers = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(numbers))), func(n string) bool { return !phone.IsNumber(n) })
	if len(numbers) == 0 {
		return Matches{}, nil
	}
	rows, err := practicedb.New(q).PatientsAt(ctx, practicedb.PatientsAtParams{Numbers: numbers, Most: MaxSharing})
	if err != nil {
		return Matches{}, fmt.Errorf("look up patients: %w", err)
	}
	m := Matches{byNumber: map[string][]practicedb.PatientsAtRow{}}
	for _, row := range rows {
		m.byNumber[row.Number] = append(m.byNumber[row.Number], row)
	}
	return m, nil
}

// For returns the patients under a number whom a scope may see, in the list's order.
func (m Matches) For(number string, scope practice.Scope) (patients []Patient) {
	var last int32 // One who is listed at two sites has two rows.
	for _, row := range m.byNumber[number] {
		if row.Patient != last && (row.SiteID == noSite || scope.Allows(row.SiteID)) {
			patients, last = append(patients, Patient{Name: row.Name, ID: row.RecordID}), row.Patient
		}
	}
	return patients
}

// Names returns the patients' names. It is never nil.
func Names(patients []Patient) []string {
	names := make([]string, len(patients))
	for i, p := range patients {
		names[i] = p.Name
	}
	return names
}
