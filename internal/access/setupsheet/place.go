package setupsheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

var placeColumns = []struct {
	column column
	kind   call.PlaceKind
}{{colNumbers, call.PlaceNumber}, {colQueues, call.PlaceQueue}, {colExtensions, call.PlaceExtension}}

// rounded matches a long number that a spreadsheet has cut short, with either decimal mark.
var rounded = regexp.MustCompile(`\b\d[.,]\d+[Ee]\+\d+\b`)

// newPlaces returns the row's numbers, queues and extensions that the site lacks. Those that the row leaves out stay.
func (r *run) newPlaces(row row, site practice.Site, line *Line) (places []call.Place) {
	d := r.edit.Before
	for _, c := range placeColumns {
		if lost := rounded.FindString(row.cells[c.column]); lost != "" {
			line.fault("a spreadsheet has rounded a %s to %s; format the column as text, and type it again", c.kind, lost)
			continue
		}
		var held, added []string
		if !line.New {
			held = d.Mapped(site.ID, c.kind)
		}
		typed := row.list(c.column)
		left := slices.Clone(held)
		for _, text := range typed {
			// A spreadsheet drops the plus of a number. Putting it back is a guess, unless the site has that number.
			if c.kind == call.PlaceNumber && slices.Contains(held, "+"+text) {
				text = "+" + text
			}
			p, err := d.FindPlace(c.kind, text)
			if err == nil {
				err = r.once(line, fmt.Sprint(p.Kind, " ", p.Value))
			}
			if refused, ok := refusal.As(err); ok {
				line.fault("%s", refused.Words())
				continue
			}
			left = slices.DeleteFunc(left, func(value string) bool { return value == p.Value })
			if slices.Contains(held, p.Value) || slices.Contains(places, p) {
				continue
			}
			places, added = append(places, p), append(added, p.Value)
			if owner, _ := d.Owner(p); owner.Closed() {
				line.change("Takes the calls to %s since %s closed", p.Value, owner.Name)
			}
		}
		if len(added) > 0 {
			line.change("%s added: %s", c.column, strings.Join(added, ", "))
		}
		if len(typed) > 0 && len(left) > 0 {
			r.plan.Notes = append(r.plan.Notes, fmt.Sprintf("%s keeps %s, which its row leaves out. Take a %s away under Numbers.", site.Name, strings.Join(left, ", "), c.kind))
		}
	}
	return places
}
