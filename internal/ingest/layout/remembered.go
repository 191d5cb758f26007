package layout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// ErrNoLayout means that no layout with that id is remembered.
var ErrNoLayout = refusal.NotFound("no such layout").WithCommand(`"callvault import --layouts" lists them`)

// Remembered is a layout that somebody confirmed. Its JSON is the API's.
type Remembered struct {
	ID int64 `json:"id"`
	Mapping
	// FileName is that of the import which confirmed it. It is kept only there, where an erasure looks.
	FileName    string    `json:"file_name"`
	ConfirmedAt time.Time `json:"confirmed_at"`
	ConfirmedBy string    `json:"confirmed_by"`
	// Doubted means that an import which used it was undone. It is only proposed until it is confirmed again.
	Doubted bool `json:"doubted"`

	hash []byte
}

// ForNextFile leaves the site open where it could be another's: every site's file has the same layout.
// It leaves the time zone open too, if the file may be from a site in another. site is the one that was named, if any.
func (r Remembered) ForNextFile(directory *practice.Directory, site string) Mapping {
	m := r.Mapping
	if !m.KeepsSite && len(directory.Sites()) > 1 || !hasSite(directory, m.Site) {
		m.Site = ""
	}
	if zone := proposeZone(directory, cmp.Or(site, m.Site)); zone != m.Zone && zone != proposeZone(directory, r.Site) {
		m.Zone = ""
	}
	return m
}

// List returns the remembered layouts, the latest confirmed first.
func List(ctx context.Context, q postgres.Querier) ([]Remembered, error) {
	rows, err := ingestdb.New(q).LayoutList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the remembered layouts: %w", err)
	}
	all := make([]Remembered, len(rows))
	for i, row := range rows {
		all[i] = Remembered{
			ID: row.ID, FileName: row.FileName, ConfirmedAt: row.ConfirmedAt.UTC(), ConfirmedBy: row.ConfirmedBy, Doubted: row.Doubted, hash: row.HeaderHash,
		}
		if err := json.Unmarshal(row.Mapping, &all[i].Mapping); err != nil {
			return nil, fmt.Errorf("read layout %d: %w", row.ID, err)
		}
	}
	return all, nil
}

// Remember stores the plan's layout if it is new or changed, and notes that an import used it.
// It belongs in the import's transaction, so that only a layout that worked is kept.
func (p *Plan) Remember(ctx context.Context, q postgres.Querier, importID int64, by string, at time.Time) error {
	if p.hash == nil {
		return nil
	}
	use := ingestdb.LayoutNoteUseParams{ImportID: importID}
	if p.From != nil {
		use.LayoutID = p.From.ID
		return ingestdb.New(q).LayoutNoteUse(ctx, use)
	}
	mapping, err := json.Marshal(p.Mapping)
	if err != nil {
		return err
	}
	row := ingestdb.LayoutSaveParams{HeaderHash: p.hash, Mapping: mapping, ConfirmedAt: at, ConfirmedBy: by}
	if use.LayoutID, err = ingestdb.New(q).LayoutSave(ctx, row); err != nil {
		return fmt.Errorf("remember the layout: %w", err)
	}
	return ingestdb.New(q).LayoutNoteUse(ctx, use)
}

// Forget drops a layout. The calls that it read stay.
func Forget(ctx context.Context, q postgres.Querier, id int64) error {
	n, err := ingestdb.New(q).LayoutForget(ctx, id)
	if err != nil {
		return fmt.Errorf("forget layout %d: %w", id, err)
	}
	if n == 0 {
		return ErrNoLayout
	}
	return nil
}

// Flags writes the layout as the flags that would confirm it.
func (r Remembered) Flags() string {
	p := Proposal{Zone: r.Zone, DateOrder: r.DateOrder}
	for _, f := range Fields {
		if r.Has(f.Field) {
			p.Column = append(p.Column, string(f.Field)+"="+strings.Join(r.Columns[f.Field], "+"))
		}
	}
	for _, words := range []map[string]string{r.Outcomes, r.Directions} {
		for word, meaning := range words {
			p.Word = append(p.Word, word+"="+meaning)
		}
	}
	slices.Sort(p.Word)
	p.Word = slices.Compact(p.Word)
	return p.Flags()
}
