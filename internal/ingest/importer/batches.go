package importer

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// holdAll works out each batch's ids and calls while the database writes the batch before.
func (s *fileStore) holdAll(ctx context.Context, f *File) (err error) {
	var writing errgroup.Group
	defer func() { err = cmp.Or(writing.Wait(), err) }()
	for rows, err := range f.rows.batches() {
		if err != nil {
			return err
		}
		b := s.prepare(rows)
		if err := writing.Wait(); err != nil {
			return err
		}
		fresh, events, err := s.sift(ctx, b)
		if err != nil {
			return err
		}
		writing.Go(func() error { return s.hold(ctx, fresh, events) })
	}
	return nil
}

// rowBatch is some rows, with what follows from them alone.
type rowBatch struct {
	rows   []row
	calls  []heldCall    // that each row makes under its own id
	ownIDs [][]uuid.UUID // of each row
	// names and ids are all that must be looked up.
	names []string
	ids   []uuid.UUID
}

// prepare runs beside hold, so it uses neither the database nor the counts.
func (s *fileStore) prepare(rows []row) rowBatch {
	for i := range rows {
		s.noteSpace(&rows[i])
	}
	b := rowBatch{rows: rows, calls: make([]heldCall, len(rows)), ownIDs: make([][]uuid.UUID, len(rows))}
	for i := range rows {
		r := &rows[i]
		b.calls[i].Call, b.ownIDs[i] = r.fold(s.directory), s.ownIDs(r)
		if b.names, b.ids = append(b.names, r.ProviderCallID), append(b.ids, b.ownIDs[i]...); r.mayBeRenamed(s.summary.Format) {
			other := imported.OtherID(r.ProviderCallID, r.StartedAt, 1)
			b.names, b.ids = append(b.names, other), append(b.ids, s.otherIDs(other)...)
		}
	}
	// The database would sort both while we wait.
	slices.Sort(b.names)
	slices.SortFunc(b.ids, func(x, y uuid.UUID) int { return bytes.Compare(x[:], y[:]) })
	return b
}

// sift returns the rows that tell of no held call, and the events to store, of which theirs come first.
func (s *fileStore) sift(ctx context.Context, b rowBatch) (fresh []*row, events []vault.Event, _ error) {
	s.held = make(map[uuid.UUID]*heldCall, len(b.rows))
	if err := s.lookUp(ctx, b.names, b.ids); err != nil {
		return nil, nil, err
	}

	fresh, events = make([]*row, 0, len(b.rows)), make([]vault.Event, 0, len(b.rows))
	var retold []vault.Event
	for i := range b.rows {
		r, own := &b.rows[i], &b.calls[i]
		same, name, err := s.identify(ctx, r, b.ownIDs[i])
		if err != nil {
			return nil, nil, err
		}
		if name != r.ProviderCallID {
			r.rename(imported.Name, name)
			s.otherNames[r.place], own.Call = name, r.fold(s.directory)
		}
		switch {
		case same == nil:
			own.rows, own.thisFile = []heldRow{{body: r.encode()}}, true
			s.held[own.ID] = own
			fresh, events = append(fresh, r), append(events, s.eventOf(r))
		case same.thisFile:
			s.summary.Repeated++
		default:
			s.summary.Held++
			retold = append(retold, s.share(r, same)...)
		}
	}
	return fresh, append(events, retold...), nil
}

func (s *fileStore) hold(ctx context.Context, fresh []*row, events []vault.Event) error {
	isNew, err := vault.Hold(ctx, s.q, events)
	if err != nil {
		return err
	}
	for i, r := range fresh {
		if isNew[i] {
			s.newPlaces = append(s.newPlaces, r.place)
		} else {
			s.summary.Held++ // An earlier import has it, in an event that cannot be read.
		}
	}
	return nil
}
