package removal

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Summary says what was applied again.
type Summary struct {
	Callers int
	// Removed are people and Revoked tokens. Narrowed are those of either that lost a role, a site, time or a former way to sign in.
	Removed, Revoked, Narrowed []string
	// Tightened has a sentence for each address, rule or setting that was put back, and Withheld for each that could not safely be.
	Tightened, Withheld []string
	// NoAdmin means that this left nobody who can sign in as an admin.
	NoAdmin bool
	// Locked counts the erasures that the present key does not open, and that were therefore not applied.
	Locked int
	// Unsaved is why the record could not be read or written, if so.
	Unsaved error

	// The record covered the time between these, and both are zero if there was none.
	since, comparedAt time.Time
}

// Any reports whether anything was applied.
func (s Summary) Any() bool {
	return s.Callers+len(s.Removed)+len(s.Revoked)+len(s.Narrowed)+len(s.Tightened) > 0
}

// Applied has a sentence for each thing that was done, or that was known and could not be.
func (s Summary) Applied() []string {
	var lines []string
	if s.Callers > 0 {
		lines = append(lines, fmt.Sprintf("Callers erased again: %d.", s.Callers))
	}
	list := func(what string, names []string) {
		if len(names) > 0 {
			lines = append(lines, what+": "+strings.Join(slices.Sorted(slices.Values(names)), ", ")+".")
		}
	}
	list("People removed again", s.Removed)
	list("Tokens revoked again", s.Revoked)
	list("A role, a site, a longer term or a former way to sign in was taken again from", s.Narrowed)
	lines = slices.Concat(lines, s.Tightened, s.Withheld)
	if s.NoAdmin {
		lines = append(lines, `That leaves no admin who can sign in; make one with "callvault user add" or "callvault user change". `+
			`Where single sign-on is required, "callvault sso recover" then lets them in.`)
	}
	if s.Locked > 0 {
		lines = append(lines, fmt.Sprintf("Erasures that could not be re-applied without the key that they were made with: %d. "+
			"Put it back in the data folder or CALLVAULT_KEY, and they are; or erase those callers again.", s.Locked))
	}
	if s.Unsaved != nil {
		lines = append(lines, fmt.Sprintf("Warning: could not %v.", s.Unsaved))
	}
	return lines
}

// Sentences is what to say after restoring a backup that was taken at a time.
func (s Summary) Sentences(takenAt time.Time) []string {
	const unknown = " could not be re-applied: callers erased, people removed, tokens revoked, roles, sites, addresses or passwords taken away, and stricter rules for signing in. " +
		"Another instance applies those that it knows of when it runs; otherwise repeat them."
	stamp := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	var reach string
	switch {
	case s.since.IsZero():
		reach = "This data folder has no record of erasures and removals, so any since the backup" + unknown
	case s.since.After(takenAt):
		reach = "This data folder began its record of erasures and removals after the backup, at " + stamp(s.since) + ", so any earlier ones that it missed" + unknown
	case s.comparedAt.Before(takenAt.Add(-time.Minute)):
		reach = "This data folder's record of erasures and removals ends at " + stamp(s.comparedAt) + ", so any since the backup" + unknown
	case s.Locked+len(s.Withheld) > 0:
		return s.Applied()
	default:
		reach = "Every erasure and removal of access holds, up to " + stamp(s.comparedAt) + ", when this data folder last saw its database."
	}
	return append(s.Applied(), reach)
}
