// Package ignore keeps the numbers that people have marked as not a patient. Their inbound calls stay as they
// are stored, and the queries for figures and call-backs leave them out. Nothing here marks a number by itself.
package ignore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

// Mark says that a number is not a patient's.
type Mark struct {
	ID     int32
	Number string // as calls hold it, so an alias after an erasure
	SiteID int32  // or practice.EverySite
	Reason string // empty after an erasure
	By     string
	At     time.Time
}

func markOf(row practicedb.IgnoredNumber) Mark {
	siteID := cmp.Or(row.SiteID, new(practice.EverySite))
	return Mark{ID: row.ID, Number: row.Number, SiteID: *siteID, Reason: row.Reason, By: row.MarkedBy, At: row.MarkedAt}
}

func marksOf(rows []practicedb.IgnoredNumber, err error) (Marks, error) {
	if err != nil {
		return nil, fmt.Errorf("read the numbers that are left out: %w", err)
	}
	marks := make(Marks, len(rows))
	for i, row := range rows {
		marks[i] = markOf(row)
	}
	return marks, nil
}

// Everywhere reports whether the mark holds at every site, those added later too.
func (m Mark) Everywhere() bool { return m.SiteID == practice.EverySite }

// Where names the mark's site.
func (m Mark) Where(directory *practice.Directory) string {
	if m.Everywhere() {
		return "All sites"
	}
	return directory.Site(m.SiteID).Name
}

// Within reports whether the mark holds nowhere outside a scope, which may then make or undo it.
func (m Mark) Within(scope practice.Scope) bool {
	return scope.All || !m.Everywhere() && scope.Allows(m.SiteID)
}

// Marks is some marks, of any numbers.
type Marks []Mark

// Of returns the marks on some numbers at any site, oldest first.
func Of(ctx context.Context, q postgres.Querier, numbers ...string) (Marks, error) {
	return marksOf(practicedb.New(q).IgnoredOf(ctx, numbers))
}

// On finds the mark that leaves a call out.
func (marks Marks) On(c call.Call) (Mark, bool) {
	for _, m := range marks {
		if c.Direction == call.Inbound && m.Number == c.From && (m.Everywhere() || m.SiteID == c.SiteID) {
			return m, true
		}
	}
	return Mark{}, false
}

// Touching keeps the marks that hold at some site in scope.
func (marks Marks) Touching(scope practice.Scope) Marks {
	return slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return !m.Everywhere() && !scope.Allows(m.SiteID) })
}

// AnyAt reports whether any number is marked at any of the sites.
func AnyAt(ctx context.Context, q postgres.Querier, sites []practice.Site) (bool, error) {
	found, err := practicedb.New(q).IgnoredAt(ctx, practice.IDs(sites))
	if err != nil {
		return false, fmt.Errorf("look for numbers that are left out: %w", err)
	}
	return found, nil
}

// Listed is the marks that someone made on a number in one go.
type Listed struct {
	Marks    Marks
	LastCall uuid.UUID // the number's latest in scope, or uuid.Nil
}

// List returns what is marked in a scope, newest first. Someone with only some sites
// learns of a mark for every site only if that number has had a call at one of theirs.
func List(ctx context.Context, q postgres.Querier, directory *practice.Directory, scope practice.Scope) (list []Listed, err error) {
	rows, err := practicedb.New(q).IgnoredList(ctx, practice.IDs(directory.InScope(scope)))
	if err != nil {
		return nil, fmt.Errorf("list the numbers that are left out: %w", err)
	}
	var before Mark
	for _, row := range rows {
		m := markOf(row.IgnoredNumber)
		if !m.Within(scope) && row.LastCall == uuid.Nil {
			continue
		}
		if m.Number != before.Number || !m.At.Equal(before.At) || m.By != before.By || m.Reason != before.Reason {
			list = append(list, Listed{LastCall: row.LastCall})
		}
		last := &list[len(list)-1]
		last.Marks, before = append(last.Marks, m), m
	}
	return list, nil
}
