// Package setupsheet reads and writes the spreadsheet that holds a practice's sites, numbers and people.
// It has no rules of its own about them: each row goes through the editors that the pages use.
package setupsheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"callvault/internal/platform/table"
)

// column is a heading as it is exported.
type column string

const (
	colSite       column = "Site"
	colName       column = "Name"
	colRegion     column = "Region"
	colZone       column = "Time zone"
	colHours      column = "Hours"
	colTarget     column = "Target"
	colShort      column = "Quick hang-ups"
	colNumbers    column = "Numbers"
	colQueues     column = "Queues"
	colExtensions column = "Extensions"
	colEmail      column = "Email"
	colRole       column = "Role"
)

// Words that stand where an empty cell would mean "leave it as it is".
const (
	allSites = "all sites"
	noRegion = "none"
)

var (
	onlyOfSites   = []column{colZone, colHours, colTarget, colShort, colNumbers, colQueues, colExtensions}
	siteColumns   = slices.Concat([]column{colSite, colName, colRegion}, onlyOfSites)
	personColumns = []column{colEmail, colName, colRole, colSite, colRegion}
	allColumns    = slices.Concat(siteColumns, []column{colEmail, colRole})

	// spellings has the headings that are read, in lower case, with only their letters and without a last s.
	spellings = map[string]column{
		"site": colSite, "shortname": colSite, "slug": colSite,
		"name": colName, "sitename": colName, "fullname": colName,
		"region": colRegion, "group": colRegion,
		"timezone": colZone, "zone": colZone, "tz": colZone,
		"hour": colHours, "openinghour": colHours,
		"target": colTarget, "answerwithin": colTarget,
		"quickhangup": colShort, "short": colShort,
		"number": colNumbers, "phone": colNumbers, "phonenumber": colNumbers,
		"queue": colQueues, "extension": colExtensions,
		"email": colEmail, "emailaddres": colEmail, "role": colRole,
	}

	bracketed = regexp.MustCompile(`\(.*\)`)
	listItem  = regexp.MustCompile(`\s*"((?:[^"]|"")*)"|[^,;\n]+`)
	// A spreadsheet that opens CSV takes these for dates, or drops their zeros or last digits.
	fragile = regexp.MustCompile(`(?i)^(\d[\d\s./:e+-]*|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]?\d+|true|false)$`)
	// Some programs write the extension 101 as 101.0.
	pointZero = regexp.MustCompile(`^(\d+)\.0$`)
	smallInt  = regexp.MustCompile(`^[1-9]\d{0,9}$`)
)

// columnOf returns "" for a heading that is not read.
func columnOf(heading string) column {
	letters := strings.FieldsFunc(bracketed.ReplaceAllString(strings.ToLower(heading), ""), func(r rune) bool { return !unicode.IsLetter(r) })
	return spellings[strings.TrimSuffix(strings.Join(letters, ""), "s")]
}

// splitList cuts a cell at commas, semicolons and line ends, but not inside quotes.
func splitList(cell string) (items []string) {
	for _, match := range listItem.FindAllStringSubmatch(cell, -1) {
		item := pointZero.ReplaceAllString(table.Clean(match[0]), "$1")
		if match[1] != "" {
			item = strings.ReplaceAll(match[1], `""`, `"`)
		}
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// joinList is the reverse of splitList. Quotes also keep what a spreadsheet would alter.
func joinList(items []string) string {
	items = slices.Clone(items)
	for i, item := range items {
		if strings.ContainsAny(item, `,;"`) || table.Clean(item) != item || fragile.MatchString(item) && !smallInt.MatchString(item) {
			items[i] = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
	}
	return strings.Join(items, ", ")
}
