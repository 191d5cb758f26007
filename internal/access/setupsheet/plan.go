package setupsheet

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
)

// Plan is what a file changes, and what is wrong with it.
type Plan struct {
	Changed, Faulty []Line
	Unchanged       int
	Notes           []string
	// Links are for the new people. There are none unless the plan was applied.
	Links []auth.Link
}

// Line is what comes of one row.
type Line struct {
	Where, Subject  string
	New, Person     bool
	Changes, Faults []string
}

func (l *Line) change(format string, args ...any) {
	l.Changes = append(l.Changes, fmt.Sprintf(format, args...))
}

func (l *Line) fault(format string, args ...any) {
	l.Faults = append(l.Faults, fmt.Sprintf(format, args...))
}

// refuse lists a refusal among the row's faults, and returns any other error.
func (l *Line) refuse(err error) error {
	if refused, ok := refusal.As(err); ok {
		l.fault("%s", refused.Words())
		return nil
	}
	return err
}

// set notes a setting that is new or different.
func (l *Line) set(what, was, now string) {
	if l.New {
		l.change("%s: %s", what, now)
	} else if was != now {
		l.change("%s: %s (was %s)", what, now, was)
	}
}

// Action is the line's action in the audit log, which is the one that its page has.
func (l Line) Action() string {
	noun, verb := "site", "change"
	if l.Person {
		noun = "user"
	}
	if l.New {
		verb = "add"
	}
	return noun + "." + verb
}

func (p *Plan) add(l Line) {
	switch {
	case len(l.Faults) > 0:
		p.Faulty = append(p.Faulty, l)
	case len(l.Changes) > 0:
		p.Changed = append(p.Changed, l)
	default:
		p.Unchanged++
	}
}

// Digest is the same for plans that make the same changes.
func (p Plan) Digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", p.Changed)))
}

// Summary counts the rows, as in "2 new sites, 1 changed person, 4 unchanged rows".
func (p Plan) Summary() string {
	counts := map[string]int{"unchanged": p.Unchanged, "faulty": len(p.Faulty)}
	for _, l := range p.Changed {
		counts[l.Action()]++
	}
	var parts []string
	for _, kind := range []struct{ key, one, many string }{
		{"site.add", "new site", "new sites"}, {"site.change", "changed site", "changed sites"},
		{"user.add", "new person", "new people"}, {"user.change", "changed person", "changed people"},
		{"unchanged", "unchanged row", "unchanged rows"}, {"faulty", "row with faults", "rows with faults"},
	} {
		if n := counts[kind.key]; n == 1 {
			parts = append(parts, "1 "+kind.one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.many))
		}
	}
	return strings.Join(parts, ", ")
}

// Details is the row's faults if it has any, and otherwise its changes.
func (l Line) Details() []string {
	if len(l.Faults) > 0 {
		return l.Faults
	}
	return l.Changes
}
