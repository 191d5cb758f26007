package practice

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// idMax is more than any call's agent or queue can hold.
const idMax = 1000

func checkName(name string) error {
	if err := checkLabel("a name", name); err != nil {
		return err
	}
	if !readable(name) || !strings.ContainsFunc(name, unicode.IsLetter) {
		return refusal.Invalid("%q is not a name; use words, such as Front desk 2, and not a number or an address", name)
	}
	return nil
}

// SetName gives the practice's own name to a call's agent or queue. An empty name takes it away.
func (e *Editor) SetName(ctx context.Context, kind NameKind, id, name string) error {
	if kind != StaffNames && kind != QueueNames {
		return refusal.Invalid("choose staff or queue")
	}
	if id == "" || len(id) > idMax || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return refusal.Invalid("%.80q is not the id of a phone or a queue; give it as a call has it", id)
	}
	if name = strings.Join(strings.Fields(name), " "); name != "" {
		if err := checkName(name); err != nil {
			return err
		}
	}
	if err := practicedb.New(e.q).NameSet(ctx, practicedb.NameSetParams{Kind: string(kind), ID: id, OwnName: name}); err != nil {
		return fmt.Errorf("store a name: %w", err)
	}
	return nil
}

// ListedName is what a phone system called one of its staff or queues at some time.
type ListedName struct {
	Kind     NameKind
	SourceID int32
	ID, Name string
	At       time.Time
}

// RecordNames keeps the latest of a phone system's names for each id, and passes over any that is
// no name. The practice's own names stay. Call it last in a transaction, since it may lock the settings.
func RecordNames(ctx context.Context, q postgres.Querier, listed []ListedName) error {
	var p practicedb.NamesRecordParams
	for _, l := range listed {
		if l.ID != "" && l.ID != l.Name && checkName(l.Name) == nil {
			p.Kinds, p.Ids, p.Names, p.Ats = append(p.Kinds, string(l.Kind)), append(p.Ids, l.ID), append(p.Names, l.Name), append(p.Ats, l.At)
			p.SourceIds = append(p.SourceIds, l.SourceID)
		}
	}
	if len(p.Ids) == 0 {
		return nil
	}
	if err := practicedb.New(q).NamesRecord(ctx, p); err != nil {
		return fmt.Errorf("store a phone system's names: %w", err)
	}
	return nil
}
