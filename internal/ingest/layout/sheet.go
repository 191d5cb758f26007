package layout

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

const (
	// maxColumns keeps the page's lists, and the search for a proposal, within reason.
	maxColumns = 300
	// sampleRows is how many rows a proposal is made from, and longestName how much of a header or a word counts.
	sampleRows  = 1000
	longestName = 80
)

var (
	errNoTable     = refusal.Invalid("found no table of calls: the file needs a row for each call, with its date and time")
	errManyColumns = refusal.TooLarge("the table has more than %d columns, which is the limit for a layout that Callvault does not know: delete those that are not needed", maxColumns)
)

// Sheet is the top of a file's table.
type Sheet struct {
	// Names has a different name for each column: its header, numbered if another has the same.
	Names []string
	// First has the first rows, each with a cell for every name. They may hold callers' numbers.
	First [][]string
	// Dated reports whether any row has something that reads as a date.
	Dated bool

	source    *table.Sheet
	separator rune
	header    int // its line, or 0 if there is none
}

// Find looks for the table of calls: the longest visible sheet that has dates, split where that gives most columns.
func Find(file *table.File) (*Sheet, error) {
	var best *Sheet
	rank := func(s *Sheet) []int {
		count := map[bool]int{true: 1}
		return []int{count[s.Dated], count[!s.source.Hidden], s.source.Filled, len(s.Names)}
	}
	for _, source := range file.Sheets {
		for _, separator := range source.Separators() {
			head, err := source.Head(separator, calllog.TitleLines+1)
			if err != nil {
				return nil, err
			}
			if s := findHeader(head); s != nil {
				if s.source, s.separator = source, separator; best == nil || slices.Compare(rank(s), rank(best)) > 0 {
					best = s
				}
			}
		}
	}
	if best == nil {
		return nil, errNoTable
	}
	return best, nil
}

// findHeader takes the fullest row of words that stands above a date. A title has fewer cells.
func findHeader(head []table.Row) *Sheet {
	head = slices.DeleteFunc(head, func(row table.Row) bool { return filled(row.Cells) < 2 })
	if len(head) == 0 {
		return nil
	}
	dated, widest := make([]bool, len(head)), 0
	for i, row := range head {
		if dated[i] = hasDate(row.Cells); dated[i] {
			widest = max(widest, filled(row.Cells))
		}
	}
	anyDated := widest > 0
	var header table.Row
	for i, row := range head {
		if dated[i] && filled(row.Cells) == widest {
			break // The calls have begun.
		}
		if n := filled(row.Cells); !dated[i] && n > filled(header.Cells) && 2*n > widest && !slices.ContainsFunc(row.Cells, isFigure) {
			header = row
		}
	}
	switch {
	case header.Line > 0:
		return &Sheet{Names: namesOf(header.Cells), Dated: anyDated, header: header.Line}
	case anyDated:
		return &Sheet{Names: namesOf(make([]string, len(head[slices.Index(dated, true)].Cells))), Dated: true}
	default:
		return nil
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

func hasDate(cells []string) bool {
	var kinds kind
	for _, cell := range cells[:min(len(cells), maxColumns)] {
		if kinds |= kindOf(table.Clean(cell)); kinds&(kindMoment|kindDate|kindEpoch) != 0 {
			return true
		}
	}
	return kinds&kindSerial != 0 && kinds&kindClock != 0
}

// isFigure reports whether a cell is one that no header has.
func isFigure(cell string) bool { return kindOf(table.Clean(cell))&(kindClock|kindPhone) != 0 }

func namesOf(header []string) []string {
	names, count, seen := make([]string, len(header)), map[string]int{}, map[string]int{}
	for i, cell := range header {
		if names[i] = clean(cell); calllog.Letters(names[i]) == "" {
			names[i] = fmt.Sprint("Column ", i+1)
		}
		count[calllog.Letters(names[i])]++
	}
	for i, name := range names {
		if letters := calllog.Letters(name); count[letters] > 1 {
			seen[letters]++
			names[i] = fmt.Sprintf("%s #%d", name, seen[letters])
		}
	}
	return names
}

var longNumber = regexp.MustCompile(`\+?\(?\d([ ()./_\p{Pd}]{0,3}\d){6,}`)

// clean makes a header or a word fit to print and to store. "Forwarded to" any number is then one word.
func clean(text string) string {
	text = table.Clean(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1 // It could reorder what a terminal shows.
		}
		return r
	}, text))
	if strings.ContainsAny(text, "0123456789") {
		text = longNumber.ReplaceAllString(text, "[number]")
	}
	if len(text) > longestName {
		text = strings.TrimSpace(strings.ToValidUTF8(text[:longestName], ""))
	}
	return text
}

// ReadFirst fills in First.
func (s *Sheet) ReadFirst() error {
	if len(s.Names) > maxColumns {
		return errManyColumns
	}
	s.First = nil
	for row, err := range s.source.Rows(s.separator, s.header) {
		if err != nil {
			return err
		}
		// Titles and totals would hide what a column holds.
		if table.Blank(row.Cells) || s.Dated && !hasDate(row.Cells) {
			continue
		}
		cells := make([]string, len(s.Names))
		for i := range min(len(cells), len(row.Cells)) {
			cells[i] = table.Clean(row.Cells[i])
		}
		if s.First = append(s.First, cells); len(s.First) == sampleRows {
			break
		}
	}
	return nil
}

// hash is the same for files with the same headers, in any order.
func (s *Sheet) hash() []byte {
	letters := make([]string, len(s.Names))
	for i, name := range s.Names {
		letters[i] = calllog.Letters(name)
	}
	slices.Sort(letters)
	sum := sha256.Sum256([]byte(strings.Join(letters, ",")))
	return sum[:]
}

// index finds a column by the letters of its name, or returns -1.
func (s *Sheet) index(name string) int {
	letters := calllog.Letters(clean(name))
	return slices.IndexFunc(s.Names, func(n string) bool { return calllog.Letters(n) == letters })
}

func (s *Sheet) listNames() string {
	const most = 40
	var quoted []string
	for _, name := range s.Names[:min(len(s.Names), most)] {
		quoted = append(quoted, calllog.Quote(name))
	}
	if len(s.Names) > most {
		quoted = append(quoted, "and more")
	}
	return list(quoted)
}
