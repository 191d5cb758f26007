package main

import (
	"context"
	"time"

	"callvault/internal/app"
	"callvault/internal/call/phone"
	"callvault/internal/insight/caller"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
)

type ignoreCommand struct {
	Number string   `arg:"" optional:"" help:"The whole phone number."`
	Site   []string `placeholder:"SITE" help:"Only at this site. Repeat it for several. Default: all sites, and those added later."`
	Reason string   `default:"Not a patient" help:"Why, for the managers who see the mark."`
	Undo   bool     `xor:"action" help:"Count the number's calls again."`
	List   bool     `xor:"action" help:"List the marked numbers."`
}

func (c ignoreCommand) Run(ctx context.Context, s *settings) error {
	switch {
	case c.List != (c.Number == ""):
		return refusal.Invalid("give either a phone number or --list")
	case !c.List && phone.IsWithheld(c.Number):
		return ignore.ErrWithheld
	case c.List:
		return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error { return c.list(ctx, d, directory) })
	}
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		where, err := scopeOf(e.Before, c.Site, nil)
		if err != nil {
			return "", err
		}
		number, err := caller.WholeNumber(c.Number, e.Before, e.Before.InScope(where))
		if err != nil {
			return "", err
		}
		if c.Undo {
			return "The mark is undone. The number's calls count again, past and future.", ignore.UndoNumber(ctx, e, number, where)
		}
		request := ignore.Request{Number: number, Where: where, Reason: c.Reason, By: systemUser(), At: time.Now()}
		return "The number is marked as not a patient. Its calls, past and future, are left out of the figures and the call-back list until you add --undo.",
			ignore.Add(ctx, e, practice.Scope{All: true}, request)
	})
}

func (c ignoreCommand) list(ctx context.Context, d *app.Data, directory *practice.Directory) error {
	where, err := scopeOf(directory, c.Site, nil)
	if err != nil {
		return err
	}
	list, err := ignore.List(ctx, d.Pool, directory, where)
	if err != nil {
		return err
	}
	rows := [][]string{{"NUMBER", "SITE", "MARKED", "BY", "REASON"}}
	for _, listed := range list {
		for _, m := range listed.Marks {
			rows = append(rows, []string{m.Number, m.Where(directory), m.At.Format(time.DateOnly), m.By, m.Reason})
		}
	}
	return printTable(rows)
}
