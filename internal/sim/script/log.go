package script

import (
	"errors"
	"fmt"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/sim"
)

// FromLog scripts the logged calls that began on day at their site, or all of
// them for the zero day. It leaves out, and counts, internal and live calls.
func FromLog(d *practice.Directory, rows []calllog.Row, day practice.Date) (calls []sim.Call, leftOut int, err error) {
	lines := map[string]int{} // by call id
	for _, row := range rows {
		if row.Live() || row.Direction == call.Internal {
			leftOut++
			continue
		}
		site, err := siteOf(d, row)
		if err != nil {
			return nil, 0, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if !day.IsZero() && site.Day(row.StartedAt) != day {
			continue
		}
		desk, err := reception(d, site)
		if err != nil {
			return nil, 0, fmt.Errorf("line %d: %w", row.Line, err)
		}
		c := sim.Logged(row, desk)
		if first, taken := lines[c.ID]; taken {
			return nil, 0, fmt.Errorf("line %d has the provider_call_id of line %d, so the two would become one call; delete one or change its id", row.Line, first)
		}
		lines[c.ID] = row.Line
		calls = append(calls, c)
	}
	switch {
	case len(calls) > 0:
		return calls, leftOut, nil
	case day.IsZero():
		return nil, 0, errors.New("there is no finished call to play; add a line for each under the header")
	}
	return nil, 0, fmt.Errorf("no finished call began on %s; choose another --day, or leave it out", day)
}

func siteOf(d *practice.Directory, row calllog.Row) (practice.Site, error) {
	if row.Site != "" {
		ids, err := d.SiteIDs([]string{row.Site})
		if err != nil {
			return practice.Site{}, err
		}
		return d.Site(ids[0]), nil
	}
	line := row.To
	if row.Direction == call.Outbound {
		line = row.From
	}
	id := d.SiteOf(call.Place{Kind: call.PlaceNumber, Value: line}, row.StartedAt)
	if id == call.Unassigned {
		return practice.Site{}, errors.New("the call names no site and no number that belongs to one; fill in its site column")
	}
	return d.Site(id), nil
}
