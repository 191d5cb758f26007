// Package importer brings logged calls into the vault. It checks a whole file
// before it stores any of it, and leaves out the calls that we hold already.
package importer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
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

// File is a log that was read to its end and found good. It must be closed.
type File struct {
	directory *practice.Directory
	rows      rowFile
	notes     []rowNote // by start
	summary   Summary
	plan      *layout.Plan // if it has a layout of its own
}

// Close gives back the file's scratch space.
func (f *File) Close() { f.rows.Close() }

// Summary says what is known of the file before it is stored.
func (f *File) Summary() Summary { return f.summary }

// Calls yields the call that each row would make by itself.
func (f *File) Calls() iter.Seq2[call.Call, error] {
	return func(yield func(call.Call, error) bool) {
		for rows, err := range f.rows.batches() {
			if err != nil {
				yield(call.Call{}, err)
				return
			}
			for i := range rows {
				if !yield(rows[i].fold(f.directory), nil) {
					return
				}
			}
		}
	}
}

// fileCheck is a file that is being read. It keeps a few bytes of each row.
type fileCheck struct {
	*File
	now   time.Time
	site  string               // of the rows that name none
	twins map[digest]int8      // counts the rows that have an earlier row's id, by id and start
	alike map[digest]alikeRows // by content, of rows without an id
	// Where in notes the first row with an id is, and the latest for the few ids that several rows have.
	first, latest map[digest]int32
}

// alikeRows counts the rows that say the same.
type alikeRows struct {
	inSheet, inFile int32
	sheet           uint32 // the checksum of the latest one's name
}

// digest stands for a text in less memory.
type digest [12]byte

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(sum[:])
}

// Check reads a file. Any error but scratch.ErrDisk is a refusal of the file or the options, names the cure, and quotes no caller's number.
// It is a *layout.QuestionError if somebody must first say how the file is read.
func Check(r io.Reader, opts Options, directory *practice.Directory) (*File, error) {
	file, err := table.Open(r)
	if err != nil {
		return nil, refuse(err)
	}
	defer file.Close()
	return CheckTable(file, opts, directory)
}

// CheckTable is Check for a file that is open already, and stays so.
func CheckTable(file *table.File, opts Options, directory *practice.Directory) (*File, error) {
	f := &File{directory: directory}
	if err := f.check(file, opts); err != nil {
		f.Close()
		return nil, refuse(err)
	}
	return f, nil
}

func refuse(err error) error {
	if errors.Is(err, scratch.ErrDisk) {
		return err
	}
	if q, ok := errors.AsType[*layout.QuestionError](err); ok {
		return q
	}
	return refusal.From(err)
}

func (f *File) check(file *table.File, opts Options) error {
	log, opts, err := f.open(file, opts)
	if err != nil {
		return err
	}
	c := fileCheck{
		File: f, now: cmp.Or(opts.Now, time.Now()), site: opts.Site,
		twins: map[digest]int8{}, alike: map[digest]alikeRows{}, first: map[digest]int32{}, latest: map[digest]int32{},
	}
	f.summary.Format = log.Layout.Format
	skipped, err := log.Each(c.take)
	f.summary.NotCalls, f.summary.Damaged, f.summary.SkippedSheets = skipped.NotCalls, skipped.Damaged, append([]calllog.SkippedSheet{}, skipped.Sheets...)
	slices.SortFunc(f.notes, func(a, b rowNote) int { return cmp.Compare(a.startMs, b.startMs) })
	return err
}

func (f fileCheck) take(l calllog.Row) (err error) {
	if f.summary.Calls++; l.Live() {
		f.summary.Live++
		return nil
	}
	if l.Site, err = slugOf(f.directory, cmp.Or(l.Site, f.site)); err != nil {
		return err
	}
	if l.Site == "" && l.To == "" {
		l.Site, _ = slugOf(f.directory, l.Sheet) // A workbook may have a sheet for each site.
	}
	return f.add(l)
}

// add takes a finished call.
func (f fileCheck) add(l calllog.Row) error {
	r := row{Row: imported.RowOf(l)}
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
		r.fillTimes(f.summary.Format == calllog.Callvault || f.plan != nil && f.plan.OwnColumns)
	}

	if l.Repeat {
		f.summary.Repeated++
		return nil
	}
	if r.ProviderCallID == "" {
		return f.addWithoutID(&r, l.Sheet)
	}
	id := digestOf(r.Key())
	if l.Source == imported.Name && !exported {
		id = digestOf(r.Key() + l.ID) // Calls that were imported before may be of two sources, which only their own ids still show.
	}
	first, met := f.first[id]
	if !met {
		f.first[id] = int32(len(f.notes))
		return f.keep(&r)
	}
	if repeats, err := f.repeats(&r, f.notes[first].place, f.notes[max(first, f.latest[id])].place); repeats || err != nil {
		f.summary.Repeated++
		return err
	}
	f.latest[id] = int32(len(f.notes))
	return f.keep(&r)
}

// addWithoutID names a row by its content and its count among equal rows. Equal rows in two
// sheets are one call, as they are in two files, since one sheet may be an extract of another.
func (f fileCheck) addWithoutID(r *row, sheet string) error {
	content := r.content()
	key, sum := digestOf(content), crc32.ChecksumIEEE([]byte(sheet))
	alike := f.alike[key]
	if alike.sheet != sum {
		alike.sheet, alike.inSheet = sum, 0
	}
	alike.inSheet++
	repeats := alike.inSheet <= alike.inFile
	alike.inFile = max(alike.inFile, alike.inSheet)
	if f.alike[key] = alike; repeats {
		f.summary.Repeated++
		return nil
	}
	r.ProviderCallID = fmt.Sprintf("%s%s-%d", imported.Unnamed, content, alike.inSheet)
	return f.keep(r)
}

func (f fileCheck) keep(r *row) error {
	r.siteID = r.fold(f.directory).SiteID
	f.notes = append(f.notes, rowNote{r.StartedAt.UnixMilli(), f.rows.Size(), r.siteID, r.isUnnamed(), r.Outcome == call.Unknown})
	return f.rows.add(r)
}

// repeats reports whether a row is the first or the latest call with its id. Store finds a repeat of any between those two.
func (f fileCheck) repeats(r *row, places ...int64) (bool, error) {
	if r.isUnnamed() {
		return true, nil
	}
	for _, place := range places {
		if earlier, err := f.rows.at(place); err != nil || r.isCall(earlier.fold(f.directory), f.directory) && !r.isElsewhere(earlier.Row, f.summary.Format) {
			return true, err
		}
	}
	twin := digestOf(imported.OtherID(r.ProviderCallID, r.StartedAt, 1))
	if f.twins[twin]++; f.twins[twin] > maxSameIDAndStart {
		return false, fmt.Errorf("over %d different calls have this id and start: check that the columns are under the right headers", maxSameIDAndStart)
	}
	return false, nil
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

// slugOf finds a site by its short name or its full one, in any case. A merged site keeps
// its own, since a row without an id is known by it, and would count again under another.
func slugOf(directory *practice.Directory, name string) (string, error) {
	if site, ok := directory.EverBySlug(name); ok || name == "" {
		return site.Slug, nil
	}
	sites := directory.EverKnown()
	named := func(site practice.Site) bool { return strings.EqualFold(site.Slug, name) }
	if !slices.ContainsFunc(sites, named) {
		named = func(site practice.Site) bool { return strings.EqualFold(site.Name, name) }
	}
	switch i := slices.IndexFunc(sites, named); {
	case i < 0:
		return "", fmt.Errorf(`there is no site %s: add it with "callvault site add", or correct the name`, calllog.Quote(name))
	case !sites[i].Merged() && slices.ContainsFunc(sites[i+1:], named):
		return "", fmt.Errorf("two sites are called %s: use the short name, such as %s", calllog.Quote(name), sites[i].Slug)
	default:
		return sites[i].Slug, nil
	}
}
