// Package exporter writes calls as CSV or a workbook, with how far each one's day can be trusted.
package exporter

import (
	"cmp"
	"context"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
	"callvault/internal/provider/calllog"
)

// Export is the calls that a filter picks, not yet read.
type Export struct {
	reader    *report.Reader
	directory *practice.Directory
	filter    report.Filter
	coverage  report.Completeness
}

// Prepare reads what must be known before the first call is written.
func Prepare(ctx context.Context, reader *report.Reader, directory *practice.Directory, filter report.Filter) (*Export, error) {
	// Every day is judged by itself, and no call is older than this.
	days, oldest := filter.Range, practice.Date{Year: 1970, Month: 1, Day: 1}
	if !days.From.IsZero() && oldest.After(days.From) {
		days.From = oldest
	}
	coverage, err := reader.Coverage(ctx, days)
	return &Export{reader: reader, directory: directory, filter: filter, coverage: coverage}, err
}

// Write writes every call, newest first, and closes the log if it is whole.
func (e *Export) Write(ctx context.Context, log Log) (calls int, err error) {
	sites := make(map[int32]report.SiteCoverage, len(e.coverage.Sites))
	for _, s := range e.coverage.Sites {
		sites[s.Site.ID] = s
	}
	for c, err := range e.reader.Export(ctx, e.filter) {
		// The context too, since thousands of calls have been read ahead, and the reader may have lost the right to them.
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return calls, err
		}
		s, row := sites[c.SiteID], calllog.RowOf(c.Call)
		row.ID, row.Source, row.Site = c.ID.String(), c.Source, s.Site.Slug
		row.AgentName, row.QueueName = e.directory.StaffName(c.Agent), e.directory.QueueName(c.Queue)
		row.StartedAt = c.StartedAt.In(cmp.Or(s.Site.Zone, time.UTC))
		row.Patients = patient.Names(c.Patients)
		// A day that has a call is never without data, though it may have begun since Prepare.
		if row.Coverage = string(s.Standing(s.Site.Day(c.StartedAt))); row.Coverage == string(report.NoData) {
			row.Coverage = string(report.Provisional)
		}
		if err := log.Write(row); err != nil {
			return calls, err
		}
		calls++
	}
	return calls, log.Close()
}

// Stretch is some days in a row at one site.
type Stretch struct {
	Site     string
	From, To practice.Date
}

// String writes the stretch as "north 2026-03-02" or "north 2026-03-02/2026-03-04".
func (s Stretch) String() string {
	if s.From == s.To {
		return s.Site + " " + s.From.String()
	}
	return s.Site + " " + s.From.String() + "/" + s.To.String()
}

// Days lists the sites' days of one standing. The rows cannot, since a day
// whose calls were all lost has none, and a row that is no call would be counted as one.
func (e *Export) Days(standing report.Standing) []Stretch {
	var all []Stretch
	for _, s := range e.coverage.Sites {
		for i, day := range s.Days {
			switch {
			case day.Standing != standing, s.Site.ID == call.Unassigned:
			case i > 0 && s.Days[i-1].Standing == standing:
				all[len(all)-1].To = day.Date
			default:
				all = append(all, Stretch{s.Site.Slug, day.Date, day.Date})
			}
		}
	}
	return all
}

// FileName says what the export holds, and whether calls are known to be missing from it.
func (e *Export) FileName(format Format) string {
	name := "calls"
	if sites := e.filter.Sites; len(sites) == 1 && sites[0].Slug != "" {
		name += "-" + sites[0].Slug
	}
	switch from, to := e.filter.From, e.filter.To; {
	case !from.IsZero() && from == to:
		name += "-" + from.String()
	case !from.IsZero() && !to.IsZero():
		name += "-" + from.String() + "-to-" + to.String()
	case !from.IsZero():
		name += "-from-" + from.String()
	case !to.IsZero():
		name += "-to-" + to.String()
	}
	if len(e.Days(report.Gap)) > 0 {
		name += "-with-known-gaps"
	}
	return name + string(format)
}

// List joins the first most stretches with commas, and ends in "more" if that is not all.
func List(stretches []Stretch, most int) string {
	var parts []string
	for _, s := range stretches[:min(len(stretches), most)] {
		parts = append(parts, s.String())
	}
	if len(stretches) > most {
		parts = append(parts, "more")
	}
	return strings.Join(parts, ", ")
}
