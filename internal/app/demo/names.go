package demo

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/sim"
)

var signInNames = map[auth.Role]string{auth.Staff: "Demo receptionist", auth.Manager: "Demo manager", auth.Admin: "Demo administrator"}

// nameDesks names each phone and queue that its provider knows only by an address, as a manager
// would. It learns those addresses by reading one answered call of each desk.
func (t *traffic) nameDesks(ctx context.Context, e *practice.Editor) error {
	for _, f := range t.feeds {
		site, named := f.script.site, map[string]bool{}
		busy := func(time.Time) float64 { return 20 * float64(len(site.Staff)) }
		for _, c := range f.account.own(sim.NewDesk(site.Site, 1).Calls(t.historyEnd.Add(-3*time.Hour), t.historyEnd, busy)...) {
			if c.Outbound || c.Outcome != call.Answered || named[c.Agent] {
				continue
			}
			named[c.Agent] = true
			held, err := f.account.fold(ctx, c, e.Before)
			if err == nil && held.Agent != "" && held.Agent != c.Agent {
				err = e.SetName(ctx, practice.StaffNames, held.Agent, c.Agent)
			}
			if err == nil && held.Queue != "" && held.Queue != c.Queue {
				err = e.SetName(ctx, practice.QueueNames, held.Queue, c.Queue)
			}
			if err != nil {
				return fmt.Errorf("name the demo's desks: %w", err)
			}
		}
	}
	return nil
}

// fold returns the record that a call's webhooks would make.
func (a *account) fold(ctx context.Context, c sim.Call, directory *practice.Directory) (call.Call, error) {
	var facts []call.Fact
	for _, w := range a.Webhooks.Webhooks(c) {
		event, err := a.imported(ctx, w)
		if err != nil {
			return call.Call{}, err
		}
		reading, err := provider.Read(a.source.Provider, event)
		if err != nil {
			return call.Call{}, err
		}
		for _, more := range reading.Facts {
			facts = append(facts, more...)
		}
	}
	held, _ := call.Fold(facts, directory)
	return held, nil
}
