package setupsheet

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
)

// The most that one file may hold. Workers pause while it is applied, so it must be quick.
const (
	MaxSize   = 1 << 20
	MaxSites  = 200
	MaxPeople = 2000
	maxPlaces = 5000
	maxCell   = 32 << 10

	headingsWithin = 20 // lines
)

// ErrTooLarge is returned for a file over MaxSize.
var ErrTooLarge = refusal.TooLarge("the file is over %d MiB, which is the limit for set-up: check that it is the right one, or split it", MaxSize>>20)

// File is a spreadsheet that has been read, and not yet checked.
type File struct {
	sites, people []row
	notes         []string // on what was not read
	places        int
}

// row is one site or one person.
type row struct {
	where  string
	cells  map[column]string
	faults []string
}

func (r row) text(c column) string   { return table.Clean(r.cells[c]) }
func (r row) list(c column) []string { return splitList(r.cells[c]) }

// Read reads CSV or a workbook. A row with an address or a role is a person, as is a name under headings for people alone. Any other is a site.
func Read(r io.Reader) (*File, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read the spreadsheet: %w", err)
	}
	if len(content) > MaxSize {
		return nil, ErrTooLarge
	}
	opened, err := table.Open(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	f := &File{}
	for _, sheet := range opened.Sheets {
		if err := f.readSheet(sheet); err != nil {
			return nil, refusal.From(err)
		}
	}
	if len(f.sites)+len(f.people) == 0 {
		return nil, refusal.Invalid("the file has no sites or people below headings such as Site, Name, Time zone and Hours, or Email, Role and Site; export the set-up to see the form")
	}
	return f, nil
}

func (f *File) readSheet(sheet *table.Sheet) error {
	headings, separator, err := findHeadings(sheet)
	if err != nil {
		return err
	}
	if sheet.Hidden || headings.Line == 0 {
		f.note("The sheet “%s” was not read, since it is hidden or has no headings that Callvault knows.", sheet.Name)
		return nil
	}
	for line, err := range sheet.Rows(separator, headings.Line) {
		if err != nil {
			return err
		}
		// People may follow the sites in one sheet, under headings of their own.
		if known := countKnown(line.Cells); known >= 2 && known*2 > countFilled(line.Cells) {
			headings = line
		} else if !table.Blank(line.Cells) {
			if err := f.add(sheet.Name, headings.Cells, line); err != nil {
				return err
			}
		}
	}
	return nil
}

// findHeadings returns the first line that has two headings that we know, if any does.
func findHeadings(sheet *table.Sheet) (headings table.Row, separator rune, err error) {
	for _, candidate := range sheet.Separators() {
		head, err := sheet.Head(candidate, headingsWithin)
		if err != nil {
			return headings, separator, err
		}
		i := slices.IndexFunc(head, func(r table.Row) bool { return countKnown(r.Cells) >= 2 })
		if i >= 0 && countKnown(head[i].Cells) > countKnown(headings.Cells) {
			headings, separator = head[i], candidate
		}
	}
	return headings, separator, nil
}

// countKnown counts different columns. What has a digit or an @ is a value, such as "Site 2" or "Region 1".
func countKnown(cells []string) int {
	known := map[column]bool{}
	for _, cell := range cells {
		if c := columnOf(cell); c != "" && !strings.ContainsAny(cell, "0123456789@") {
			known[c] = true
		}
	}
	return len(known)
}

func countFilled(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return table.Clean(cell) == "" }))
}

func (f *File) add(sheet string, headings []string, line table.Row) error {
	r := row{where: fmt.Sprintf("Row %d", line.Line), cells: map[column]string{}}
	if sheet != "" {
		r.where = fmt.Sprintf("%s, row %d", sheet, line.Line)
	}
	if len(line.Cells) > len(headings) && countFilled(line.Cells[len(headings):]) > 0 {
		r.faults = append(r.faults, "it has more cells than there are headings; in CSV, put quotes round a cell that has a comma")
	}
	for i, cell := range line.Cells[:min(len(line.Cells), len(headings))] {
		switch c := columnOf(headings[i]); {
		case table.Clean(cell) == "":
		case len(cell) > maxCell:
			return refusal.TooLarge("%s: a cell is over %d KiB, which is the limit", r.where, maxCell>>10)
		case c == "":
			f.note("The column “%.40s” was not read.", table.Clean(headings[i]))
		case c == colNumbers || c == colQueues || c == colExtensions:
			r.cells[c] += cell + "\n"
			f.places += len(splitList(cell))
		case r.cells[c] != "":
			r.faults = append(r.faults, fmt.Sprintf("it has two cells under %s; keep one", c))
		default:
			r.cells[c] = cell
		}
	}
	// Taken for a site, someone whose address and role are still to come would give it their name.
	if r.cells[colEmail]+r.cells[colRole] != "" || r.cells[colName] != "" && headsOnlyPeople(headings) {
		f.people = append(f.people, r)
	} else if len(r.cells)+len(r.faults) > 0 {
		f.sites = append(f.sites, r)
	}
	if len(f.sites) > MaxSites || len(f.people) > MaxPeople || f.places > maxPlaces {
		return refusal.TooLarge("one file can hold %d sites, %d people, and %d numbers, queues and extensions: split it", MaxSites, MaxPeople, maxPlaces)
	}
	return nil
}

// headsOnlyPeople reports whether there is a heading that only people have, and none that only sites have.
func headsOnlyPeople(headings []string) bool {
	has := func(columns ...column) bool {
		return slices.ContainsFunc(headings, func(h string) bool { return slices.Contains(columns, columnOf(h)) })
	}
	return has(colEmail, colRole) && !has(onlyOfSites...)
}

func (f *File) note(format, name string) {
	const most = 30
	if note := fmt.Sprintf(format, name); len(f.notes) < most && !slices.Contains(f.notes, note) {
		f.notes = append(f.notes, note)
	}
}
