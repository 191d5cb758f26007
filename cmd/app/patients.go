package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"callvault/internal/app"
	"callvault/internal/practice/patient"
)

type patientsCommand struct {
	Import patientsImportCommand `cmd:"" help:"Replace the list with the patients in a file."`
	Clear  patientsClearCommand  `cmd:"" help:"Remove the list, and every name on it."`
}

type patientsImportCommand struct {
	File   string `arg:"" help:"CSV or .xlsx with a name and any number of phone columns, and optionally id and site. - reads standard input."`
	Region string `placeholder:"CC" help:"Country, such as US, of numbers with no country code. Default: that of the sites' own numbers."`
}

func (c patientsImportCommand) Run(ctx context.Context, s *settings) error {
	var in io.Reader = os.Stdin
	if c.File != "-" {
		f, err := os.Open(c.File)
		if err != nil {
			return fmt.Errorf("read the patient list: %w: check the path", err)
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	return s.change(ctx, func(d *app.Data) (string, error) {
		list, err := d.Patients().Replace(ctx, patient.Upload{File: in, By: systemUser(), Region: c.Region})
		if err != nil {
			return "", fmt.Errorf("the patient list was not changed: %w", err)
		}
		return strings.Join(append([]string{list.Summary()}, list.Notes...), "\n"), nil
	})
}

type patientsClearCommand struct{}

func (patientsClearCommand) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		if existed, err := d.Patients().Clear(ctx); !existed {
			return "There was no patient list.", err
		}
		return "The patient list is removed. Backups made earlier still have it.", nil
	})
}
