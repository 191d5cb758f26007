package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/access/auth"
	"callvault/internal/app"
)

type tokenCommand struct {
	Add    tokenAdd    `cmd:"" help:"Add an API token and print it, this once."`
	List   tokenList   `cmd:"" help:"List the tokens by name."`
	Change tokenChange `cmd:"" help:"Change what a token may see, keeping whatever is not given."`
	Remove tokenRemove `cmd:"" help:"Revoke a token."`
}

type tokenAdd struct {
	Name  string     `arg:"" help:"A name that says what uses it."`
	Role  auth.Role  `required:"" help:"admin, manager, staff, display or metrics. A display token opens the wallboard at /wall/TOKEN, and a metrics token /metrics alone."`
	Scope scopeFlags `embed:""`
}

func (c tokenAdd) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		scope, err := readScope(ctx, d, c.Scope.Site)
		if err != nil {
			return err
		}
		secret, err := d.Accounts.AddToken(ctx, c.Name, c.Role, scope)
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
	Name  string     `arg:"" help:"Its name."`
	Role  auth.Role  `help:"admin, manager, staff, display or metrics."`
	Scope grantFlags `embed:""`
}

func (c tokenChange) Run(ctx context.Context, s *settings) error {
	if c.Role == "" && !c.Scope.given() {
		return errors.New("there is nothing to change; give --role, --site or --all-sites")
	}
	return s.withData(ctx, func(d *app.Data) error {
		grant, err := c.Scope.grant(ctx, d, c.Role)
		if err != nil {
			return err
		}
		if err := d.Accounts.ChangeToken(ctx, c.Name, grant); err != nil {
			return err
		}
		fmt.Printf("Changed token %s.\n", c.Name)
		return nil
	})
}

type tokenRemove struct {
	Name string `arg:"" help:"Its name."`
}

func (c tokenRemove) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		if err := d.Accounts.RemoveToken(ctx, c.Name); err != nil {
			return err
		}
		fmt.Printf("Removed token %s.\n", c.Name)
		return nil
	})
}

type tokenList struct{}

func (tokenList) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		tokens, err := d.Accounts.Tokens(ctx)
		if err != nil {
			return err
		}
		return printAccounts(ctx, d, "TOKEN", tokens)
	})
}
