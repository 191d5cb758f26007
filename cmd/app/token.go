package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
)

type tokenCommand struct {
	Add    tokenAdd    `cmd:"" help:"Add an API token and print it, this once."`
	List   tokenList   `cmd:"" help:"List the tokens by name."`
	Change tokenChange `cmd:"" help:"Change what a token may see, or renew it, keeping whatever is not given."`
	Remove tokenRemove `cmd:"" help:"Revoke a token."`
}

type tokenAdd struct {
	Name    string        `arg:"" help:"A name that says what uses it."`
	Role    auth.Role     `required:"" help:"admin, manager, staff, display or metrics. A display token opens the wallboard at /wall/TOKEN, and a metrics token /metrics alone."`
	Scope   scopeFlags    `embed:""`
	Show    []auth.Figure `placeholder:"FIGURE" help:"The only figures that a display link shows: waiting, longest-wait, owed, staff, on-a-call, answered, service-level, hung-up or chart. Default: all of them."`
	Expires auth.Term     `placeholder:"TERM" help:"How long it works, such as 90d, or never. Default: 365d, but never for a display or metrics token."`
}

func (c tokenAdd) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		scope, err := scopeOf(directory, c.Scope.Site, c.Scope.Group)
		if err != nil {
			return err
		}
		secret, err := d.Accounts.AddTokenAs(ctx, auth.Viewer{}, c.Name, c.Role, scope, c.Expires, c.Show...)
		if err != nil {
			return err
		}
		if _, err := fmt.Println(secret); err != nil {
			return fmt.Errorf("the token was made but could not be printed; remove it and add it again: %w", err)
		}
		return nil
	})
}

type tokenChange struct {
	Name    string     `arg:"" help:"Its name."`
	Role    auth.Role  `help:"admin, manager, staff, display or metrics."`
	Scope   grantFlags `embed:""`
	Expires auth.Term  `placeholder:"TERM" help:"Renew it: how long it works from now, such as 365d, or never."`
}

func (c tokenChange) Run(ctx context.Context, s *settings) error {
	if c.Role == "" && c.Expires == "" && !c.Scope.given() {
		return errors.New("there is nothing to change; give --role, --site, --group, --all-sites or --expires")
	}
	return s.change(ctx, func(d *app.Data) (string, error) {
		grant, err := c.Scope.grant(ctx, d, c.Role)
		if err != nil {
			return "", err
		}
		grant.Term = c.Expires
		return "Changed token " + c.Name + ".", d.Accounts.ChangeToken(ctx, c.Name, grant)
	})
}

type tokenRemove struct {
	Name string `arg:"" help:"Its name."`
}

func (c tokenRemove) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		return "Removed token " + c.Name + ".", d.Accounts.RemoveToken(ctx, c.Name)
	})
}

type tokenList struct{}

func (tokenList) Run(ctx context.Context, s *settings) error {
	return s.listAccounts(ctx, "TOKEN", (*auth.Accounts).Tokens)
}
