package report

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/store"
)

// Filter picks calls. An empty field picks them all.
type Filter struct {
	Range
	Outcome        call.Outcome
	Direction      call.Direction
	Number         Number // the caller, or the number that we dialled
	ProviderCallID string
}

// Record is a call with the name of its source.
type Record struct {
	call.Call
	Source string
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
	if after.IsZero() {
		after.startedAt = latest
	}
	siteIDs, froms, tos := f.bounds(now)

	var rows []store.Call
	if f.Number == "" && f.ProviderCallID == "" {
		rows, err = r.q.CallsBySite(ctx, store.CallsBySiteParams{
			SiteIds: siteIDs, Froms: froms, Tos: tos, BeforeAt: after.startedAt, BeforeID: after.id,
			Direction: string(f.Direction), Outcome: string(f.Outcome), Now: now, MaxRows: limit + 1,
		})
	} else {
		params := store.CallsByKeyParams{
			SiteIds: siteIDs, Froms: froms, Tos: tos, BeforeAt: after.startedAt, BeforeID: after.id,
			Direction: string(f.Direction), Outcome: string(f.Outcome), Now: now, MaxRows: limit + 1,
			NumberLow: "1", NumberHigh: "0", // matches nothing
		}
		if f.ProviderCallID == "" {
			params.NumberLow, params.NumberHigh = f.Number.reversedRange()
		} else {
			for _, s := range sources {
				params.Ids = append(params.Ids, call.ID(s.Provider, f.ProviderCallID))
			}
		}
		rows, err = r.q.CallsByKey(ctx, params)
		rows = slices.DeleteFunc(rows, func(row store.Call) bool { return !f.Number.matches(row) })
	}
	if err != nil {
		return Page{}, fmt.Errorf("list calls: %w", err)
	}

	var page Page
	if len(rows) > int(limit) {
		rows = rows[:limit]
		page.Next = Cursor{rows[limit-1].StartedAt, rows[limit-1].ID}
	}
	for _, row := range rows {
		page.Calls = append(page.Calls, Record{row.Record(now), sources[row.SourceID].Name})
	}
	return page, nil
}

// sources includes removed ones, whose calls remain.
func (r *Reader) sources(ctx context.Context) (map[int32]store.SourceNamesRow, error) {
	rows, err := r.q.SourceNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sources: %w", err)
	}
	byID := make(map[int32]store.SourceNamesRow, len(rows))
	for _, row := range rows {
		byID[row.ID] = row
	}
	return byID, nil
}

// Number is the digits that a phone number ends with, after a + if it is whole.
type Number string

// ParseNumber reads a number however it was typed, or its last four digits or more.
func ParseNumber(text string) (Number, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	digits := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" +-./()\u00a0", r) {
			return -1
		}
		return r
	}, strings.Replace(text, "(0)", "", 1))
	if len(digits) < 4 || len(digits) > 18 || strings.Trim(digits, "0123456789") != "" {
		return "", errors.New("give a phone number, or at least its last four digits")
	}
	if strings.HasPrefix(text, "+") {
		return Number("+" + digits), nil
	}
	if len(digits) >= 9 {
		// The zeros that begin a whole number are a dialling prefix, which E.164 drops.
		digits = strings.TrimPrefix(strings.TrimPrefix(digits, "0"), "0")
	}
	return Number(digits), nil
}

func (n Number) reversedRange() (low, high string) {
	reversed := []byte(n)
	slices.Reverse(reversed)
	return string(reversed), string(reversed) + "~"
}

func (n Number) matches(row store.Call) bool {
	return strings.HasSuffix(row.FromNumber, string(n)) ||
		row.Direction != string(call.Inbound) && strings.HasSuffix(row.ToNumber, string(n))
}

// Cursor is a place in a list of calls. The zero value is the start.
type Cursor struct {
	startedAt time.Time
	id        uuid.UUID
}

// IsZero reports whether c is the start of a list, or the Next of its last page.
func (c Cursor) IsZero() bool { return c.id == uuid.Nil }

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
