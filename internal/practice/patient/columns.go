package patient

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
)

// headerLines is how far down the header may be, below a report's title.
const headerLines = 30

// Headers are matched whole, without their spaces and marks. So "Next of kin phone",
// "Pharmacy phone" and "Doctor name" are not taken for the patient's own.
var (
	fullHeader  = header(`(full|display|legal)?name|patient`)
	firstHeader = header(`(legal)?(first|fore|given|christian|f)names?|first|namefirst`)
	lastHeader  = header(`(legal)?(last|sur|family|l)name|last|namelast`)
	idHeader    = header(`id|pid|mrn|pat(ient)?(number|no|num|ref)|(chart|record|medicalrecord|emis)(id|number|no|num)?`)
	siteHeader  = header(`(usual|registered|home)?(site|branch)(name)?`)
	// "Contact phone" is the patient's, but in some systems "phone_contact" is their emergency contact's.
	phoneHeader = header(`(contact|` + phoneWords + `)*(phones?|tel|telephone|mob|mobile|cell|cellular|landline|contact(no|num|number|\d))(` + phoneWords + `)*`)
)

const phoneWords = `home|hm|work|wk|business|biz|office|day|daytime|evening|night|primary|secondary|second|main|other|alt|alternate|alternative|` +
	`preferred|sms|wireless|mobile|mob|cell|landline|telephone|phone|tel|numbers?|num|no|nr|\d`

func header(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(patient(s|details)?|pat|pt)?(` + pattern + `)$`)
}

// columns says which cells of a sheet are read. Each place counts from 1, and 0 is none.
type columns struct {
	sheet     *table.Sheet
	separator rune
	header    table.Row

	full, first, last, id, site int
	phones                      []int
}

func columnsOf(row table.Row) columns {
	c := columns{header: row}
	for i, cell := range row.Cells {
		switch word, place := strings.Join(strings.FieldsFunc(fold(cell), isSeparator), ""), i+1; {
		case firstHeader.MatchString(word):
			c.first = cmp.Or(c.first, place)
		case lastHeader.MatchString(word):
			c.last = cmp.Or(c.last, place)
		case idHeader.MatchString(word), word == "patient" && strings.Contains(cell, "#"):
			c.id = cmp.Or(c.id, place)
		case fullHeader.MatchString(word):
			// "Patient" alone may as well be an id.
			if c.full == 0 || strings.HasSuffix(word, "name") && strings.EqualFold(c.cell(row, c.full), "patient") {
				c.full = place
			}
		case siteHeader.MatchString(word):
			c.site = cmp.Or(c.site, place)
		case phoneHeader.MatchString(word):
			c.phones = append(c.phones, place)
		}
	}
	if c.first != 0 && c.last != 0 {
		c.full = 0
	}
	return c
}

func (c columns) hasName() bool { return c.full != 0 || c.last != 0 }

// findColumns takes the one visible sheet that has a header with a name and a phone.
// Its refusals quote no cell, since a file without a header has a patient in its first row.
func findColumns(file *table.File) (columns, error) {
	var found []columns
	var sawName, sawPhone bool
	for _, sheet := range file.Sheets {
		if sheet.Hidden {
			continue
		}
	separators:
		for _, separator := range sheet.Separators() {
			rows, err := sheet.Head(separator, headerLines)
			if err != nil {
				return columns{}, err
			}
			for _, row := range rows {
				c := columnsOf(row)
				if c.sheet, c.separator = sheet, separator; c.hasName() && len(c.phones) > 0 {
					found = append(found, c)
					break separators
				}
				sawName, sawPhone = sawName || c.hasName(), sawPhone || len(c.phones) > 0
			}
		}
	}
	const name, phone = `"Name", or "First name" and "Last name"`, `"Phone", "Mobile" or "Home phone"`
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return columns{}, refusal.Invalid("%d sheets of the workbook look like lists of patients: put all the patients on one, and delete the others", len(found))
	case sawName && !sawPhone:
		return columns{}, refusal.Invalid("the file has no column of phone numbers: head each one like %s", phone)
	case sawPhone && !sawName:
		return columns{}, refusal.Invalid("the file has no column of names: head it %s", name)
	}
	return columns{}, refusal.Invalid("the file has no header in its first %d lines: add a row that heads the names %s, and the numbers %s", headerLines, name, phone)
}

func (c columns) cell(row table.Row, place int) string {
	if place == 0 || place > len(row.Cells) {
		return ""
	}
	return table.Clean(row.Cells[place-1])
}

// read lists the headers of the columns that are read.
func (c columns) read() (headers []string) {
	for _, place := range slices.Sorted(slices.Values(append([]int{c.full, c.first, c.last, c.id, c.site}, c.phones...))) {
		if place != 0 {
			headers = append(headers, c.cell(c.header, place))
		}
	}
	return headers
}
