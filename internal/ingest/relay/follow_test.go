package relay

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// folder is a log folder in which each write is a minute after the last.
type folder struct {
	t     *testing.T
	dir   string
	clock time.Time
}

func (f *folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *folder) path(suffix string) string { return filepath.Join(f.dir, "log"+suffix) }

func (f *folder) text(suffix string) []byte {
	text, _ := os.ReadFile(f.path(suffix))
	return text
}

func (f *folder) write(suffix, more string) {
	f.clock = f.clock.Add(time.Minute)
	f.must(os.WriteFile(f.path(suffix), append(f.text(suffix), more...), 0o600))
	f.must(os.Chtimes(f.path(suffix), f.clock, f.clock))
}

func (f *folder) rename(from, to string) { f.must(os.Rename(f.path(from), f.path(to))) }

// compress keeps the file's time, as gzip does.
func (f *folder) compress(suffix string) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(f.text(suffix))
	f.must(w.Close())
	info, err := os.Stat(f.path(suffix))
	f.must(err)
	f.must(os.WriteFile(f.path(suffix+".gz"), packed.Bytes(), 0o600))
	f.must(os.Chtimes(f.path(suffix+".gz"), info.ModTime(), info.ModTime()))
	f.must(os.Remove(f.path(suffix)))
}

func TestEachNewLineOfALogIsReadOnce(t *testing.T) {
	var many []string
	for n := range 3000 {
		many = append(many, fmt.Sprint(n, strings.Repeat("x", 500)))
	}
	// look is a moment at which the relay may or may not be running.
	cases := map[string]struct {
		happens func(f *folder, look func())
		want    []string
	}{
		"half a line": {func(f *folder, look func()) { f.write("", "a\r\nb"); look(); f.write("", "c\nd") }, []string{"a", "bc"}},
		"renamed under its writer": {func(f *folder, look func()) {
			f.write("", "a\n")
			f.rename("", ".1")
			f.write("", "")
			look()
			f.write(".1", "b\n")
			look()
			f.write("", "c\n")
		}, []string{"a", "b", "c"}},
		"copied and emptied": {func(f *folder, look func()) {
			f.write("", "a\n")
			look()
			f.write("", "b\n")
			f.write(".1", string(f.text("")))
			look()
			f.must(os.Truncate(f.path(""), 0))
			f.write("", "c is longer than all that came before it\n")
		}, []string{"a", "b", "c is longer than all that came before it"}},
		"rotated twice and compressed": {func(f *folder, look func()) {
			f.write("", "a\n")
			f.rename("", "-20260301")
			f.compress("-20260301")
			look()
			f.write("", "b\ncut")
			f.rename("", "-20260302")
			f.compress("-20260302")
			f.write("", "c\n")
		}, []string{"a", "b", "c"}},
		"deleted": {func(f *folder, look func()) { f.must(os.Remove(f.path(""))); look(); f.write("", "a\n") }, []string{"a"}},
		"other files": {func(f *folder, _ func()) {
			f.write(".bak", "no\n")
			f.write("ger", "no\n")
			f.write(".5.gz", "not compressed at all\n")
			f.write("", "a\n")
		}, []string{"a"}},
		"an endless line":    {func(f *folder, _ func()) { f.write("", strings.Repeat("x", readBytes+2*longestLine)+"\na\n") }, []string{"a"}},
		"more than one read": {func(f *folder, _ func()) { f.write("", strings.Join(many, "\n")+"\n") }, many},
	}
	for name, c := range cases {
		for _, running := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", running ", running), func(t *testing.T) {
				f := &folder{t: t, dir: t.TempDir(), clock: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
				f.write(".2", "older\n")
				f.write("", "old\n")
				var got []string
				positions := map[string]position{}
				// Each look is by a new follower, which has only the saved position.
				look := func() {
					followers, err := followLogs(f.dir, []string{"log"}, positions)
					f.must(err)
					for more := true; more; more = followers[0].unread {
						lines, err := followers[0].read()
						f.must(err)
						got, positions["log"] = append(got, lines...), followers[0].at
					}
				}
				look()
				c.happens(f, func() {
					if running {
						look()
					}
				})
				look()
				if look(); !slices.Equal(got, c.want) {
					t.Errorf("got %d lines: %.20q", len(got), got[:min(len(got), 9)])
				}
			})
		}
	}
}

func TestALogThatDoesNotExistYetIsReadFromItsStart(t *testing.T) {
	f := &folder{t: t, dir: t.TempDir(), clock: time.Now()}
	followers, err := followLogs(f.dir, []string{"log", "no/such"}, nil)
	f.must(err)
	f.write("", "a\n")
	if lines, err := followers[0].read(); err != nil || !slices.Equal(lines, []string{"a"}) {
		t.Errorf("got %q, %v", lines, err)
	}
}
