package main

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/vault/instance"
)

type instanceCommand struct {
	List         instanceList         `cmd:"" help:"List the instances that are running, or did not stop cleanly."`
	Retire       instanceRetire       `cmd:"" help:"Stop waiting for an instance that is gone for good."`
	ConfirmClock instanceConfirmClock `cmd:"" help:"Confirm that an instance's clock is right after a jump."`
}

type instanceList struct{}

func (instanceList) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		list, err := instance.List(ctx, d.Pool)
		if err != nil {
			return err
		}
		rows := [][]string{{"INSTANCE", "HOST", "DATA FOLDER", "REPORTED", "SPOOLED", "STATE"}}
		for _, i := range list {
			rows = append(rows, []string{i.ID, i.Host, i.Folder, i.Age.Round(time.Second).String() + " ago", fmt.Sprint(i.Spooled), i.Condition()})
		}
		return printTable(rows)
	})
}

type instanceRetire struct {
	ID string `arg:"" help:"Its id, as \"callvault instance list\" prints it."`
}

func (c instanceRetire) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		gone, err := instance.Retire(ctx, d.Pool, c.ID)
		return fmt.Sprintf("Retired instance %s. %s", gone.Name(), instance.RetiredNote), err
	})
}

type instanceConfirmClock struct {
	ID string `arg:"" help:"Its id, as \"callvault instance list\" prints it."`
}

func (c instanceConfirmClock) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		return "Instance " + c.ID + " now believes its clock, and prunes by it.", instance.ConfirmClock(ctx, d.Pool, c.ID)
	})
}
