package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/exporter"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

type exportCommand struct {
	File      string         `arg:"" optional:"" help:"The file to make: a workbook if its name ends in .xlsx, and otherwise CSV. Default: standard output."`
	Site      []string       `xor:"sites" placeholder:"SITE" help:"Only this site's calls. Repeat it for more."`
	Group     []string       `sep:"none" xor:"sites" placeholder:"REGION" help:"A region whose sites to export. Repeat for more."`
	From      string         `placeholder:"YYYY-MM-DD" help:"First day, by each site's own clock."`
	To        string         `placeholder:"YYYY-MM-DD" help:"Last day."`
	Outcome   []call.Outcome `enum:"answered,abandoned,voicemail,missed,menu,unknown" placeholder:"OUTCOME" help:"Only calls that ended so: ${enum}. Repeat it for more."`
	Direction call.Direction `enum:",inbound,outbound,internal" default:"" placeholder:"DIRECTION" help:"Only inbound, outbound or internal calls."`
}

func (c exportCommand) Run(ctx context.Context, s *settings) error {
	filter := report.Filter{Outcomes: c.Outcome, Direction: c.Direction}
	var errs [2]error
	filter.From, errs[0] = optionalDate(c.From)
	filter.To, errs[1] = optionalDate(c.To)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if err := filter.Check(); err != nil {
		return err
	}
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		scope, err := scopeOf(directory, c.Site, c.Group)
		if err != nil {
			return err
		}
		filter.Sites, filter.PatientsFor = directory.InScope(scope), &scope
		export, err := exporter.Prepare(ctx, report.NewReader(d.Pool, time.Now), directory, filter)
		if err != nil {
			return err
		}
		calls, err := c.write(ctx, export)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Calls exported: %d.\n", calls)
		if gaps := export.Days(report.Gap); len(gaps) > 0 {
			fmt.Fprintf(os.Stderr, "Warning: calls may be missing on these days: %s.\n", exporter.List(gaps, math.MaxInt))
		}
		if unheard := export.Days(report.NoData); len(unheard) > 0 {
			fmt.Fprintf(os.Stderr, "No data, which is not the same as no calls: %s.\n", exporter.List(unheard, 20))
		}
		return nil
	})
}

func (c exportCommand) write(ctx context.Context, export *exporter.Export) (calls int, err error) {
	out := os.Stdout
	if c.File != "" && c.File != "-" {
		if out, err = createExport(c.File); err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, out.Close()) }()
	}
	format := exporter.CSV
	if strings.EqualFold(filepath.Ext(c.File), string(exporter.Workbook)) {
		format = exporter.Workbook
	}
	log := export.NewLog(out, format)
	if calls, err = export.Write(ctx, log); err != nil {
		log.Abandon()
	}
	return calls, err
}

// createExport makes a file that only its owner may read, since it tells of callers or of who can sign in.
func createExport(name string) (*os.File, error) {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("make the export: %w; name a new file in a folder that you may write to", err)
	}
	return out, nil
}

func optionalDate(text string) (practice.Date, error) {
	if text == "" {
		return practice.Date{}, nil
	}
	return practice.ParseDate(text)
}
