package setupsheet

import (
	"fmt"
	"io"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
)

// Export is the open sites and all the people, in the form that Read takes. It holds no secret.
type Export struct{ sites, people []map[column]string }

// NewExport lays out the set-up. Importing it again changes nothing.
func NewExport(d *practice.Directory, users []auth.Account) (x Export) {
	for _, site := range d.Sites() {
		cells := map[column]string{
			colSite: joinList([]string{site.Slug}), colName: site.Name, colRegion: site.Region.Name, colZone: site.Zone.String(),
			colHours: site.Hours.String(), colTarget: fmt.Sprint(site.TargetS), colShort: fmt.Sprint(site.ShortS),
		}
		for _, c := range placeColumns {
			values := d.Mapped(site.ID, c.kind)
			if c.kind == call.PlaceNumber {
				values = spaced(values)
			}
			cells[c.column] = joinList(values)
		}
		x.sites = append(x.sites, cells)
	}
	for _, user := range users {
		cells := map[column]string{colEmail: user.Name, colName: user.FullName, colRole: string(user.Role), colRegion: joinList(d.RegionNames(user.Scope))}
		if user.Scope.All {
			cells[colSite] = allSites
		} else if len(user.Scope.Regions) == 0 {
			var slugs []string
			for _, site := range d.InScope(user.Scope) {
				slugs = append(slugs, site.Slug)
			}
			cells[colSite] = joinList(slugs)
		}
		x.people = append(x.people, cells)
	}
	return x
}

// spaced writes numbers like +1 202-555-0100, which a spreadsheet keeps as text. It would round +12025550100.
func spaced(numbers []string) (written []string) {
	for _, number := range numbers {
		if parsed, err := phonenumbers.Parse(number, ""); err == nil {
			if text := phonenumbers.Format(parsed, phonenumbers.INTERNATIONAL); phone.Address(text) == number {
				number = text
			}
		}
		written = append(written, number)
	}
	return written
}

// WriteCSV writes one table, with the people below the sites.
func (x Export) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w, each(allColumns, func(c column) string { return string(c) }))
	for _, rows := range [][]map[column]string{x.sites, x.people} {
		for _, cells := range rows {
			if err := out.Write(each(allColumns, func(c column) string { return cells[c] })); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

// WriteWorkbook writes a sheet of sites and a sheet of people, in which whatever is typed stays text.
func (x Export) WriteWorkbook(w io.Writer) error {
	book := table.NewWorkbook(w)
	sheet := func(name string, columns []column, rows []map[column]string) {
		book.Sheet(name, each(columns, func(c column) table.Column {
			width := 14
			for _, cells := range rows {
				width = max(width, min(len(cells[c]), 50))
			}
			return table.Column{Name: string(c), Width: width, Text: true}
		})...)
		for _, cells := range rows {
			_ = book.Row(each(columns, func(c column) table.Cell { return table.Text(cells[c]) })...) // Close reports it.
		}
	}
	sheet("Sites", siteColumns, x.sites)
	sheet("People", personColumns, x.people)
	return book.Close()
}

func each[T any](columns []column, of func(column) T) []T {
	all := make([]T, len(columns))
	for i, c := range columns {
		all[i] = of(c)
	}
	return all
}
