package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

type nameCommand struct {
	Staff nameStaff `cmd:"" help:"Name a phone, or make several one person with the same name."`
	Queue nameQueue `cmd:"" help:"Name a queue."`
	List  nameList  `cmd:"" help:"List the phones and queues in calls, the unnamed first."`
}

type nameStaff struct {
	ID   string `arg:"" help:"A call's agent, exactly as an export has it."`
	Name string `arg:"" help:"What to call it. \"\" goes back to the phone system's name."`
}

func (c nameStaff) Run(ctx context.Context, s *settings) error {
	return s.setName(ctx, practice.StaffNames, c.ID, c.Name)
}

type nameQueue struct {
	ID   string `arg:"" help:"A call's queue, exactly as an export has it."`
	Name string `arg:"" help:"What to call it. \"\" goes back to the phone system's name."`
}

func (c nameQueue) Run(ctx context.Context, s *settings) error {
	return s.setName(ctx, practice.QueueNames, c.ID, c.Name)
}

func (s *settings) setName(ctx context.Context, kind practice.NameKind, id, name string) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		if err := e.SetName(ctx, kind, id, name); err != nil {
			return "", err
		}
		after, err := practice.Load(ctx, e.Tx())
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s is now shown as %q.", id, after.Names(kind).Of(id)), nil
	})
}

type nameList struct{}

func (nameList) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		seen, err := report.NewReader(d.Pool, time.Now).Seen(ctx, directory)
		if err != nil {
			return err
		}
		rows := [][]string{{"KIND", "ID", "SHOWN AS", "CALLS"}}
		for _, one := range seen {
			if one.Unnamed {
				one.Name += " (no name yet)"
			}
			rows = append(rows, []string{string(one.Kind), one.ID, one.Name, strconv.FormatInt(one.Calls, 10)})
		}
		return printTable(rows)
	})
}
