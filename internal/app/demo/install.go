package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/practice"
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
			if live.feeds[s.slug].siteID, err = addSite(ctx, e, s, zone, c.Now()); err != nil {
				return err
			}
		}
		for _, a := range d.accounts {
			if a.source.ID, err = data.Sources.Add(ctx, e, a.source); err == nil {
				err = a.skipBackfill(ctx, e.Tx())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.addSignIns(ctx, data.Accounts)
}

func addSite(ctx context.Context, e *practice.Editor, s site, zone *time.Location, now time.Time) (int32, error) {
	always, err := practice.ParseHours("always")
	if err != nil {
		return 0, err
	}
	id, err := e.AddSite(ctx, practice.Site{
		Slug: s.slug, Name: s.name, Zone: zone, Hours: always,
		TargetS: practice.TargetDefault, ShortS: practice.ShortDefault, CreatedAt: now,
	})
	if err != nil {
		return 0, err
	}
	places := []call.Place{{Kind: call.PlaceNumber, Value: s.Line}}
	for _, phone := range s.Phones {
		places = append(places, call.Place{Kind: call.PlaceNumber, Value: phone})
	}
	if s.Queue != "" {
		places = append(places, call.Place{Kind: call.PlaceQueue, Value: s.Queue})
	}
	for _, place := range places {
		if err := e.Map(ctx, id, place, nil); err != nil {
			return 0, err
		}
	}
	return id, nil
}

func (d *Demo) addSignIns(ctx context.Context, accounts *auth.Accounts) (err error) {
	// New for each run, because a demo may be left listening on a shared network.
	password := "demo-" + strings.ToLower(rand.Text()[:8])
	everywhere := practice.Scope{All: true}
	for _, role := range []auth.Role{auth.Staff, auth.Manager, auth.Admin} {
		in := SignIn{Role: role, Email: string(role) + "@example.com", Password: password}
		if err := accounts.AddUser(ctx, in.Email, in.Password, role, everywhere); err != nil {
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
