package main

import (
	"context"
	"fmt"
	"strconv"

	"callvault/internal/app"
	"callvault/internal/ingest/layout"
)

func listLayouts(ctx context.Context, d *app.Data) error {
	all, err := layout.List(ctx, d.Pool)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		fmt.Println("No layout is remembered. Import a file with --column and --word, or on the Import page.")
		return nil
	}
	rows := [][]string{{"LAYOUT", "LIKE", "CONFIRMED", "STATE", "READ AS"}}
	for _, l := range all {
		state := "in use"
		if l.Doubted {
			state = "asks again"
		}
		rows = append(rows, []string{strconv.FormatInt(l.ID, 10), l.FileName, l.ConfirmedAt.Format("2006-01-02"), state, l.Flags()})
	}
	return printTable(rows)
}

func forgetLayout(ctx context.Context, d *app.Data, id int64) error {
	if err := layout.Forget(ctx, d.Pool, id); err != nil {
		return err
	}
	fmt.Printf("Layout %d is forgotten. The calls that it read stay.\n", id)
	return nil
}
