// Package damage finds damaged pages in the database's files before a backup or
// an erasure needs them, and repairs the database by giving up only those pages.
package damage

import (
	"fmt"
	"strings"

	"callvault/internal/platform/postgres"
)

// Cure is what to do about any damage.
const Cure = `run "callvault repair", which rebuilds what it can and asks before it gives anything up, and have the disk checked`

// WithCure adds the cure to an error that damage caused, and returns any other as it is.
func WithCure(err error) error {
	if !postgres.IsDamage(err) {
		return err
	}
	return fmt.Errorf("the database is damaged on disk; %s: %w", Cure, err)
}

// isUnreadable is wider than postgres.IsDamage: without checksums, a damaged row can cause any internal error.
func isUnreadable(err error) bool { return strings.HasPrefix(postgres.ErrorCode(err), "XX") }

// Place is the damage in one table or one index.
type Place struct {
	Table   string
	Index   string // empty if it is the table's rows, or their long values, that are damaged
	Pages   int    // 0 if they could not be counted
	Catalog bool   // the table is PostgreSQL's own
}

func (p Place) String() string {
	name := "the table " + p.Table
	if p.Index != "" {
		name = "the index " + p.Index
	}
	if p.Pages == 0 {
		return name
	}
	return count(int64(p.Pages), "page") + " of " + name
}

// Describe lists places in words, and is empty if there are none.
func Describe(places []Place) string {
	const most = 6
	var words []string
	for _, p := range places[:min(len(places), most)] {
		words = append(words, p.String())
	}
	if len(places) > most {
		words = append(words, fmt.Sprintf("and %d more", len(places)-most))
	}
	return strings.Join(words, ", ")
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Bisect calls try on the numbers from first to last, step at a time, and halves
// each range that is unreadable. It returns the single numbers that are.
func Bisect(first, last, step int64, try func(first, last int64) error) (bad []int64, err error) {
	for from := first; from <= last; from += step {
		to := min(from+step-1, last)
		switch err := try(from, to); {
		case err == nil:
		case !isUnreadable(err):
			return nil, err
		case from == to:
			bad = append(bad, from)
		default:
			within, err := Bisect(from, to, (to-from+2)/2, try)
			if err != nil {
				return nil, err
			}
			bad = append(bad, within...)
		}
	}
	return bad, nil
}
