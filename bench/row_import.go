package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/xuri/excelize/v2"

	"callvault/internal/app"
	"callvault/internal/ingest/importer"
	"callvault/internal/practice"
)

// imports runs once for each kind of file, being long. Only CSV has a target.
func (b *bench) imports(ctx context.Context) (lines []line, err error) {
	for _, kind := range []struct {
		name, title string
		ids         bool
	}{{"calls.csv", "CSV", true}, {"no-ids.csv", "CSV without ids", false}, {"calls.xlsx", ".xlsx", true}} {
		path, write := filepath.Join(b.folder, kind.name), writeCSV
		if filepath.Ext(path) == ".xlsx" {
			write = writeWorkbook
		}
		if err := write(path, loggedCalls(b.logRows, kind.ids)); err != nil {
			return lines, err
		}
		took, peak, err := b.importOnce(ctx, path)
		if err != nil {
			return lines, err
		}
		l := line{
			measure: fmt.Sprintf("An import of %s rows, %s, until every call is written: time and peak memory", count(b.logRows), kind.title),
			result:  fmt.Sprintf("%.0f s, %s", took.Seconds(), megabytes(peak)),
		}
		if kind.title == "CSV" && b.logRows == logRowsDefault {
			l.target, l.verdict = "45 s, 200 MB", judge(took <= 45*time.Second && peak <= 200e6)
		}
		lines = append(lines, l)
	}
	return lines, nil
}

func (b *bench) importOnce(ctx context.Context, path string) (took time.Duration, peak float64, err error) {
	db, err := b.emptyDatabase(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, db.release()) }()
	if err := db.addPractice(ctx, usualSites); err != nil {
		return 0, 0, err
	}
	o := processConfig{Contender: callvault, DatabaseURL: db.url, DataDir: db.dataDir, Import: path}
	if o.Profile, err = b.profilePath("import-" + filepath.Base(path)); err != nil {
		return 0, 0, err
	}
	if _, err := db.Exec(ctx, "CHECKPOINT"); err != nil {
		return 0, 0, err
	}
	began := time.Now()
	p, err := startProcess(o)
	if err != nil {
		return 0, 0, err
	}
	took, peak = time.Since(began), p.peakMemory()
	var written int
	if err = db.QueryRow(ctx, "SELECT count(*) FROM calls").Scan(&written); err == nil && written != b.logRows {
		err = fmt.Errorf("%d calls were written, of %d", written, b.logRows)
	}
	return took, peak, errors.Join(err, p.stop())
}

// runImport does what `callvault import` does, says so, and stays for its memory to be read.
func runImport(ctx context.Context, o processConfig) error {
	in, err := os.Open(o.Import)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	db := database{url: o.DatabaseURL, dataDir: o.DataDir}
	err = db.edit(ctx, func(d *app.Data) error {
		directory, err := new(practice.Cache).Refresh(ctx, d.Pool)
		if err != nil {
			return err
		}
		file, err := importer.Check(in, importer.Options{Zone: "UTC"}, directory)
		if err != nil {
			return err
		}
		_, err = d.Importer().Store(ctx, file, "calls", "bench")
		if file.Close(); err != nil {
			return err
		}
		return d.FinishImports(ctx)
	})
	if err == nil {
		fmt.Println("imported")
		<-ctx.Done()
	}
	return err
}

// loggedCalls is a header and a year of calls from 60,000 callers, oldest first.
func loggedCalls(n int, ids bool) iter.Seq[[]any] {
	return func(yield func([]any) bool) {
		random, start := rand.New(rand.NewPCG(1, 1)), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
		more := yield([]any{"provider_call_id", "site", "started_at", "from", "to", "outcome", "wait_s", "talk_s", "total_s", "agent"})
		for i := 0; more && i < n; i++ {
			id, site, caller := "", random.IntN(usualSites), random.IntN(60_000)
			if ids {
				id = fmt.Sprintf("%016x", random.Uint64())
			}
			outcome, wait, talk, agent := "answered", random.IntN(120), 20+random.IntN(300), fmt.Sprint("Desk ", random.IntN(8))
			if random.IntN(5) == 0 {
				outcome, talk, agent = "abandoned", 0, ""
			}
			at := start.Add(365 * 24 * time.Hour / time.Duration(n) * time.Duration(i)).Truncate(time.Second)
			from := fmt.Sprintf("+1312%03d01%02d", 200+caller/100, caller%100)
			more = yield([]any{id, slugOf(site), at, from, simulatedSite(site).Line, outcome, wait, talk, wait + talk, agent})
		}
	}
}

func writeCSV(path string, rows iter.Seq[[]any]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := csv.NewWriter(file)
	for row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if at, ok := cell.(time.Time); ok {
				cell = at.Format(time.DateTime)
			}
			cells[i] = fmt.Sprint(cell)
		}
		_ = out.Write(cells) // Error reports it.
	}
	out.Flush()
	return cmp.Or(out.Error(), file.Close())
}

func writeWorkbook(path string, rows iter.Seq[[]any]) error {
	book := excelize.NewFile()
	defer func() { _ = book.Close() }()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	number := 0
	for row := range rows {
		number++
		if err := sheet.SetRow(fmt.Sprint("A", number), row); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.SaveAs(path)
}
