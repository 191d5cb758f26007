package importer

import (
	"fmt"
	"strings"
	"sync"

	"callvault/internal/ingest/layout"
	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

// open chooses how a file is read: by what came with it, by a remembered layout, or as a known format.
// It returns the options with whatever a layout adds to them.
func (f *File) open(file *table.File, opts Options) (*calllog.Reader, Options, error) {
	reading, err := opts.reading(f.directory)
	if err != nil {
		return nil, opts, err
	}
	if opts.Site, err = slugOf(f.directory, opts.Site); err != nil {
		return nil, opts, fmt.Errorf("--site: %w", err)
	}
	known := sync.OnceValues(func() (*calllog.Reader, error) { return calllog.NewReader(file, reading) })
	f.plan, err = layout.Choose(file, layout.Request{
		Columns: opts.Columns, Words: opts.Words, Chosen: opts.Mapping, Ask: opts.Ask, Remembered: opts.Remembered,
		Zone: opts.Zone, Site: opts.Site, DateOrder: strings.ToLower(opts.DateOrder), Region: opts.Region,
	}, f.directory, layout.Known{
		Open: func() error {
			_, err := known()
			return err
		},
		ReadsAsOwn: func(m layout.Mapping) bool {
			trial := &File{directory: f.directory}
			defer trial.Close()
			err := trial.check(file, Options{Zone: m.Zone, Site: m.Site, DateOrder: m.DateOrder, Region: m.Region, Now: opts.Now})
			return err == nil && trial.summary.Format == calllog.Callvault
		},
	})
	if err != nil {
		return nil, opts, err
	}
	if f.plan == nil {
		log, err := known()
		return log, opts, err
	}
	opts.Zone, opts.Site, opts.DateOrder, opts.Region = f.plan.Zone, f.plan.Site, f.plan.DateOrder, f.plan.Region
	if reading, err = opts.reading(f.directory); err != nil {
		return nil, opts, err
	}
	reading.Chosen = f.plan.Layout
	f.summary.Layout = &LayoutUse{Remembered: f.plan.From != nil, Zone: opts.Zone}
	log, err := calllog.NewReader(file, reading)
	return log, opts, err
}

// LayoutUse says how a file with a layout of its own was read.
type LayoutUse struct {
	// Remembered means that nothing was asked, since an earlier file had the same headers.
	Remembered bool   `json:"remembered"`
	Zone       string `json:"tz"`
}

func (u *LayoutUse) note() string {
	note := "The layout is remembered, so the next file with these headers is read in the same way"
	if u.Remembered {
		note = "Read by the layout that is remembered for these headers"
	}
	if u.Zone != "" {
		note += ", with times in " + u.Zone
	}
	return note + "."
}
