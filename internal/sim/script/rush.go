package script

import (
	"cmp"
	"errors"
	"time"

	"callvault/internal/practice"
	"callvault/internal/sim"
)

// Rush makes up a rush across the sites that have a number, for p to play from now.
func Rush(d *practice.Directory, p sim.Player, now time.Time) ([]sim.Call, error) {
	var (
		sites []sim.Site
		why   error
	)
	for _, site := range d.Sites() {
		if s, err := reception(d, site); err != nil {
			why = err
		} else {
			sites = append(sites, s)
		}
	}
	if len(sites) == 0 {
		return nil, cmp.Or(why, errors.New(`there is no site to ring; "callvault site add" makes one`))
	}

	// No event may be reported before it happens. The first webhook is sent at
	// once, so the rush begins a greeting earlier, and earlier again by as much as
	// fast play saves.
	now = now.Truncate(time.Second)
	hooks := sim.Timeline(p.Provider, sim.Rush(sites, now, p.Seed))
	first, last := hooks[0].At, hooks[len(hooks)-1].At
	early := first.Sub(now) + max(0, last.Sub(first)-p.Duration(hooks))
	return sim.Rush(sites, now.Add(-early).Truncate(time.Second), p.Seed), nil
}
