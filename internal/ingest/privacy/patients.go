package privacy

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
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

const erasedName = "[erased]"

func (s *search) erasePatients(ctx context.Context) error {
	return patient.Erase(ctx, s.Pool, s.ending, s.scrubber.isErased, func(tx pgx.Tx, byNumber map[string][]string) error {
		texts, err := ingestdb.New(tx).WrittenTexts(ctx)
		if err != nil {
			return err
		}
		for number, names := range byNumber {
			for _, erasure := range s.scrubber.erasuresOf(number) {
				s.patients[erasure.Alias] += int32(len(names))
				for _, name := range names {
					if err := s.eraseName(ctx, tx, texts, name, erasure.Alias); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
}

// eraseName takes a name out of what staff wrote, except about a number under which a namesake is still listed.
func (s *search) eraseName(ctx context.Context, tx pgx.Tx, texts []ingestdb.WrittenTextsRow, name, alias string) error {
	whole := patient.NewWholeName(name)
	isNamesake := func(p patient.Patient) bool { return whole.Replace(p.Name, "") == "" }
	for i, t := range texts {
		without := whole.Replace(t.Text, erasedName)
		if without == t.Text {
			continue
		}
		listed, err := patient.Lookup(ctx, tx, t.Number)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(listed.For(t.Number, practice.Scope{All: true}), isNamesake) {
			continue
		}
		if err := ingestdb.New(tx).WrittenTextRewrite(ctx, ingestdb.WrittenTextRewriteParams{Place: t.Place, ID: t.ID, Text: without}); err != nil {
			return err
		}
		// A note is counted once, and one with an erased number is counted when that goes.
		if both := t.Number + ", " + t.Text; !strings.Contains(t.Text, erasedName) && s.erasedAfter(time.Time{}, new(string)).Prose(both) == both {
			s.notes[alias]++
		}
		texts[i].Text = without
	}
	return nil
}
