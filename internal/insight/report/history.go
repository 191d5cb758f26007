package report

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice/patient"
)

// Record is a call with the name of its source.
type Record struct {
	call.Call
	Source string
	// Patients is filled in by AddPatients, and for a Filter with PatientsFor.
	Patients []patient.Patient
}

// Page is some calls, newest first.
type Page struct {
	Calls []Record
	Next  Cursor // zero at the end
}

// Calls returns up to limit calls that follow the cursor.
func (r *Reader) Calls(ctx context.Context, f Filter, after Cursor, limit int32) (Page, error) {
	now := r.now()
	sources, err := r.sources(ctx)
	if err != nil {
		return Page{}, err
	}
	pick, err := r.pick(ctx, f, now)
	if err != nil {
		return Page{}, err
	}
	if after.IsZero() {
		after.startedAt = latest
	}
	rows, err := callsPicked(ctx, r.q, pick, after.startedAt, after.id, limit+1)
	if err != nil {
		return Page{}, fmt.Errorf("list calls: %w", err)
	}

	var page Page
	if len(rows) > int(limit) {
		rows = rows[:limit]
		page.Next = Cursor{rows[limit-1].StartedAt, rows[limit-1].ID}
	}
	for _, row := range rows {
		page.Calls = append(page.Calls, Record{Call: row.Record(now), Source: sources[row.SourceID].Name})
	}
	if f.PatientsFor != nil {
		err = r.AddPatients(ctx, *f.PatientsFor, page.Calls)
	}
	return page, err
}

// Matches counts the calls that a filter picks, by outcome or InProgress.
type Matches map[call.Outcome]int64

// Total is how many calls there are in all.
func (m Matches) Total() (total int64) {
	for _, n := range m {
		total += n
	}
	return total
}

// Count counts every call that Calls would list.
func (r *Reader) Count(ctx context.Context, f Filter) (Matches, error) {
	now := r.now()
	if !f.keyed() && f.isHeavy(now) {
		if err := r.summing.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer r.summing.Release(1)
	}
	pick, err := r.pick(ctx, f, now)
	if err != nil {
		return nil, err
	}
	rows, err := outcomesPicked(ctx, r.q, pick)
	if err != nil {
		return nil, fmt.Errorf("count matching calls: %w", err)
	}
	matches := Matches{}
	for _, row := range rows {
		matches[cmp.Or(call.Outcome(row.Outcome), InProgress)] = row.Calls
	}
	return matches, nil
}

// namesSampled is how many calls Names looks at, shared among the sites.
const namesSampled = 3000

// Names returns the queues and people of the latest calls in a range, as suggestions for a filter.
func (r *Reader) Names(ctx context.Context, in Range) (queues, agents []string, err error) {
	params := insightdb.CallsNamesParams{PerSite: int32(namesSampled/max(len(in.Sites), 1) + 1)}
	params.SiteIds, params.Froms, params.Tos = in.bounds(r.now())
	row, err := insightdb.New(r.q).CallsNames(ctx, params)
	if err != nil {
		return nil, nil, fmt.Errorf("list queues and people: %w", err)
	}
	return row.Queues, row.Agents, nil
}

// sources includes removed ones, whose calls remain.
func (r *Reader) sources(ctx context.Context) (map[int32]source.Named, error) {
	rows, err := source.Names(ctx, r.q)
	if err != nil {
		return nil, err
	}
	byID := make(map[int32]source.Named, len(rows))
	for _, row := range rows {
		byID[row.ID] = row
	}
	return byID, nil
}

// Cursor is a place in a list of calls. The zero value is the start.
type Cursor struct {
	startedAt time.Time
	id        uuid.UUID
}

// IsZero reports whether c is the start of a list, or the Next of its last page.
func (c Cursor) IsZero() bool { return c.id == uuid.Nil }

// StartedAt is when the last call before the cursor began.
func (c Cursor) StartedAt() time.Time { return c.startedAt }

// String writes the cursor for a URL.
func (c Cursor) String() string {
	if c.IsZero() {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(c.id[:], uint64(c.startedAt.UnixMicro())))
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(raw) == 24 {
		c := Cursor{time.UnixMicro(int64(binary.BigEndian.Uint64(raw[16:]))), uuid.UUID(raw[:16])}
		if c.startedAt.After(earliest) && c.startedAt.Before(latest) {
			return c, nil
		}
	}
	return Cursor{}, errors.New("the cursor is not one that an earlier page gave")
}
