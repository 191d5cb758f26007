// Package importer brings logged calls into the vault. It checks a whole file
// before it stores any of it, and leaves out the calls that we hold already.
package importer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/providers"
)

const (
	longestID = 200
	// maxSameIDAndStart is how many different calls may have one id and begin in one second.
	maxSameIDAndStart = 20
)

// File is a log that was read to its end and found good.
type File struct {
	directory *practice.Directory
	rows      []row
	summary   Summary
	// lastUnnamed is the latest start of a row without an id.
	lastUnnamed time.Time
}

// fileCheck is a file that is being read.
type fileCheck struct {
	*File
	now    time.Time
	counts map[string]int    // of rows with some content, or with some id and start
	withID map[string][2]int // the places of the first and the latest row with an id
}

// row is a call that may be stored.
type row struct {
	imported.Row
	siteID int32
	// claimedID is the id column's, which is all that names a call whose provider_call_id was cut from an export.
	claimedID uuid.UUID
	renamed   bool // its own id was another call's
}

func (r *row) isUnnamed() bool { return strings.HasPrefix(r.ProviderCallID, imported.Unnamed) }

func (r *row) id() uuid.UUID { return call.ID(r.Provider, r.ProviderCallID) }

// fold gives the call that the row makes by itself.
func (r *row) fold(sites call.Mapping) call.Call {
	c, _ := call.Fold([]call.Fact{r.Fact()}, sites)
	c.ID = r.id()
	return c
}

// isCall reports whether the row is a call that has its id.
func (r *row) isCall(c call.Call, sites call.Mapping) bool {
	const shortestUnique = 20 // CALL17 has the form of a provider's ids, but is a counter.
	return call.SameCall(r.fold(sites), c, providers.Named(r.Provider).GlobalIDs && len(r.ProviderCallID) >= shortestUnique)
}

// Check reads a file. Any error is a refusal of the file or the options, names the cure, and quotes no caller's number.
func Check(r io.Reader, opts Options, directory *practice.Directory) (*File, error) {
	f, err := check(r, opts, directory)
	if err != nil {
		return nil, refusal.From(err)
	}
	return f, nil
}

func check(r io.Reader, opts Options, directory *practice.Directory) (*File, error) {
	reading, err := opts.reading(directory)
	if err != nil {
		return nil, err
	}
	fallback, err := slugOf(directory, opts.Site)
	if err != nil {
		return nil, fmt.Errorf("--site: %w", err)
	}
	log, err := calllog.ReadAny(r, reading)
	if err != nil {
		return nil, err
	}
	f := &File{directory: directory, summary: Summary{Format: log.Format, NotCalls: log.NotCalls}}
	f.summary.Calls = len(log.Rows)
	f.rows = make([]row, 0, len(log.Rows))
	c := fileCheck{File: f, now: cmp.Or(opts.Now, time.Now()), counts: make(map[string]int, len(log.Rows)), withID: map[string][2]int{}}
	for _, logged := range log.Rows {
		if logged.Live() {
			f.summary.Live++
			continue
		}
		logged.Site, err = slugOf(directory, cmp.Or(logged.Site, fallback))
		if err == nil {
			err = c.add(logged)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", logged.Line, err)
		}
	}
	return f, nil
}

// add takes a finished call.
func (f fileCheck) add(l calllog.Row) error {
	r := row{Row: imported.Row{
		ProviderCallID: l.ProviderCallID, Site: l.Site, Queue: l.Queue, Direction: l.Direction, From: l.From, To: l.To,
		Extension: l.Extension, Rang: l.Rang, Outcome: l.Outcome, Inferred: l.Inferred, Agent: l.Agent,
		StartedAt: l.StartedAt.UTC(), AnsweredAt: l.AnsweredAt.UTC(), EndedAt: l.EndedAt.UTC(),
		WaitS: l.WaitS, TalkS: l.TalkS, TotalS: l.TotalS, Settled: l.Settled, Recovered: l.Recovered,
		Blocked: l.Blocked, Stranded: l.Stranded, Machine: l.Machine,
	}}
	r.claimedID, _ = uuid.Parse(l.ID) // Another system's id is of no use, and no harm.
	var exported bool
	r.Provider, exported = providers.OwnerOf(r.ProviderCallID, r.claimedID, f.spacesOf(l)...)
	if err := f.checkRow(&r, exported); err != nil {
		return err
	}
	// What an export leaves empty is unknown, and must come back so.
	if !exported {
		if f.summary.Format == calllog.Callvault && r.Site == "" && r.To == "" {
			return errors.New("the call has neither a site nor a to number: fill one in, or name its site with --site")
		}
		r.fillTimes(f.summary.Format == calllog.Callvault)
	}

	if l.Repeat {
		f.summary.Repeated++
		return nil
	}
	if r.ProviderCallID == "" {
		content := r.content()
		f.counts[content]++
		r.ProviderCallID = fmt.Sprintf("%s%s-%d", imported.Unnamed, content, f.counts[content])
	}
	earlier, met := f.withID[r.Key()]
	if !met {
		earlier[0] = len(f.rows)
	} else if r.isUnnamed() || r.isCall(f.rows[earlier[0]].fold(f.directory), f.directory) || r.isCall(f.rows[earlier[1]].fold(f.directory), f.directory) {
		f.summary.Repeated++ // Store finds a repeat of any row between those two.
		return nil
	} else if twin := imported.OtherID(r.ProviderCallID, r.StartedAt, 1); f.counts[twin] < maxSameIDAndStart {
		f.counts[twin]++
	} else {
		return fmt.Errorf("over %d different calls have this id and start: check that the columns are under the right headers", maxSameIDAndStart)
	}
	f.withID[r.Key()] = [2]int{earlier[0], len(f.rows)}
	if r.isUnnamed() && r.StartedAt.After(f.lastUnnamed) {
		f.lastUnnamed = r.StartedAt
	}
	r.siteID = r.fold(f.directory).SiteID
	f.rows = append(f.rows, r)
	return nil
}

// checkRow refuses what no call can be. An export's lengths are a provider's, and must go back in as they are.
func (f fileCheck) checkRow(r *row, exported bool) error {
	if len(r.ProviderCallID) > longestID {
		return fmt.Errorf("the call's id is over %d bytes long: check that the columns are under the right headers", longestID)
	}
	if err := r.checkTimes(f.now); err != nil || exported {
		return err
	}
	// A provider's own log is read by rules that know its oddities.
	if err := r.checkLongest(); err != nil || f.summary.Format != calllog.Callvault {
		return err
	}
	return r.checkAgreement()
}

// fillTimes works out the times and lengths that follow from the others. A
// wait never does, since the time before an answer may have been spent in a menu.
func (r *row) fillTimes(talksToTheEnd bool) {
	switch {
	case r.EndedAt.IsZero() && r.TotalS != nil:
		r.EndedAt = r.StartedAt.Add(time.Duration(*r.TotalS) * time.Second)
	case !r.EndedAt.IsZero() && r.TotalS == nil:
		r.TotalS = secondsBetween(r.StartedAt, r.EndedAt)
	}
	switch {
	case !talksToTheEnd || r.Outcome != call.Answered || r.EndedAt.IsZero():
	case r.AnsweredAt.IsZero() && r.TalkS != nil:
		if at := r.EndedAt.Add(-time.Duration(*r.TalkS) * time.Second); !at.Before(r.StartedAt) {
			r.AnsweredAt = at
		}
	case !r.AnsweredAt.IsZero() && r.TalkS == nil:
		r.TalkS = secondsBetween(r.AnsweredAt, r.EndedAt)
	}
}

// secondsBetween is nil for a length that no call has.
func secondsBetween(from, to time.Time) *int32 {
	d := to.Sub(from).Round(time.Second)
	if d < 0 || d > 7*24*time.Hour {
		return nil
	}
	return call.Seconds(int32(d / time.Second))
}

// content names a row by what it says, however that was spelled. The site
// counts only when no number stands for it, so that adding --site to a second
// import of a file does not make its calls new. Changing this would.
func (r *row) content() string {
	place := r.To
	if place == "" {
		place = cmp.Or(r.Extension, r.Site)
	}
	parts := []string{r.StartedAt.Format(time.RFC3339Nano), string(r.Direction), r.From, place, string(r.Outcome), r.Queue, r.Agent}
	for _, seconds := range []*int32{r.WaitS, r.TalkS, r.TotalS} {
		if parts = append(parts, ""); seconds != nil {
			parts[len(parts)-1] = fmt.Sprint(*seconds)
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:12])
}

// slugOf finds a site by its short name or its full one, in any case.
func slugOf(directory *practice.Directory, name string) (string, error) {
	if site, ok := directory.SiteBySlug(name); ok || name == "" {
		return site.Slug, nil
	}
	sites := directory.AllSites()
	named := func(site practice.Site) bool { return strings.EqualFold(site.Slug, name) }
	if !slices.ContainsFunc(sites, named) {
		named = func(site practice.Site) bool { return strings.EqualFold(site.Name, name) }
	}
	switch i := slices.IndexFunc(sites, named); {
	case i < 0:
		return "", fmt.Errorf(`there is no site %s: add it with "callvault site add", or correct the name`, calllog.Quote(name))
	case slices.ContainsFunc(sites[i+1:], named):
		return "", fmt.Errorf("two sites are called %s: use the short name, such as %s", calllog.Quote(name), sites[i].Slug)
	default:
		return sites[i].Slug, nil
	}
}
