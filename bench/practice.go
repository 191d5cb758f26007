package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/script"
)

const (
	// publicURL is only signed, never dialled. It has no port, so that requests
	// can be signed before any contender listens.
	publicURL  = "http://127.0.0.1"
	sourceName = "main"
	hookPath   = "/hooks/twilio/" + sourceName
	authToken  = "0123456789abcdef0123456789abcdef"

	usualSites = 6
)

func slugOf(site int) string { return fmt.Sprintf("site-%03d", site) }

// simulatedSite describes a site, counted from 0. Half of them queue callers in
// TaskRouter and half ring their phones, which are Twilio's two kinds of sequence.
func simulatedSite(site int) sim.Site {
	s := sim.Site{Line: fmt.Sprintf("+1202%03d0100", 200+site), Staff: []string{"Ana", "Ben", "Cleo"}}
	if site%2 == 0 {
		s.Queue = fmt.Sprintf("Reception %03d", site)
		return s
	}
	for i := range s.Staff {
		s.Phones = append(s.Phones, fmt.Sprintf("+1202%03d011%d", 200+site, i))
	}
	return s
}

// edit opens the database as a command does.
func (db *database) edit(ctx context.Context, change func(*app.Data) error) error {
	data, err := app.Open(ctx, callvaultConfig(db.url, db.dataDir))
	if err != nil {
		return err
	}
	return errors.Join(change(data), data.Close())
}

// addPractice gives Callvault some sites, with ids from 1, and one Twilio source.
func (db *database) addPractice(ctx context.Context, sites int) error {
	return db.edit(ctx, func(data *app.Data) error {
		twilio, err := data.Sources.Provider("twilio")
		if err != nil {
			return err
		}
		return data.Edit(ctx, func(e *practice.Editor) error {
			for site := range sites {
				named := practice.Site{Slug: slugOf(site), Name: fmt.Sprintf("Surgery %03d", site), Zone: time.UTC, CreatedAt: time.Now()}
				if _, err := script.AddSite(ctx, e, named, simulatedSite(site)); err != nil {
					return err
				}
			}
			_, err := data.Sources.Add(ctx, e, source.Source{
				Name: sourceName, Provider: twilio, Credentials: source.Credentials{Secrets: []string{authToken}}, CreatedAt: time.Now(),
			})
			return err
		})
	})
}

// addTokens returns a token for each scope.
func (db *database) addTokens(ctx context.Context, role auth.Role, scopes ...practice.Scope) ([]string, error) {
	tokens := make([]string, len(scopes))
	return tokens, db.edit(ctx, func(data *app.Data) (err error) {
		for i, scope := range scopes {
			if tokens[i], err = data.Accounts.AddToken(ctx, "bench "+rand.Text(), role, scope); err != nil {
				return err
			}
		}
		return nil
	})
}

// sitesFrom is the scope of so many sites, from one counted from 0.
func sitesFrom(first, count int) practice.Scope {
	var scope practice.Scope
	for site := range count {
		scope.Sites = append(scope.Sites, int32(first+site+1))
	}
	return scope
}
