package report

import (
	"context"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
)

// PatientsOf is AddPatients for one call.
func (r *Reader) PatientsOf(ctx context.Context, scope practice.Scope, c call.Call) ([]patient.Patient, error) {
	one := []Record{{Call: c}}
	err := r.AddPatients(ctx, scope, one)
	return one[0].Patients, err
}

// AddPatients gives each call the patients in scope who are listed under the number outside the practice.
func (r *Reader) AddPatients(ctx context.Context, scope practice.Scope, calls []Record) error {
	numbers := make([]string, len(calls))
	for i, c := range calls {
		switch c.Direction {
		case call.Inbound:
			numbers[i] = c.From
		case call.Outbound:
			numbers[i] = c.To
		}
	}
	listed, err := patient.Lookup(ctx, r.q, numbers...)
	for i, number := range numbers {
		calls[i].Patients = listed.For(number, scope)
	}
	return err
}
