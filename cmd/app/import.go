package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/web/templates"
)

type importCommand struct {
	File         string   `arg:"" optional:"" help:"${log_files}, gzipped or not. - reads standard input."`
	TZ           string   `name:"tz" placeholder:"ZONE" help:"Time zone of times written without one, such as America/New_York."`
	Site         string   `placeholder:"SITE" help:"Site of the calls that name none."`
	DateOrder    string   `placeholder:"dmy|mdy" help:"How to read a date such as 03/04/2026, if the file does not show it."`
	Region       string   `placeholder:"CC" help:"Country, such as US, of numbers with no country code. Default: that of the sites' own numbers."`
	Column       []string `sep:"none" placeholder:"FIELD=HEADER" help:"Which column holds a field, in a layout that is not known. started_at=Date+Time joins two. Repeat it."`
	Word         []string `sep:"none" placeholder:"WORD=OUTCOME" help:"What a word in such a file means: an outcome, a direction, or skip for a row that is no call. Repeat it."`
	Layouts      bool     `help:"List the layouts that are remembered, instead of reading a file."`
	ForgetLayout int64    `placeholder:"NUMBER" help:"Forget a remembered layout, instead of reading a file."`
	Undo         int64    `placeholder:"NUMBER" help:"Take out the calls that only an earlier import brought, instead of reading a file."`
}

const importedBy = "command line"

func (c importCommand) Run(ctx context.Context, s *settings) error {
	switch {
	case len(slices.DeleteFunc([]bool{c.File != "", c.Undo != 0, c.Layouts, c.ForgetLayout != 0}, func(given bool) bool { return !given })) != 1:
		return errors.New("name either a file to import, or with --undo the number of an import, or use one of --layouts and --forget-layout")
	case c.Layouts:
		return s.withData(ctx, func(d *app.Data) error { return listLayouts(ctx, d) })
	case c.ForgetLayout != 0:
		return s.withData(ctx, func(d *app.Data) error { return forgetLayout(ctx, d, c.ForgetLayout) })
	case c.Undo != 0:
		return s.withData(ctx, func(d *app.Data) error { return undoImport(ctx, d, c.Undo) })
	}
	var in io.Reader = os.Stdin
	name := "standard input"
	if c.File != "-" {
		f, err := os.Open(c.File)
		if err != nil {
			return fmt.Errorf("read the call log: %w: check the path", err)
		}
		defer func() { _ = f.Close() }()
		in, name = f, filepath.Base(c.File)
	}
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		remembered, err := layout.List(ctx, d.Pool)
		if err != nil {
			return err
		}
		file, err := importer.Check(in, importer.Options{
			Zone: c.TZ, Site: c.Site, DateOrder: c.DateOrder, Region: c.Region, Columns: c.Column, Words: c.Word, Remembered: remembered,
		}, directory)
		if err != nil {
			return fmt.Errorf("nothing was imported from %s: %w", name, err)
		}
		done, err := d.Importer().Store(ctx, file, name, importedBy)
		file.Close()
		if err != nil {
			return err
		}
		if err := finishImport(ctx, d, done); err != nil {
			return fmt.Errorf("the calls are in the vault, and a server or the same command will finish them: %w", err)
		}
		if done, err = importer.Get(ctx, d.Pool, done.ID); err != nil {
			return err
		}
		return printImport(done)
	})
}

func undoImport(ctx context.Context, d *app.Data, id int64) error {
	if err := d.Importer().Undo(ctx, id, importedBy); err != nil {
		return err
	}
	if err := d.FinishImports(ctx); err != nil {
		return err
	}
	fmt.Printf("Import %d is undone.\n", id)
	return nil
}

// finishImport shows its progress on standard error, once it has taken long enough to need it.
func finishImport(ctx context.Context, d *app.Data, started importer.Import) error {
	finished := make(chan error, 1)
	go func() { finished <- d.FinishImports(ctx) }()
	for tick := time.After(2 * time.Second); ; {
		select {
		case err := <-finished:
			return err
		case <-tick:
			// The import's own count would be exact, but reads all of its events.
			if left, err := vault.ReadBacklog(ctx, d.Pool); err == nil {
				fmt.Fprintf(os.Stderr, "Written %s of %s.\n", templates.Count(max(started.Added-int(left.Depth), 0)), templates.Count(started.Added))
			}
			tick = time.After(5 * time.Second)
		}
	}
}

func printImport(done importer.Import) error {
	fmt.Printf("Import %d: %s. Calls in the file: %s. Added: %s. Already held: %s.\n",
		done.ID, done.FormatTitle(), templates.Count(done.Calls), templates.Count(done.Added), templates.Count(done.Held))
	rows := [][]string{{"SITE", "ADDED", "DAYS"}}
	for _, c := range done.AddedBySite {
		rows = append(rows, []string{c.Name, templates.Count(c.Calls), c.Days()})
	}
	if done.Added > 0 {
		if err := printTable(rows); err != nil {
			return err
		}
	}
	for _, note := range done.Notes() {
		fmt.Println(note)
	}
	if left := done.Waiting + done.Failed; left > 0 {
		return fmt.Errorf("%d calls are in the vault but could not be written; the status page gives the cause", left)
	}
	return nil
}
