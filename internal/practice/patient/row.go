package patient

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
)

const maxName, maxID = 120, 40 // characters

// entry is all that is taken from one row.
type entry struct {
	Patient
	siteID  int32
	numbers []string
}

// rowReader turns rows into entries, and counts what it leaves out.
type rowReader struct {
	columns
	sites     map[string]int32 // by short name and by name, folded
	countries map[int32]string
	own       map[string]bool // the practice's numbers
	omitted   *omissions
}

func newRowReader(c columns, directory *practice.Directory, region string, omitted *omissions) rowReader {
	home := cmp.Or(region, directory.HomeRegion())
	r := rowReader{columns: c, sites: map[string]int32{"": noSite}, countries: map[int32]string{noSite: home}, own: map[string]bool{}, omitted: omitted}
	for _, site := range directory.EverKnown() {
		r.sites[fold(table.Clean(site.Name))] = directory.Successor(site.ID)
		r.countries[site.ID] = cmp.Or(region, directory.CountryOf(site.ID), home)
		for _, number := range directory.Mapped(site.ID, call.PlaceNumber) {
			r.own[number] = true
		}
	}
	for _, site := range directory.EverKnown() {
		r.sites[fold(site.Slug)] = directory.Successor(site.ID)
	}
	return r
}

func (r rowReader) entry(row table.Row) (e entry, ok bool) {
	e.Name, e.ID = r.name(row), r.cell(row, r.id)
	e.siteID, ok = r.sites[fold(r.cell(row, r.site))]
	switch width := len(r.header.Cells); {
	case table.Blank(row.Cells), slices.Equal(row.Cells, r.header.Cells):
	case r.sheet.IsText() && len(row.Cells) > width && !table.Blank(row.Cells[width:]):
		// Its cells have slid, so that an address or a date of birth could pass for an id.
		r.omitted.add(slidRow, row.Line)
	case !strings.ContainsFunc(e.Name, unicode.IsLetter):
		r.omitted.add(noName, row.Line)
	case utf8.RuneCountInString(e.Name) > maxName, utf8.RuneCountInString(e.ID) > maxID:
		r.omitted.add(longName, row.Line)
	case !ok:
		r.omitted.add(unknownSite, row.Line)
	default:
		if e.numbers = r.numbers(row, r.countries[e.siteID]); len(e.numbers) == 0 {
			r.omitted.add(noNumber, row.Line)
		}
	}
	return e, len(e.numbers) > 0
}

// besideName is what some systems print after a name to tell namesakes apart: a date of birth, or a number in brackets.
var besideName = regexp.MustCompile(`\([^)]*\d[^)]*\)|\[[^\]]*\d[^\]]*\]|(?i:\bd\.?o\.?b\W*)?\d{1,4}[-/. ](\d{1,2}|\pL{3,9})[-/. ]\d{2,4}`)

func (r rowReader) name(row table.Row) string {
	name, last := cmp.Or(r.cell(row, r.full), r.cell(row, r.first)), r.cell(row, r.last)
	// Beside "Surname", "Name" may be the first name or the whole.
	if r.full == 0 || !strings.HasSuffix(name, " "+last) && !strings.HasPrefix(name, last+",") {
		name += " " + last
	}
	if strings.ContainsFunc(name, unicode.IsDigit) {
		name = besideName.ReplaceAllString(name, "")
	}
	// A mark that turns the direction of writing would turn what is drawn after the name too.
	return strings.Trim(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) }), " "), " ,-")
}

func (r rowReader) numbers(row table.Row, country string) (numbers []string) {
	for _, place := range r.phones {
		if !strings.ContainsFunc(r.cell(row, place), unicode.IsDigit) {
			continue // Such as "none".
		}
		found, clean := phone.Listed(row.Cells[place-1], country)
		switch {
		case !clean && country == "":
			r.omitted.add(noCountry, row.Line)
		case !clean:
			r.omitted.add(badNumber, row.Line)
		}
		for _, number := range found {
			if r.own[number] {
				r.omitted.add(ownNumber, row.Line)
			} else {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
