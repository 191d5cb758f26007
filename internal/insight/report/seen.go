package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// seenSampled is how many calls Seen looks at, shared among the sites.
const seenSampled = 300_000

// Seen is an agent or a queue that calls hold.
type Seen struct {
	Kind    practice.NameKind
	ID      string
	Name    string // or a stand-in
	Unnamed bool
	SiteIDs []int32
	Calls   int64
	LastAt  time.Time
}

// Within reports whether it is used only at sites in scope. Calls that have no site are no other site's.
func (s Seen) Within(scope practice.Scope) bool {
	return slices.ContainsFunc(s.SiteIDs, scope.Allows) &&
		!slices.ContainsFunc(s.SiteIDs, func(id int32) bool { return id != call.Unassigned && !scope.Allows(id) })
}

// Seen lists the agents and queues of every site's latest calls: the unnamed first, then by name.
func (r *Reader) Seen(ctx context.Context, directory *practice.Directory) ([]Seen, error) {
	var rows []insightdb.NamesSeenRow
	sites := directory.AllIDs()
	if err := r.RunHeavy(ctx, func() (err error) {
		rows, err = insightdb.New(r.q).NamesSeen(ctx, insightdb.NamesSeenParams{SiteIds: sites, PerSite: int32(seenSampled / len(sites))})
		return err
	}); err != nil {
		return nil, fmt.Errorf("list the phones and queues in calls: %w", err)
	}
	ids := map[practice.NameKind][]string{}
	for _, row := range rows {
		ids[practice.NameKind(row.Kind)] = append(ids[practice.NameKind(row.Kind)], row.ID)
	}
	names := map[practice.NameKind]practice.Names{}
	for kind := range ids {
		names[kind] = directory.Names(kind).Among(ids[kind])
	}

	var unnamed, named []Seen
	for _, row := range rows {
		s := Seen{Kind: practice.NameKind(row.Kind), ID: row.ID, SiteIDs: row.SiteIds, Calls: row.Calls, LastAt: row.LastAt}
		n := names[s.Kind]
		switch s.Name, s.Unnamed = n.Of(s.ID), n.Own(s.ID) == "" && n.Listed(s.ID) == ""; {
		case phone.IsAlias(s.ID):
		case s.Unnamed:
			unnamed = append(unnamed, s)
		default:
			named = append(named, s)
		}
	}
	byName := func(a, b Seen) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	slices.SortStableFunc(unnamed, byName)
	slices.SortStableFunc(named, byName)
	return append(unnamed, named...), nil
}
