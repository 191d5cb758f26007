package importer

// This file keeps a merged site's file from counting again under the name of the site that took it over.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider/imported"
)

// renamedRow is the id that a row has, and the one that it would have under a merged site's name.
type renamedRow struct{ own, old uuid.UUID }

// checkMergedNames refuses a file whose rows are held under a merged site's name. It does not
// pass over such rows one by one, since two sites' logs that give only minutes share some by chance.
func (f *File) checkMergedNames(ctx context.Context, q postgres.Querier) error {
	for _, old := range f.directory.MergedSites() {
		rows, err := f.underNameOf(old)
		if err != nil {
			return err
		}
		repeated, err := countRenamed(ctx, q, rows)
		if err != nil {
			return fmt.Errorf("compare the file with a merged site's calls: %w", err)
		}
		if repeated > 0 {
			return refusal.Invalid("%d of the rows were imported under %s before it was merged, so they would be counted twice: "+
				"name the site %s in the file, or with --site, and its calls still go to %s",
				repeated, old.Name, old.Slug, f.directory.Site(f.directory.Successor(old.ID)).Name)
		}
	}
	return nil
}

// underNameOf lists, by start, the rows from before a site's merge whose ids would be others if they named it.
func (f *File) underNameOf(old practice.Site) (rows []renamedRow, _ error) {
	into := f.directory.Successor(old.ID)
	for _, n := range f.notes {
		if !n.unnamed || n.siteID != into || !n.start().Before(old.Merge.At) {
			continue
		}
		r, err := f.rows.at(n.place)
		if err != nil {
			return nil, err
		}
		own := r.id()
		count, byContent := strings.CutPrefix(r.ProviderCallID, imported.Unnamed+r.content())
		r.Site = old.Slug
		if id := call.ID(r.Provider, imported.Unnamed+r.content()+count); byContent && id != own {
			rows = append(rows, renamedRow{own, id})
		}
	}
	return rows, nil
}

// countRenamed is how many new rows are held under their old ids. It is zero if chance could explain them.
func countRenamed(ctx context.Context, q postgres.Querier, rows []renamedRow) (int, error) {
	const batch, least = 5000, 3
	var fresh, first, last, found int
	for part := range slices.Chunk(rows, batch) {
		var ids []uuid.UUID
		for _, r := range part {
			ids = append(ids, r.own, r.old)
		}
		ids, err := ingestdb.New(q).ImportHeldCalls(ctx, ids)
		if err != nil {
			return 0, err
		}
		held := make(map[uuid.UUID]bool, len(ids))
		for _, id := range ids {
			held[id] = true
		}
		for _, r := range part {
			if held[r.own] {
				continue
			}
			if fresh++; held[r.old] {
				if found++; found == 1 {
					first = fresh
				}
				last = fresh
			}
		}
	}
	// The file may run on beyond the earlier one, but where they meet nearly every row is in both.
	if found < min(least, fresh) || 10*found < 9*(last-first+1) {
		return 0, nil
	}
	return found, nil
}
