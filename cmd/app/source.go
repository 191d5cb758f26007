package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
)

type sourceCommand struct {
	Add    sourceAdd    `cmd:"" help:"Add a source, and print the URL to give its provider."`
	List   sourceList   `cmd:"" help:"List the sources and their URLs."`
	Change sourceChange `cmd:"" help:"Change a source, keeping whatever is not given."`
	Remove sourceRemove `cmd:"" help:"Remove a source, and keep its events and calls."`
}

type sourceFlags struct {
	Secret  []string `sep:"none" help:"What verifies its events, or @FILE. Repeat it to accept several. The list replaces the stored one."`
	Site    []string `help:"A site that it serves. Repeat for more. Default: the sites it has had calls for."`
	KeyLost bool     `help:"The encryption key is gone for good: forget every secret that it locked, the alert settings included, and make a new key."`

	APIURL     string `name:"api-url" group:"For reconciliation" help:"The provider's API, if not at its usual address."`
	APIAccount string `name:"api-account" group:"For reconciliation" help:"${api_account}"`
	APIUser    string `name:"api-user" group:"For reconciliation" help:"${api_user}"`
	APISecret  string `name:"api-secret" group:"For reconciliation" help:"${api_secret} Or @FILE."`
	APIJWT     string `name:"api-jwt" group:"For reconciliation" help:"${api_jwt} Or @FILE."`
}

// apply puts the flags that were given into a source that is about to be stored.
func (f sourceFlags) apply(ctx context.Context, d *app.Data, e *practice.Editor, s *source.Source) error {
	if len(f.Secret) > 0 {
		s.Credentials.Secrets = nil
	}
	for _, given := range f.Secret {
		secret, err := readSecret(given)
		if err != nil {
			return err
		}
		if err := s.Credentials.AddSecret(strings.TrimSpace(secret)); err != nil {
			return err
		}
	}
	api := &s.Credentials.API
	for field, given := range map[*string]string{&api.URL: f.APIURL, &api.Account: f.APIAccount, &api.User: f.APIUser, &api.Secret: f.APISecret, &api.JWT: f.APIJWT} {
		value, err := readSecret(given)
		if err != nil {
			return err
		}
		*field = cmp.Or(strings.TrimSpace(value), *field)
	}
	if f.KeyLost {
		return d.Sources.Keyring.ForgetLocked(ctx, e.Tx())
	}
	return nil
}

func (f sourceFlags) setSites(ctx context.Context, e *practice.Editor, sourceID int32) error {
	ids, err := e.Before.SiteIDs(f.Site)
	if err != nil {
		return err
	}
	return e.SetSourceSites(ctx, sourceID, ids, time.Now())
}

type sourceAdd struct {
	Name     string      `arg:"" help:"Its short name, which becomes part of its URL."`
	Provider string      `required:"" help:"One of ${providers}."`
	Flags    sourceFlags `embed:""`
}

func (c sourceAdd) Run(ctx context.Context, s *settings) error {
	added := source.Source{Name: c.Name, CreatedAt: time.Now()}
	err := s.edit(ctx, func(d *app.Data, e *practice.Editor) (_ string, err error) {
		if added.Provider, err = d.Sources.Provider(c.Provider); err != nil {
			return "", err
		}
		if err := c.Flags.apply(ctx, d, e, &added); err != nil {
			return "", err
		}
		if added.ID, err = d.Sources.Add(ctx, e, added); err != nil {
			return "", err
		}
		return added.HookURL(d.Public.String()), c.Flags.setSites(ctx, e, added.ID)
	})
	if err == nil && added.Provider.Info().HookSuffix != "" {
		// On standard error, so that a script reads only the URL.
		fmt.Fprintf(os.Stderr, "Paste it with %s on the end, %s\n", added.Provider.Info().HookSuffix, added.Provider.Info().Guide.SuffixNote)
	}
	return err
}

type sourceChange struct {
	Name    string      `arg:"" help:"Its short name."`
	Flags   sourceFlags `embed:""`
	AnySite bool        `help:"Go back to serving the sites it has had calls for."`
	DropAPI bool        `name:"drop-api" help:"Forget its API credentials, which stops reconciliation."`
}

func (c sourceChange) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(d *app.Data, e *practice.Editor) (string, error) {
		changed, err := d.Sources.Find(ctx, e.Tx(), c.Name)
		if err != nil {
			return "", err
		}
		if c.DropAPI {
			changed.Credentials.API = provider.API{}
		}
		if err := c.Flags.apply(ctx, d, e, &changed); err != nil {
			return "", err
		}
		if err := d.Sources.Change(ctx, e, changed); err != nil {
			return "", err
		}
		if len(c.Flags.Site) > 0 || c.AnySite {
			err = c.Flags.setSites(ctx, e, changed.ID)
		}
		return "Changed source " + c.Name + ".", err
	})
}

type sourceRemove struct {
	Name string `arg:"" help:"Its short name."`
}

func (c sourceRemove) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(d *app.Data, e *practice.Editor) (string, error) {
		gone, err := d.Sources.Find(ctx, e.Tx(), c.Name)
		if err != nil {
			return "", err
		}
		sources, err := d.Sources.List(ctx, e.Tx())
		if err != nil {
			return "", err
		}
		note, err := trust.RemovalNote(ctx, e.Tx(), e.Before, sources, gone)
		if err != nil {
			return "", err
		}
		return strings.TrimSpace("Removed source " + c.Name + ". Its events and calls are kept. " + note), d.Sources.Remove(ctx, e, gone.ID, time.Now())
	})
}

type sourceList struct{}

func (sourceList) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		sources, err := d.Sources.List(ctx, d.Pool)
		if err != nil {
			return err
		}
		rows := [][]string{{"SOURCE", "PROVIDER", "SECRETS", "RECONCILED", "SITES", "URL"}}
		for _, src := range sources {
			secrets := fmt.Sprint(len(src.Credentials.Secrets))
			if src.Locked != nil {
				secrets = "locked: " + src.Locked.Error()
			}
			rows = append(rows, []string{
				src.Name, src.Provider.Info().Name, secrets, fmt.Sprint(src.Reconciled()), cmp.Or(slugList(directory, directory.SourceSites(src.ID)), "any"), src.HookURL(d.Public.String()),
			})
		}
		return printTable(rows)
	})
}
