package nightly

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/backup"
)

const (
	timeLayout = "2006-01-02T150405Z"
	extension  = ".zip.age"
)

// File is one of this installation's scheduled backups.
type File struct {
	Name    string
	TakenAt time.Time
	Bytes   int64
}

func (f File) day() string { return f.TakenAt.Format(time.DateOnly) }

// folder is a place for backups, which other installations and programs may be using too.
type folder struct {
	path         string
	installation uuid.UUID
}

func (f folder) prefix() string { return "callvault-" + f.installation.String()[:8] + "-" }

func (f folder) pathFor(takenAt time.Time) string {
	return filepath.Join(f.path, f.prefix()+takenAt.UTC().Format(timeLayout)+extension)
}

// takenAt fails for any name that pathFor would not give.
func (f folder) takenAt(name string) (time.Time, bool) {
	at, err := time.Parse(timeLayout, strings.TrimSuffix(strings.TrimPrefix(name, f.prefix()), extension))
	return at, err == nil && filepath.Base(f.pathFor(at)) == name
}

// list returns the backups, newest first, and the names of drafts.
func (f folder) list() (files []File, drafts []string, err error) {
	entries, err := os.ReadDir(f.path)
	for _, entry := range slices.Backward(entries) {
		stem, rest, _ := strings.Cut(entry.Name(), extension)
		at, ours := f.takenAt(stem + extension)
		if !ours || !entry.Type().IsRegular() {
			continue
		}
		if strings.HasSuffix(rest, backup.DraftSuffix) {
			drafts = append(drafts, entry.Name())
		} else if info, err := entry.Info(); err == nil && entry.Name() == stem+extension {
			files = append(files, File{entry.Name(), at, info.Size()})
		}
	}
	return files, drafts, err
}

// prune deletes drafts, and all but the backups of the newest days that have one. It counts such days and not
// files or age, so that neither a run of extra backups nor a run of failures pushes good ones out. It needs the lock.
func (f folder) prune(keepDays int, lastGood string, now time.Time) error {
	files, unwanted, err := f.list()
	// Files dated by a clock that had leapt go first, or they would hold their places for good.
	if believable := slices.IndexFunc(files, func(file File) bool { return !believed(file.TakenAt, now).IsZero() }); believable > 0 {
		files = slices.Concat(files[believable:], files[:believable])
	}
	days := map[string]bool{}
	for _, file := range files {
		if days[file.day()] = true; len(days) > keepDays && file.Name != filepath.Base(lastGood) {
			unwanted = append(unwanted, file.Name)
		}
	}
	for _, name := range unwanted {
		err = errors.Join(err, os.Remove(filepath.Join(f.path, name)))
	}
	return err
}
