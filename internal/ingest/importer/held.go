package importer

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/providers"
	"callvault/internal/vault"
)

// heldCall is a call that the vault tells of.
type heldCall struct {
	// Only the id is known of one that turned out to be no call, or that is left out.
	call.Call
	rows []heldRow // what files have said of it
	// thisFile marks one that an earlier line of the file added.
	thisFile bool
}

type heldRow struct {
	eventID    int64
	receivedAt time.Time
	body       []byte // empty once pruned
}

// isFromElsewhere reports whether the call came from another site's log than the row.
func (h *heldCall) isFromElsewhere(r *row, format calllog.Format) bool {
	return r.mayShareID(format) && slices.ContainsFunc(h.rows, func(held heldRow) bool {
		var other imported.Row
		return json.Unmarshal(held.body, &other) == nil && r.isElsewhere(other, format)
	})
}

// idsOf lists the ids that a call with this provider's id may be held under.
func (s *fileStore) idsOf(name string) []uuid.UUID {
	return append(providers.CallIDs(name, s.spaces...), s.erased.CallIDs(call.ID(imported.Name, name))...)
}

// otherIDs is idsOf for a name from imported.OtherID, which no provider gives.
func (s *fileStore) otherIDs(name string) []uuid.UUID {
	id := call.ID(imported.Name, name)
	return append([]uuid.UUID{id}, s.erased.CallIDs(id)...)
}

// spacesOf lists the id spaces that an exported row's source may have had to itself.
func (fileCheck) spacesOf(l calllog.Row) []string {
	if l.ID == "" || l.Source == imported.Name {
		return nil
	}
	return providers.SourceSpaces(l.Source)
}

// ownIDs lists the ids that a row's call may be held under, the likeliest first. One that
// an export shows to be one source's is never another source's call with the same id.
func (s *fileStore) ownIDs(r *row) []uuid.UUID {
	switch {
	case provider.IsSourceSpace(r.Provider):
		return append([]uuid.UUID{r.id()}, providers.CallIDs(r.ProviderCallID)...)
	case r.claimedID != uuid.Nil && !r.isUnnamed() && len(s.spaces) > 0:
		// An export names "import" as the source of a call that came from a file.
		if space, proven := providers.OwnerOf(r.ProviderCallID, r.claimedID, s.spaces...); proven && provider.IsSourceSpace(space) {
			return append([]uuid.UUID{r.claimedID}, providers.CallIDs(r.ProviderCallID)...)
		}
	}
	return append(s.idsOf(r.ProviderCallID), s.claimedIDs(r)...)
}

// noteSpace records that the file has calls in the row's id space, if that is one source's.
func (s *fileStore) noteSpace(r *row) {
	if provider.IsSourceSpace(r.Provider) && !slices.Contains(s.fileSpaces, r.Provider) {
		if s.fileSpaces = append(s.fileSpaces, r.Provider); !slices.Contains(s.spaces, r.Provider) {
			s.spaces = append(s.spaces, r.Provider)
		}
	}
}

// claimedIDs lists those that only the id column gives, as in an export whose provider_call_id was cut.
func (s *fileStore) claimedIDs(r *row) []uuid.UUID {
	if r.claimedID == uuid.Nil || !r.isUnnamed() {
		return nil
	}
	return append(s.erased.CallIDs(r.claimedID), r.claimedID)
}

// lookUp adds to s.held the calls with these ids, and the rows with these provider's ids that are yet to be written.
func (s *fileStore) lookUp(ctx context.Context, names []string, ids []uuid.UUID) error {
	var keys []string
	for _, name := range names {
		keys = append(keys, vault.Event{Key: name}.StoredKey())
		for _, space := range s.spaces {
			keys = append(keys, vault.Event{Key: imported.Row{Provider: space, ProviderCallID: name}.Key()}.StoredKey())
		}
	}
	// First, so that a row which a worker writes between the two queries is found by one of them.
	unwritten, err := ingestdb.New(s.q).ImportUnwrittenRows(ctx, ingestdb.ImportUnwrittenRowsParams{ImportSourceID: s.sourceID, Keys: keys})
	if err != nil {
		return err
	}
	events, err := ingestdb.New(s.q).ImportHeldEvents(ctx, ingestdb.ImportHeldEventsParams{ImportSourceID: s.sourceID, CallIds: ids})
	if err != nil {
		return err
	}
	for _, e := range events {
		if s.held[e.CallID] == nil {
			s.held[e.CallID] = &heldCall{Call: callOf(e)}
		}
		if held := s.held[e.CallID]; e.IsRow {
			held.rows = append(held.rows, heldRow{e.EventID, e.ReceivedAt, e.Body})
		}
	}
	for _, e := range unwritten {
		var r row
		if json.Unmarshal(e.Body, &r.Row) != nil {
			continue // Its key is taken, which the vault will say.
		}
		c := r.fold(s.directory)
		if s.held[c.ID] == nil {
			s.held[c.ID] = &heldCall{Call: c, thisFile: e.ID > s.afterEventID}
		}
		s.held[c.ID].rows = append(s.held[c.ID].rows, heldRow{e.ID, e.ReceivedAt, e.Body})
	}
	return nil
}

func callOf(e ingestdb.ImportHeldEventsRow) call.Call {
	if e.StartedAt == nil {
		return call.Call{ID: e.CallID}
	}
	return call.Call{
		ID: e.CallID, StartedAt: *e.StartedAt, EndedAt: postgres.OrZero(e.EndedAt),
		Direction: call.Direction(*e.Direction), From: *e.FromNumber, To: *e.ToNumber,
	}
}

// among returns the held call with one of the ids that the row is, if any, and whether any of the ids is in use.
func (s *fileStore) among(r *row, ids []uuid.UUID) (same *heldCall, used bool) {
	for _, id := range ids {
		held := s.held[id]
		if held == nil {
			continue
		}
		if held.StartedAt.IsZero() || (r.isUnnamed() || r.isCall(held.Call, s.directory)) && !held.isFromElsewhere(r, s.summary.Format) {
			return held, true
		}
		used = true
	}
	return nil, used
}

// identify finds the held call that a row is, or else a free id for it. name is the provider's id of either.
// The row's own id and its first other one must have been looked up.
func (s *fileStore) identify(ctx context.Context, r *row, ownIDs []uuid.UUID) (same *heldCall, name string, err error) {
	same, used := s.among(r, ownIDs)
	if same != nil || !r.mayBeRenamed(s.summary.Format) {
		return same, r.ProviderCallID, nil
	}
	for n := 1; ; n++ {
		name = imported.OtherID(r.ProviderCallID, r.StartedAt, n)
		if n > 1 {
			if err := s.lookUp(ctx, []string{name}, s.otherIDs(name)); err != nil {
				return nil, "", err
			}
		}
		// Asked even if the row's own id is free: the call that had it may have been undone since.
		switch same, taken := s.among(r, s.otherIDs(name)); {
		case same != nil, used && !taken:
			return same, name, nil
		case !taken:
			return nil, r.ProviderCallID, nil
		}
	}
}
