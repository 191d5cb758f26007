package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/practice"
	"callvault/internal/sim/script"
)

// SignIn is one way into the demo.
type SignIn struct {
	Role            auth.Role
	Email, Password string
}

// install sets the practice up as an admin would. It runs before the server
// starts, so that the very first webhook finds its source.
func (d *Demo) install(ctx context.Context, c app.Config, zone *time.Location, live *traffic) (err error) {
	data, err := app.Open(ctx, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()

	err = data.Edit(ctx, func(e *practice.Editor) (err error) {
		for _, s := range sites {
			named := practice.Site{Slug: s.slug, Name: s.name, Zone: zone, CreatedAt: c.Now()}
			if s.source == outageSource {
				named.CreatedAt = historyStart(c.Now(), zone) // An outage from before a site was made is not its own.
			}
			if live.feeds[s.slug].siteID, err = script.AddSite(ctx, e, named, s.Site); err != nil {
				return err
			}
			if _, err := e.SetRegion(ctx, live.feeds[s.slug].siteID, s.region); err != nil {
				return err
			}
		}
		for _, a := range d.accounts {
			if a.source.ID, err = data.Sources.Add(ctx, e, a.source); err == nil {
				err = a.skipBackfill(ctx, e.Tx())
			}
			// A desk that dials out is known only by its extension, so a site's own phone system is said to serve it.
			if feeds := live.feedsOf(a); err == nil && a.source.Provider.Info().SelfHosted {
				err = e.SetSourceSites(ctx, a.source.ID, []int32{feeds[0].siteID}, c.Now())
			}
			// That site is old, and would otherwise count as silent until its first webhook.
			if err == nil && a.source.Name == outageSource {
				err = reconcile.ConfirmFeed(ctx, e.Tx(), a.source.ID, []int32{live.feedsOf(a)[0].siteID}, c.Now())
			}
			if err != nil {
				return err
			}
		}
		return live.nameDesks(ctx, e)
	})
	if err != nil {
		return err
	}
	if err := addPatients(ctx, data); err != nil {
		return err
	}
	if err := live.addDayNotes(ctx, data.Pool, c.Now(), zone); err != nil {
		return err
	}
	return d.addSignIns(ctx, data.Accounts)
}

func (d *Demo) addSignIns(ctx context.Context, accounts *auth.Accounts) (err error) {
	// New for each run, because a demo may be left listening on a shared network.
	password := "demo-" + strings.ToLower(rand.Text()[:8])
	everywhere := practice.Scope{All: true}
	for _, role := range []auth.Role{auth.Staff, auth.Manager, auth.Admin} {
		in := SignIn{Role: role, Email: string(role) + "@example.com", Password: password}
		if err := accounts.AddNamedUser(ctx, in.Email, signInNames[role], in.Password, role, everywhere); err != nil {
			return err
		}
		d.SignIns = append(d.SignIns, in)
	}
	if d.WallToken, err = accounts.AddToken(ctx, "wall", auth.Display, everywhere); err != nil {
		return err
	}
	d.APIToken, err = accounts.AddToken(ctx, "demo", auth.Admin, everywhere)
	return err
}
