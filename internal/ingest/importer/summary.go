package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/vault"
)

// Summary says what became of a file's calls. Its JSON is stored, and is the API's.
type Summary struct {
	Format calllog.Format `json:"format"`
	Layout *LayoutUse     `json:"layout,omitempty"`
	// Calls is the sum of the five counts after it.
	Calls    int `json:"calls"`
	Added    int `json:"added"`
	Held     int `json:"already_held"`
	Repeated int `json:"repeated"`
	Live     int `json:"still_live"`
	Covered  int `json:"on_provider_days"`

	NotCalls int `json:"not_calls"`
	// Damaged counts the lines of a log that could not be read.
	Damaged       int                    `json:"damaged_lines"`
	SkippedSheets []calllog.SkippedSheet `json:"skipped_sheets"`
	// Unknown counts the added calls whose outcome the file does not show.
	Unknown int `json:"unknown_outcome"`
	// ReusedIDs counts the added calls whose id belongs to a different call.
	ReusedIDs int `json:"reused_ids"`

	AddedBySite   []SiteCount `json:"added_by_site"`
	CoveredBySite []SiteCount `json:"on_provider_days_by_site"`
	// BroughtBySite is the added calls and those that an earlier file brought too, which stay if that file is undone.
	BroughtBySite []SiteCount `json:"brought_by_site"`
}

// FormatTitle names the file's format for people.
func (s Summary) FormatTitle() string {
	if s.Format == layout.Format {
		return layout.Title
	}
	for _, l := range providers.Logs() {
		if l.Format == s.Format {
			return l.Title
		}
	}
	return calllog.Own.Title
}

// SiteCount is some of one site's calls, and the first and last of their days.
type SiteCount struct {
	Site  string `json:"site"` // empty for Unassigned
	Name  string `json:"name"`
	Calls int    `json:"calls"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// Days writes the stretch of days.
func (c SiteCount) Days() string {
	if c.From == c.To {
		return c.From
	}
	return c.From + " to " + c.To
}

func countIn(counts []SiteCount, site practice.Site, day practice.Date) []SiteCount {
	date := day.String()
	i := slices.IndexFunc(counts, func(c SiteCount) bool { return c.Site == site.Slug })
	if i < 0 {
		return append(counts, SiteCount{Site: site.Slug, Name: site.Name, Calls: 1, From: date, To: date})
	}
	c := &counts[i]
	c.Calls, c.From, c.To = c.Calls+1, min(c.From, date), max(c.To, date)
	return counts
}

func (s *Summary) noteAdded(site practice.Site, day practice.Date, unknown bool) {
	s.Added, s.AddedBySite = s.Added+1, countIn(s.AddedBySite, site, day)
	s.noteBrought(site, day)
	if unknown {
		s.Unknown++
	}
}

func (s *Summary) noteBrought(site practice.Site, day practice.Date) {
	s.BroughtBySite = countIn(s.BroughtBySite, site, day)
}

func (s *Summary) noteCovered(site practice.Site, day practice.Date) {
	s.Covered, s.CoveredBySite = s.Covered+1, countIn(s.CoveredBySite, site, day)
}

// sortSites also makes an empty list of no list, for JSON.
func (s *Summary) sortSites() {
	for _, counts := range []*[]SiteCount{&s.AddedBySite, &s.CoveredBySite, &s.BroughtBySite} {
		*counts = append([]SiteCount{}, *counts...)
		slices.SortFunc(*counts, func(a, b SiteCount) int { return cmp.Compare(a.Name, b.Name) })
	}
}

// Import is a file that was stored.
type Import struct {
	ID        int64     `json:"id"`
	StartedAt time.Time `json:"started_at"`
	By        string    `json:"by"`
	Name      string    `json:"name"`
	Summary
	// Of the added calls, Waiting are yet to be written and Failed are parked in the vault.
	Waiting int `json:"waiting"`
	Failed  int `json:"failed"`

	UndoneAt *time.Time `json:"undone_at"`
	UndoneBy string     `json:"undone_by,omitempty"`
}

// Notes explains, a sentence or two each, whatever is not simply a call added.
func (i Import) Notes() []string {
	var notes []string
	note := func(n int, text string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(text, n))
		}
	}
	if i.Layout != nil && i.UndoneAt == nil {
		notes = append(notes, i.Layout.note())
	}
	note(i.Failed, "Could not be written: %d. The status page lists them as dead events.")
	for _, c := range i.CoveredBySite {
		notes = append(notes, fmt.Sprintf("Left out at %s, %s: %d. They match calls that a provider has told of, so they would be counted twice.",
			c.Name, c.Days(), c.Calls))
	}
	note(i.ReusedIDs, "Added with an id that a different call has: %d. Their time, caller or site shows them to be other calls, so each has its start added to its id.")
	note(i.Live, "Skipped as still going on: %d. Import a later file to get them.")
	note(i.Repeated, "Skipped as repeating a call from an earlier line: %d.")
	note(i.NotCalls, "Skipped as not calls: %d. These are lines such as faxes, pauses, or legs of calls that are not in the file.")
	note(i.Damaged, "Skipped as damaged lines: %d. A crash or a full disk leaves such lines in a log, and their calls may be missing.")
	for _, sheet := range i.SkippedSheets {
		why := "It has no header like that of the calls. If it holds calls, give it one and import the file again."
		if sheet.Hidden {
			why = "It is hidden. If its calls belong here, unhide it and import the file again."
		}
		notes = append(notes, fmt.Sprintf("Rows not read in the sheet %s: %d. %s", calllog.Quote(sheet.Name), sheet.Rows, why))
	}
	note(i.Unknown, "Added with an unknown outcome: %d. The file does not show whether a person answered.")
	for _, c := range i.AddedBySite {
		if c.Site == "" {
			note(c.Calls, `Added under Unassigned: %d. They move to a site once their number or extension is mapped with "callvault site change".`)
		}
	}
	return notes
}

// ErrNoImport means that there is no import with that id.
var ErrNoImport = refusal.NotFound("no such import").WithCommand("each import's summary gives its number")

// Get returns one import as it stands now.
func Get(ctx context.Context, q postgres.Querier, id int64) (Import, error) {
	found, err := list(ctx, q, ingestdb.ImportListParams{ID: id, MaxRows: 1})
	if err != nil {
		return Import{}, err
	}
	if len(found) == 0 || found[0].ID != id {
		return Import{}, ErrNoImport
	}
	return found[0], nil
}

// Recent returns the last fifty imports, newest first.
func Recent(ctx context.Context, q postgres.Querier) ([]Import, error) {
	return list(ctx, q, ingestdb.ImportListParams{MaxRows: 50})
}

func list(ctx context.Context, q postgres.Querier, params ingestdb.ImportListParams) ([]Import, error) {
	params.Origins = []string{string(vault.Webhook), string(vault.Poll), string(vault.Sweep)}
	rows, err := ingestdb.New(q).ImportList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read imports: %w", err)
	}
	imports := make([]Import, len(rows))
	for n, row := range rows {
		i := Import{ID: row.ID, StartedAt: row.StartedAt.UTC(), By: row.StartedBy, Name: row.FileName, Waiting: int(row.Waiting), Failed: int(row.Dead)}
		i.UndoneAt, i.UndoneBy = row.UndoneAt, row.UndoneBy
		i.SkippedSheets = []calllog.SkippedSheet{} // Older summaries have none.
		if err := json.Unmarshal(row.Summary, &i.Summary); err != nil {
			return nil, fmt.Errorf("read import %d: %w", row.ID, err)
		}
		// Its events also include rows that are left out, and its own account of calls that were held.
		i.Waiting = min(i.Waiting, i.Added)
		imports[n] = i
	}
	return imports, nil
}
