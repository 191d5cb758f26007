// Package script writes calls for the sites of a configured practice, from a
// call log or made up. It keeps the database out of the simulators themselves.
package script

import (
	"context"
	"fmt"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

var receptionists = []string{"Alex Morgan", "Bea Ferreira", "Chris Adeyemi"}

// reception returns how simulated callers reach a site: they dial its first
// number and wait in its first queue.
func reception(d *practice.Directory, site practice.Site) (sim.Site, error) {
	numbers := d.Mapped(site.ID, call.PlaceNumber)
	if len(numbers) == 0 {
		return sim.Site{}, fmt.Errorf("site %[1]s has no number to dial; add one with: callvault site change %[1]s --number +12025550100", site.Slug)
	}
	s := sim.Site{Line: numbers[0], Queue: site.Name + " reception", Staff: receptionists}
	if queues := d.Mapped(site.ID, call.PlaceQueue); len(queues) > 0 {
		s.Queue = queues[0]
	}
	return s, nil
}

// AddSite saves a site that is always open, with the default targets, and maps to it
// the numbers and queue that its simulated callers reach.
func AddSite(ctx context.Context, e *practice.Editor, site practice.Site, reached sim.Site) (id int32, err error) {
	site.TargetS, site.ShortS = practice.TargetDefault, practice.ShortDefault
	if site.Hours, err = practice.ParseHours("always"); err != nil {
		return 0, err
	}
	if id, err = e.AddSite(ctx, site); err != nil {
		return 0, err
	}
	for _, number := range append([]string{reached.Line}, reached.Phones...) {
		if err := e.Map(ctx, id, call.Place{Kind: call.PlaceNumber, Value: number}, nil); err != nil {
			return 0, err
		}
	}
	if reached.Queue == "" {
		return id, nil
	}
	return id, e.Map(ctx, id, call.Place{Kind: call.PlaceQueue, Value: reached.Queue}, nil)
}
