package callback

import (
	"context"

	"callvault/internal/practice/patient"
)

// addPatients gives each view's rows the names that its viewer may see, in one query for all.
func (r reader) addPatients(ctx context.Context, wants []Query, views []View) error {
	var numbers []string
	for _, view := range views {
		for _, row := range view.Rows {
			numbers = append(numbers, row.Number)
		}
	}
	listed, err := patient.Lookup(ctx, r.q, numbers...)
	for i, view := range views {
		for j, row := range view.Rows {
			view.Rows[j].Patients = listed.For(row.Number, wants[i].Scope)
		}
	}
	return err
}
