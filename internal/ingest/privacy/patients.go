package privacy

import (
	"context"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice/patient"
)

// ErasedNumbers lets an upload of patients leave out those who were erased. The practice's
// own system may well still have them, and its next export must not undo the erasure.
func (e *Eraser) ErasedNumbers(ctx context.Context, q postgres.Querier) (patient.Erased, error) {
	r, err := readErasureIndex(ctx, q, e.Sources.Keyring)
	m := r.matcher()
	return patient.Erased{Has: m.isErased, Incomplete: r.locked > 0}, err
}

func (m matcher) isErased(number string) bool { return m.erasuresOf(number) != nil }

func (s *search) erasePatients(ctx context.Context) error {
	removed, err := patient.Erase(ctx, s.Pool, s.ending, s.scrubber.isErased)
	for number, patients := range removed {
		for _, erasure := range s.scrubber.erasuresOf(number) {
			s.patients[erasure.Alias] += patients
		}
	}
	return err
}
