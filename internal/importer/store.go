package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/privacy"
	"callvault/internal/provider/imported"
	"callvault/internal/secret"
	"callvault/internal/store"
	"callvault/internal/vault"
)

// batch is how many rows go into one statement.
const batch = 2000

// Importer stores files, and tells how far the workers have got with them.
type Importer struct {
	Pool   *pgxpool.Pool // with no statement timeout, since imports wait for each other
	Stored func()        // wakes the workers
	Now    func() time.Time
	// Keyring is for recognising the rows of erased callers.
	Keyring secret.Keyring
}

// Store puts a file's new calls in the vault, all of them or none. Workers make the records afterwards.
func (im *Importer) Store(ctx context.Context, f *File, name, by string) (Import, error) {
	done := Import{StartedAt: im.Now(), By: by, Name: vault.CleanText(name, 200), Summary: f.summary}
	err := store.InTx(ctx, im.Pool, func(q *store.Queries) error {
		if err := q.ImportLock(ctx); err != nil {
			return err
		}
		sourceID, err := q.ImportSource(ctx, store.ImportSourceParams{Name: imported.Name, Now: done.StartedAt})
		if err != nil {
			return err
		}
		s := storing{q: q, directory: f.directory, sourceID: sourceID, at: done.StartedAt, summary: &done.Summary}
		record := store.ImportAddParams{StartedAt: done.StartedAt, StartedBy: by, FileName: done.Name}
		if record.AfterEventID, err = q.EventNewestID(ctx); err != nil {
			return err
		}
		if s.erased, err = privacy.ReadKeys(ctx, q, im.Keyring); err != nil {
			return err
		}
		if s.covered, err = s.providerDays(ctx, f.rows); err != nil {
			return err
		}
		for rows := range slices.Chunk(f.rows, batch) {
			if err := s.hold(ctx, rows); err != nil {
				return err
			}
		}
		if record.LastEventID, err = q.EventNewestID(ctx); err != nil {
			return err
		}
		done.sortSites()
		if record.Summary, err = json.Marshal(done.Summary); err != nil {
			return err
		}
		done.ID, err = q.ImportAdd(ctx, record)
		return err
	})
	if err != nil {
		return Import{}, fmt.Errorf("store the calls; importing the file again is safe: %w", err)
	}
	im.Stored()
	done.Waiting = done.Added
	return done, nil
}

// storing is one file on its way into the vault.
type storing struct {
	q         *store.Queries
	directory *practice.Directory
	sourceID  int32
	at        time.Time
	covered   map[siteDay]bool
	erased    privacy.Keys
	summary   *Summary
}

type siteDay struct {
	siteID int32
	day    practice.Date
}

func (s *storing) dayOf(r row) siteDay {
	return siteDay{r.siteID, s.directory.Site(r.siteID).Day(r.StartedAt)}
}

func (r *row) isUnnamed() bool { return strings.HasPrefix(r.ProviderCallID, imported.Unnamed) }

// providerDays finds the days on which a row without an id may be a call that a provider has told us of.
func (s *storing) providerDays(ctx context.Context, rows []row) (map[siteDay]bool, error) {
	covered := map[siteDay]bool{}
	var days []siteDay
	ask := store.ImportProviderDaysParams{ImportSourceID: s.sourceID}
	for _, r := range rows {
		d := s.dayOf(r)
		if _, listed := covered[d]; listed || !r.isUnnamed() {
			continue
		}
		zone := s.directory.Site(d.siteID).Zone
		covered[d], days = false, append(days, d)
		ask.SiteIds, ask.Froms, ask.Tos = append(ask.SiteIds, d.siteID), append(ask.Froms, d.day.Start(zone)), append(ask.Tos, d.day.AddDays(1).Start(zone))
	}
	places, err := s.q.ImportProviderDays(ctx, ask)
	for _, n := range places {
		covered[days[n-1]] = true
	}
	return covered, err
}

func (s *storing) hold(ctx context.Context, rows []row) error {
	ids := make([][]uuid.UUID, len(rows))
	for i, r := range rows {
		if ids[i] = imported.IDs(r.ProviderCallID); r.claimedID != uuid.Nil && r.isUnnamed() {
			ids[i] = append(append(ids[i], r.claimedID), s.erased.CallIDs(r.claimedID)...)
		}
		ids[i] = append(ids[i], s.erased.CallIDs(call.ID(imported.Name, r.ProviderCallID))...)
	}
	found, err := s.q.ImportHeldCalls(ctx, slices.Concat(ids...))
	if err != nil {
		return err
	}
	held := make(map[uuid.UUID]bool, len(found))
	for _, id := range found {
		held[id] = true
	}

	var fresh []row
	var events []vault.Event
	for i, r := range rows {
		switch d := s.dayOf(r); {
		case slices.ContainsFunc(ids[i], func(id uuid.UUID) bool { return held[id] }):
			s.summary.Held++
		case r.isUnnamed() && s.covered[d]:
			s.summary.noteCovered(s.directory.Site(d.siteID), d.day)
		default:
			body, err := json.Marshal(r.Row)
			if err != nil {
				return err
			}
			fresh, events = append(fresh, r), append(events, vault.Event{
				Delivery: vault.Delivery{Method: "IMPORT", URL: string(s.summary.Format), Body: body},
				SourceID: s.sourceID, Key: r.ProviderCallID, Origin: vault.Import, ReceivedAt: s.at,
			})
		}
	}
	isNew, err := vault.Hold(ctx, s.q, events)
	if err != nil {
		return err
	}
	for i, r := range fresh {
		if isNew[i] {
			s.summary.noteAdded(s.directory.Site(r.siteID), s.dayOf(r).day, r.Outcome)
		} else {
			s.summary.Held++ // An earlier import has it, and the workers have yet to get there.
		}
	}
	return nil
}
