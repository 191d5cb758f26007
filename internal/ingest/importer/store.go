package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/call/phone"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/providers"
	"callvault/internal/vault"
)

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
	if err := f.checkShift(ctx, im.Pool); err != nil {
		return Import{}, err
	}
	if err := f.checkMergedNames(ctx, im.Pool); err != nil {
		return Import{}, err
	}
	done := Import{StartedAt: im.Now(), By: by, Name: vault.CleanText(name, 200), Summary: f.summary}
	var err error
	if len(f.notes) > 0 {
		// Outside the transaction, which would otherwise keep the workers waiting.
		err = ingestdb.New(im.Pool).OverlapWatch(ctx, f.notes[len(f.notes)-1].start().Add(time.Millisecond))
	}
	if err == nil {
		err = pgx.BeginFunc(ctx, im.Pool, func(tx pgx.Tx) error { return im.store(ctx, tx, f, &done) })
	}
	if refusal.Is(err, refusal.KindInvalid) {
		return Import{}, err
	}
	if err != nil {
		return Import{}, fmt.Errorf("store the calls; importing the file again is safe: %w", err)
	}
	im.Stored()
	done.Waiting = done.Added
	return done, nil
}

func (im *Importer) store(ctx context.Context, q postgres.Querier, f *File, done *Import) (err error) {
	if err := ingestdb.New(q).ImportLock(ctx); err != nil {
		return err
	}
	s := fileStore{q: q, directory: f.directory, at: done.StartedAt, summary: &done.Summary, otherNames: map[int64]string{}}
	if s.sourceID, err = ingestdb.New(q).ImportSource(ctx, ingestdb.ImportSourceParams{Name: imported.Name, Now: done.StartedAt}); err != nil {
		return err
	}
	if s.afterEventID, err = vault.NewestID(ctx, q); err != nil {
		return err
	}
	if s.erased, err = privacy.ReadKeys(ctx, q, im.Keyring); err != nil {
		return err
	}
	if s.spaces, err = callstore.SourceSpaces(ctx, q); err != nil {
		return err
	}
	if err := s.holdAll(ctx, f); err != nil {
		return err
	}
	if err := s.countNew(ctx, f); err != nil {
		return err
	}
	done.sortSites()

	record := ingestdb.ImportAddParams{StartedAt: done.StartedAt, StartedBy: done.By, FileName: done.Name, AfterEventID: s.afterEventID}
	if record.LastEventID, err = vault.NewestID(ctx, q); err != nil {
		return err
	}
	if record.Summary, err = json.Marshal(done.Summary); err != nil {
		return err
	}
	if done.ID, err = ingestdb.New(q).ImportAdd(ctx, record); err != nil {
		return err
	}
	if len(s.fileSpaces) > 0 {
		if err := ingestdb.New(q).ImportSpacesSet(ctx, ingestdb.ImportSpacesSetParams{ID: done.ID, IDSpaces: s.fileSpaces}); err != nil {
			return err
		}
	}
	if f.plan != nil {
		if err := f.plan.Remember(ctx, q, done.ID, done.By, done.StartedAt); err != nil {
			return err
		}
	}
	return ingestdb.New(q).ImportSharesAdd(ctx, ingestdb.ImportSharesAddParams{ImportID: done.ID, EventIds: s.shared})
}

// fileStore is one file on its way into the vault.
type fileStore struct {
	q            postgres.Querier
	directory    *practice.Directory
	sourceID     int32
	afterEventID int64
	at           time.Time
	erased       privacy.Keys
	summary      *Summary
	// spaces are the id spaces of single sources, and fileSpaces those of them that the file has calls in.
	spaces, fileSpaces []string

	held       map[uuid.UUID]*heldCall // of the present batch
	shared     []int64                 // earlier imports' events that this file has too
	newPlaces  []int64                 // in order, of the rows that were stored and are not yet counted
	otherNames map[int64]string        // by place, of the rows whose own id was another call's
}

func (s *fileStore) eventOf(r *row) vault.Event {
	return vault.Event{
		Delivery: vault.Delivery{Method: "IMPORT", URL: string(s.summary.Format), Body: r.encode()},
		SourceID: s.sourceID, Key: r.Key(), Origin: vault.Import, ReceivedAt: s.at,
	}
}

// share sees to it that a call which an earlier file brought outlasts that file's undoing. If this
// file tells it differently, as a corrected one does, it returns the event that will then stand.
func (s *fileStore) share(r *row, held *heldCall) []vault.Event {
	if len(held.rows) == 0 {
		return nil // Only a provider has told of it.
	}
	site := s.directory.Site(r.siteID)
	s.summary.noteBrought(site, site.Day(r.StartedAt))
	owner, underOwnID := providers.OwnerOf(r.ProviderCallID, held.ID, s.spaces...)
	r.rename(owner, r.ProviderCallID)
	s.noteSpace(r)
	e := s.eventOf(r)
	if i := slices.IndexFunc(held.rows, func(h heldRow) bool { return bytes.Equal(h.body, e.Body) }); i >= 0 {
		s.shared = append(s.shared, held.rows[i].eventID)
		return nil
	}
	// An erased caller's number is not stored again.
	if !underOwnID || phone.IsAlias(held.From) || phone.IsAlias(held.To) {
		for _, h := range held.rows {
			s.shared = append(s.shared, h.eventID)
		}
		return nil
	}
	e.Key = imported.LaterKey(r.Key(), s.afterEventID)
	for _, h := range held.rows {
		// The row that was received first stands, whatever the clock has done since.
		if after := h.receivedAt.Add(time.Microsecond); e.ReceivedAt.Before(after) {
			e.ReceivedAt = after
		}
	}
	return []vault.Event{e}
}
