package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/sim"
)

var signInNames = map[auth.Role]string{auth.Staff: "Demo receptionist", auth.Manager: "Demo manager", auth.Admin: "Demo administrator"}

// nameEvery is how often the demo looks for a queue that has no name.
const nameEvery = 3 * time.Second

// deskAccount is the address of a desk that works the call-back list, which pages show as "Northside Desk 1".
func deskAccount(site practice.Site, number int) string {
	return fmt.Sprintf("%s.desk.%d@example.com", strings.ToLower(strings.ReplaceAll(site.Name, " ", ".")), number)
}

// nameDesks names each phone that its provider knows only by an address or a number, as a
// manager would. It learns what the provider calls them by reading one call of each.
func (t *traffic) nameDesks(ctx context.Context, e *practice.Editor) error {
	for _, f := range t.feeds {
		site, named := f.script.site, map[string]bool{}
		desk, busy := sim.NewDesk(site.Site, 1), func(time.Time) float64 { return 20 * float64(len(site.Staff)) }
		for _, c := range f.account.own(append(desk.Calls(t.historyEnd.Add(-3*time.Hour), t.historyEnd, busy), desk.Outbound(t.historyEnd))...) {
			name := cmp.Or(c.Agent, site.name+" consulting room")
			if !c.Outbound && c.Outcome != call.Answered || named[name] {
				continue
			}
			named[name] = true
			held, err := f.account.fold(ctx, c, e.Before)
			if err == nil && held.Agent != "" && held.Agent != name {
				err = e.SetName(ctx, practice.StaffNames, held.Agent, name)
			}
			if err != nil {
				return fmt.Errorf("name the demo's desks: %w", err)
			}
		}
	}
	return nil
}

// nameQueues runs until ctx ends. A provider's record may give a queue an id that its webhooks never do.
func (t *traffic) nameQueues(ctx context.Context, running *app.App, clock func() time.Time) error {
	for wake.Pause(ctx, nameEvery) {
		directory, err := running.Directory(ctx)
		if err != nil {
			return err
		}
		seen, err := report.NewReader(running.Pool, clock).Seen(ctx, directory)
		if err != nil {
			return err
		}
		for _, s := range seen {
			f := t.feeds[directory.Site(slices.Max(s.SiteIDs)).Slug]
			if f == nil || !s.Unnamed || s.Kind != practice.QueueNames {
				continue
			}
			if err := practice.Edit(ctx, running.Pool, func(e *practice.Editor) error { return e.SetName(ctx, s.Kind, s.ID, f.script.site.Queue) }); err != nil {
				return fmt.Errorf("name the demo's queues: %w", err)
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
