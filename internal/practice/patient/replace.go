package patient

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nyaruka/phonenumbers"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

// The most that a list may hold, besides the limits of any table.
const (
	MaxPatients = 1_000_000
	MaxNumbers  = 2_000_000 // counted for each patient who has them
	// MaxSharing allows for a care home. A number that more patients have is a stand-in, and its names would be no hint.
	MaxSharing = 200

	// batchSize is how many numbers are in memory at a time.
	batchSize = 5000
)

var errTooMany = refusal.TooLarge("the file has more than %d patients or %d numbers, which is the limit: leave out former patients", MaxPatients, MaxNumbers)

// Erased recognises the numbers of callers who were erased.
type Erased struct {
	Has func(number string) bool
	// Incomplete means that some cannot be recognised, for want of their key.
	Incomplete bool
}

// Store changes the list.
type Store struct {
	Pool       *pgxpool.Pool // with no statement timeout
	ReadErased func(context.Context, postgres.Querier) (Erased, error)
	Now        func() time.Time
}

// Upload is a file of patients, as CSV or a workbook.
type Upload struct {
	File io.Reader
	By   string
	// Region is the country of numbers with no country code. Without it, it is that of the sites' own numbers.
	Region string
}

// Replace puts a new list in place of the old, whole or not at all. Until then, everyone sees the old.
func (s Store) Replace(ctx context.Context, u Upload) (list List, err error) {
	region := strings.ToUpper(strings.TrimSpace(u.Region))
	if region = cmp.Or(map[string]string{"UK": "GB"}[region], region); region != "" && !phonenumbers.GetSupportedRegions()[region] {
		return List{}, refusal.Invalid("that is not a country: give its two letters, such as US or GB")
	}
	file, err := table.Open(u.File)
	if err != nil {
		return List{}, err
	}
	defer file.Close()
	columns, err := findColumns(file)
	if err != nil {
		return List{}, err
	}
	directory, err := practice.Load(ctx, s.Pool)
	if err != nil {
		return List{}, err
	}
	err = edit(ctx, s.Pool, func(tx pgx.Tx) (err error) {
		w := writer{q: practicedb.New(tx), seed: maphash.MakeSeed(), patients: map[uint64]int32{}, dropped: map[int32]bool{}}
		// Read under the lock: an erasure that is not yet recorded will find the new list.
		if w.erased, err = s.ReadErased(ctx, tx); err != nil {
			return err
		}
		if _, err := w.q.PatientsClear(ctx); err != nil {
			return fmt.Errorf("remove the old patient list: %w", err)
		}
		if err := w.addAll(ctx, newRowReader(columns, directory, region, &w.omitted)); err != nil {
			return err
		}
		if list, err = w.finish(ctx); err != nil {
			return fmt.Errorf("store the patient list: %w", err)
		}
		if !list.Exists() {
			return refusal.Invalid("%s", strings.TrimSuffix(strings.Join(append([]string{"the file has no patient with a name and a phone number."}, list.Notes...), " "), "."))
		}
		list.UploadedAt, list.UploadedBy, list.Notes = s.Now(), u.By, append(columns.notes(), list.Notes...)
		return w.q.PatientListPut(ctx, practicedb.PatientListPutParams(list))
	})
	if err != nil {
		return List{}, err
	}
	return list, nil
}

// Clear removes the list, and reports whether there was one.
func (s Store) Clear(ctx context.Context) (existed bool, err error) {
	err = edit(ctx, s.Pool, func(tx pgx.Tx) error {
		lists, err := practicedb.New(tx).PatientsClear(ctx)
		existed = lists > 0
		return err
	})
	if err != nil {
		return false, fmt.Errorf("remove the patient list: %w", err)
	}
	return existed, nil
}

// Erase removes each number with an ending that erased picks, and every patient listed under it, from their
// other numbers too. forget is given each number's names in the same transaction, since nothing knows them afterwards.
func Erase(ctx context.Context, pool *pgxpool.Pool, ending string, erased func(number string) bool, forget func(pgx.Tx, map[string][]string) error) error {
	err := edit(ctx, pool, func(tx pgx.Tx) error {
		names := map[string][]string{}
		numbers, err := practicedb.New(tx).PatientNumbersEndingIn(ctx, ending)
		for _, number := range numbers {
			if err == nil && erased(number) {
				names[number], err = practicedb.New(tx).PatientsErase(ctx, number)
			}
		}
		if err != nil || len(names) == 0 {
			return err
		}
		return forget(tx, names)
	})
	if err != nil {
		return fmt.Errorf("erase from the patient list: %w", err)
	}
	return nil
}

func edit(ctx context.Context, pool *pgxpool.Pool, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if err := practicedb.New(tx).PatientsLock(ctx); err != nil {
			return fmt.Errorf("lock the patient list: %w", err)
		}
		return change(tx)
	})
}

// writer stores one list.
type writer struct {
	q       *practicedb.Queries
	erased  Erased
	omitted omissions

	seed     maphash.Seed
	patients map[uint64]int32 // by a hash of who they are, since a file may give each number a row
	dropped  map[int32]bool   // those with an erased number
	batch    practicedb.PatientsAddParams
	numbers  int
}

func (w *writer) addAll(ctx context.Context, reader rowReader) error {
	for row, err := range reader.sheet.Rows(reader.separator, reader.header.Line) {
		if err != nil {
			return refusal.From(err) // It names the line, and quotes none of it.
		}
		if e, ok := reader.entry(row); ok {
			w.add(e, row.Line)
		}
		if len(w.patients) > MaxPatients || w.numbers > MaxNumbers {
			return errTooMany
		}
		// By lines too, so that a long run of rows that are left out does not leave the transaction idle.
		if len(w.batch.Numbers) >= batchSize || row.Line%batchSize == 0 {
			if err := w.flush(ctx); err != nil {
				return fmt.Errorf("store the patient list: %w", err)
			}
		}
	}
	return nil
}

func (w *writer) add(e entry, line int) {
	words := searchWords(e.Name)
	who := maphash.String(w.seed, words+"\x00"+cmp.Or(e.ID, strings.Join(e.numbers, "")))
	if w.patients[who] == 0 {
		w.patients[who] = int32(len(w.patients) + 1)
	}
	patient, b := w.patients[who], &w.batch
	if w.dropped[patient] || slices.ContainsFunc(e.numbers, w.erased.Has) {
		w.dropped[patient] = true
		w.omitted.add(erasedNumber, line)
		return
	}
	for _, number := range e.numbers {
		b.Numbers, b.Patients, b.SiteIds = append(b.Numbers, number), append(b.Patients, patient), append(b.SiteIds, e.siteID)
		b.Names, b.Words, b.RecordIds = append(b.Names, e.Name), append(b.Words, words), append(b.RecordIds, e.ID)
	}
	w.numbers += len(e.numbers)
}

func (w *writer) flush(ctx context.Context) error {
	batch := w.batch
	w.batch = practicedb.PatientsAddParams{}
	return w.q.PatientsAdd(ctx, batch)
}

// finish takes out what only the whole file shows to be unwanted, and counts the rest.
func (w *writer) finish(ctx context.Context) (List, error) {
	if err := w.flush(ctx); err != nil {
		return List{}, err
	}
	if err := w.q.PatientsDrop(ctx, slices.Collect(maps.Keys(w.dropped))); err != nil {
		return List{}, err
	}
	common, err := w.q.PatientsDropCommonNumbers(ctx, MaxSharing)
	if err != nil {
		return List{}, err
	}
	notes := w.omitted.notes()
	if common > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s that more than %d patients share.", count(int(common), "number"), MaxSharing))
	}
	if w.erased.Incomplete {
		notes = append(notes, "Some erasures were made with a key that Callvault no longer has, so the list may name those callers. Put the key back and upload again, or erase them again.")
	}
	totals, err := w.q.PatientsCount(ctx)
	return List{Patients: totals.Patients, Numbers: totals.Numbers, Notes: notes}, err
}
