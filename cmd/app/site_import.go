package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"callvault/internal/access/setupsheet"
	"callvault/internal/app"
	"callvault/internal/practice"
)

type siteImport struct {
	File   string `arg:"" help:"CSV or .xlsx, in the form that \"site export\" writes."`
	DryRun bool   `help:"List every change and fault, and change nothing."`
}

func (c siteImport) Run(ctx context.Context, s *settings) error {
	in, err := os.Open(c.File)
	if err != nil {
		return fmt.Errorf("read the spreadsheet: %w: check the path", err)
	}
	defer func() { _ = in.Close() }()
	file, err := setupsheet.Read(in)
	if err != nil {
		return err
	}
	return s.withData(ctx, func(d *app.Data) (err error) {
		importer := setupsheet.Importer{Edit: d.Edit, Rehearse: d.Rehearse, Accounts: d.Accounts, By: s.line}
		importer.By.At = time.Now()
		var plan setupsheet.Plan
		verdict := "Applied"
		if c.DryRun {
			verdict = "Nothing was changed. The file has"
			plan, err = importer.Preview(ctx, file)
		} else {
			plan, err = importer.Apply(ctx, file, "")
		}
		if err != nil && !errors.Is(err, setupsheet.ErrFaults) {
			return err
		}
		printLines(plan.Changed, "")
		printLines(plan.Faulty, "FAULT: ")
		for _, note := range plan.Notes {
			fmt.Println(note)
		}
		if len(plan.Faulty) > 0 {
			first := plan.Faulty[0]
			return fmt.Errorf("%w; the first is %s: %s", setupsheet.ErrFaults, first.Where, first.Faults[0])
		}
		fmt.Printf("%s: %s.\n", verdict, plan.Summary())
		for i, link := range plan.Links {
			if i == 0 {
				fmt.Printf("Give each new person their link. It sets a password, once, until %s:\n", link.ExpiresAt.Format("2 Jan 15:04 MST"))
			}
			fmt.Printf("%s\t%s\n", link.Email, d.Public.JoinPath(link.Path()))
		}
		return nil
	})
}

func printLines(lines []setupsheet.Line, mark string) {
	for _, line := range lines {
		heading := line.Where + ": " + cmp.Or(line.Subject, "no name")
		if line.New && mark == "" {
			heading += " (new)"
		}
		fmt.Println(heading)
		for _, detail := range line.Details() {
			fmt.Println("  " + mark + detail)
		}
	}
}

type siteExport struct {
	File string `arg:"" optional:"" help:"The file to make: a workbook if it ends in .xlsx, and otherwise CSV. Default: CSV on standard output."`
}

func (c siteExport) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) (err error) {
		users, err := d.Accounts.Users(ctx)
		if err != nil {
			return err
		}
		export, out := setupsheet.NewExport(directory, users), os.Stdout
		if c.File != "" && c.File != "-" {
			if out, err = createExport(c.File); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, out.Close()) }()
		}
		if strings.EqualFold(filepath.Ext(c.File), ".xlsx") {
			return export.WriteWorkbook(out)
		}
		return export.WriteCSV(out)
	})
}
