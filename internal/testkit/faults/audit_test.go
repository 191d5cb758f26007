//go:build linux

package faults

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/vault"
)

// audit compares the database with the ledger, while the sender is stopped. Each
// check reads only what is new since the last, so a new audit reads everything.
type audit struct {
	*rig
	lastID   int64
	held     map[digest]int64      // each body's event
	eventsOf map[uuid.UUID][]int64 // by call
	calls    map[uuid.UUID]bool    // those that the rebuild gave a record
}

func newAudit(r *rig) *audit {
	return &audit{rig: r, held: map[digest]int64{}, eventsOf: map[uuid.UUID][]int64{}, calls: map[uuid.UUID]bool{}}
}

func (a *audit) check(acknowledged []digest) {
	a.t.Helper()
	touched := a.readNewEvents()
	a.checkHeld(acknowledged)
	a.checkDead()
	for ids := range slices.Chunk(touched, 2000) {
		a.checkCalls(ids)
	}
	// The totals notice the loss of anything that an earlier check saw.
	var events, calls int
	must(a.t, a.db.primary.pool.QueryRow(a.t.Context(), "SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM calls)").Scan(&events, &calls))
	if sent := a.sender.ledger.size(); events != sent || calls != len(a.calls) {
		a.t.Fatalf("the database has %d events and %d calls, want %d and %d", events, calls, sent, len(a.calls))
	}
}

func (a *audit) eachEvent(where string, args pgx.NamedArgs, visit func(vault.Event)) {
	rows, _ := a.db.primary.pool.Query(a.t.Context(), "SELECT id, source_id, (SELECT name FROM sources s WHERE s.id = source_id), origin, received_at, head, body FROM events WHERE "+where, args)
	defer rows.Close()
	for rows.Next() {
		e := vault.Event{Delivery: vault.Delivery{Header: http.Header{}}}
		var head []byte
		must(a.t, rows.Scan(&e.ID, &e.SourceID, &e.SourceName, &e.Origin, &e.ReceivedAt, &head, &e.Body))
		lines := strings.Split(string(head), "\n")
		e.Method, e.URL, _ = strings.Cut(lines[0], " ")
		for _, line := range lines[1:] {
			name, value, _ := strings.Cut(line, ": ")
			e.Header.Add(name, value)
		}
		visit(e)
	}
	must(a.t, rows.Err())
}

// readNewEvents checks that the vault holds only what was sent, once, and returns the calls that it tells of.
func (a *audit) readNewEvents() []uuid.UUID {
	touched := map[uuid.UUID]bool{}
	a.eachEvent("id > @after", pgx.NamedArgs{"after": a.lastID}, func(e vault.Event) {
		d := digest(sha256.Sum256(e.Body))
		sent := a.sender.ledger.entries[d]
		switch {
		case sent == nil:
			a.t.Fatalf("ALTERED: event %d is no body that was sent: %q", e.ID, e.Body)
		case e.SourceName != sourceOf(e.Body):
			a.t.Fatalf("MISPLACED: event %d was sent to %s, and is held under %s", e.ID, sourceOf(e.Body), e.SourceName)
		case a.held[d] != 0:
			a.t.Fatalf("DOUBLED: events %d and %d are one body", a.held[d], e.ID)
		// A request that the sender gave up on may be received at any time after.
		case e.ReceivedAt.Before(sent.sentAt.Add(-time.Millisecond)), sent.requests == sent.acknowledged && e.ReceivedAt.After(sent.answeredAt):
			a.t.Fatalf("REDATED: event %d was sent at %v and acknowledged at %v, but is held as received at %v", e.ID, sent.sentAt, sent.answeredAt, e.ReceivedAt)
		}
		if _, err := (twilio.Provider{}).Admit(e.Delivery, []string{authToken}, e.ReceivedAt); err != nil {
			a.t.Fatalf("ALTERED: event %d no longer verifies: %v", e.ID, err)
		}
		a.held[d], a.lastID = e.ID, max(a.lastID, e.ID)
		for id := range a.factsOf(e) {
			a.eventsOf[id], touched[id] = append(a.eventsOf[id], e.ID), true
		}
	})
	return slices.Collect(maps.Keys(touched))
}

// checkHeld also counts deliveries, or the loss of a repeat would go unseen.
func (a *audit) checkHeld(acknowledged []digest) {
	var ids []int64
	var counts []int32
	for _, d := range acknowledged {
		if id := a.held[d]; id != 0 {
			ids, counts = append(ids, id), append(counts, a.sender.ledger.entries[d].apart)
		}
	}
	if lost := len(acknowledged) - len(ids); lost > 0 {
		a.t.Fatalf("LOST: %d of %d acknowledged webhooks are not in the vault", lost, len(acknowledged))
	}
	if a.countsLost {
		a.forgiveCounts()
		return
	}
	var short int
	must(a.t, a.db.primary.pool.QueryRow(a.t.Context(), `
		SELECT count(*) FROM unnest($1::bigint[], $2::int[]) AS sent (id, acknowledged)
		WHERE coalesce((SELECT deliveries FROM events e WHERE e.id = sent.id), 0) < acknowledged`, ids, counts).Scan(&short))
	if short > 0 {
		a.t.Fatalf("LOST: %d events count fewer deliveries than were acknowledged", short)
	}
}

// forgiveCounts is for two backups restored in turn into a new database. Repeats that each knew
// of cannot be told from one that both did, so the count starts again from what is stored.
func (a *audit) forgiveCounts() {
	rows, _ := a.db.primary.pool.Query(a.t.Context(), "SELECT sha256(body), deliveries FROM events")
	var sum []byte
	var deliveries int32
	_, err := pgx.ForEachRow(rows, []any{&sum, &deliveries}, func() error {
		sent := a.sender.ledger.entries[digest(sum)]
		sent.apart = min(sent.apart, deliveries)
		return nil
	})
	must(a.t, err)
}

// checkDead is stricter than the promise: no fault here may park an innocent event.
func (a *audit) checkDead() {
	var trapped int
	var innocent []string
	must(a.t, a.db.primary.pool.QueryRow(a.t.Context(), `
		SELECT count(*) FILTER (WHERE trapped), array_agg(last_error) FILTER (WHERE NOT trapped)
		FROM (SELECT p.last_error, position($1::bytea IN e.body) > 0 AS trapped FROM pending p JOIN events e ON e.id = p.event_id WHERE p.lane = 2) dead`,
		[]byte(panicTrap)).Scan(&trapped, &innocent))
	if trapped != a.panics || len(innocent) > 0 {
		a.t.Fatalf("want the %d events that panic dead and no others, got %d of them and %q", a.panics, trapped, innocent)
	}
	asked, _ := a.either()
	a.await("the status to show the dead events", func() bool {
		status, ok := asked.status(a.token)
		return ok && status.Dead == a.panics
	})
}

func (a *audit) factsOf(e vault.Event) map[uuid.UUID][]call.Fact {
	if bytes.HasSuffix(e.Body, []byte(panicTrap)) {
		return nil
	}
	reading, err := provider.Read(twilio.Provider{}, e)
	must(a.t, err)
	return reading.Facts
}

// checkCalls parses the stored bytes again, and makes no use of the stored facts.
func (a *audit) checkCalls(ids []uuid.UUID) {
	var events []int64
	for _, id := range ids {
		events = append(events, a.eventsOf[id]...)
	}
	facts := map[uuid.UUID][]call.Fact{}
	a.eachEvent("id = ANY (@ids)", pgx.NamedArgs{"ids": events}, func(e vault.Event) {
		for id, more := range a.factsOf(e) {
			facts[id] = append(facts[id], more...)
		}
	})
	stored := a.storedCalls(ids)
	for _, id := range ids {
		rebuilt, isCall := call.Fold(facts[id], a.mapping)
		if delete(a.calls, id); isCall {
			rebuilt.ID, a.calls[id] = id, true
		}
		if want, got := inUTC(rebuilt), inUTC(stored[id]); !reflect.DeepEqual(want, got) {
			a.t.Fatalf("WRONG: call %s differs from its events %v (-rebuilt +stored):\n%s", id, a.eventsOf[id], cmp.Diff(want, got))
		}
	}
}

func (a *audit) storedCalls(ids []uuid.UUID) map[uuid.UUID]call.Call {
	rows, _ := a.db.primary.pool.Query(a.t.Context(), "SELECT * FROM calls WHERE id = ANY ($1)", ids)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByName[callstore.Row])
	must(a.t, err)
	calls := make(map[uuid.UUID]call.Call, len(found))
	for _, row := range found {
		c := row.Record(time.Time{}) // Before any call expires.
		for _, place := range row.Places {
			kind, value, _ := strings.Cut(place, ":")
			c.Places = append(c.Places, call.Place{Kind: call.PlaceKind(kind), Value: value})
		}
		calls[c.ID] = c
	}
	return calls
}

func inUTC(c call.Call) call.Call {
	for _, at := range []*time.Time{&c.StartedAt, &c.WaitingSince, &c.AnsweredAt, &c.EndedAt, &c.ExpiresAt} {
		*at = at.UTC()
	}
	return c
}
