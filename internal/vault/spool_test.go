package vault_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"callvault/internal/platform/installation"
	"callvault/internal/vault"
)

func spooled(n int) vault.Event {
	return vault.Event{
		Delivery: vault.Delivery{Method: "POST", URL: "https://calls.example.org/h?a=b c", Header: http.Header{"X-Sig": {"a: b"}}, Body: fmt.Appendf(nil, "CVS1\x00\xff%d", n)},
		SourceID: 7, Key: fmt.Sprint("e", n), Origin: vault.Webhook, ReceivedAt: start.Add(1234),
	}
}

// spoolOf returns a spool's one file, which holds events 0 to 2, and that file's bytes.
func spoolOf(t *testing.T) (path string, content []byte) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "spool")
	s := vault.NewSpool(dir, 1<<20)
	for n := range 3 {
		must(t, s.Append(spooled(n)))
	}
	s.Close()
	files, _ := filepath.Glob(filepath.Join(dir, "*.spool"))
	content, err := os.ReadFile(files[0])
	must(t, err)
	return files[0], content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type drained struct {
	Events       []vault.Event
	Gaps         int // that cover the events' time of receipt
	DamagedFiles int
}

// drain puts content in the place of a spool file, and beside it the extent if there is one, in a folder of their own.
func drain(t *testing.T, path string, content []byte) drained {
	t.Helper()
	dir := t.TempDir()
	if extent, err := os.ReadFile(path + ".extent"); err == nil {
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)+".extent"), extent, 0o600))
	}
	if content != nil {
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o600))
	}
	s, got, at := vault.NewSpool(dir, 1<<20), drained{Events: []vault.Event{}}, spooled(0).ReceivedAt
	for range 2 {
		must(t, s.Drain(func(group []vault.Event) error {
			got.Events = append(got.Events, group...)
			return nil
		}, func(from, to time.Time) error {
			if !from.After(at) && !to.Before(at) {
				got.Gaps++
			}
			return nil
		}))
	}
	if state := s.State(); state.Bytes != 0 || state.Unreadable != "" {
		t.Errorf("left %+v", state)
	}
	got.DamagedFiles = s.State().DamagedFiles
	return got
}

func wantDrained(t *testing.T, what string, got, want drained) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s:\n%s", what, diff)
	}
}

var all = []vault.Event{spooled(0), spooled(1), spooled(2)}

func TestAFileCutAtAnyByteKeepsEveryWholeEventAndLeavesAGap(t *testing.T) {
	path, content := spoolOf(t)
	for size := range content {
		wantDrained(t, fmt.Sprint("cut at ", size), drain(t, path, content[:size]), drained{all[:size*3/len(content)], 1, 1})
	}
	wantDrained(t, "whole", drain(t, path, content), drained{Events: all})
}

func TestAFileThatIsZeroedOrDeletedLeavesAGap(t *testing.T) {
	path, content := spoolOf(t)
	wantDrained(t, "zeroed", drain(t, path, make([]byte, len(content))), drained{all[:0], 1, 1})
	wantDrained(t, "deleted", drain(t, path, nil), drained{all[:0], 1, 0})
	must(t, os.Remove(path+".extent"))
	wantDrained(t, "zeroed, with no extent", drain(t, path, make([]byte, len(content))), drained{all[:0], 1, 1})
	wantDrained(t, "emptied, with no extent", drain(t, path, []byte{}), drained{all[:0], 1, 1})
	wantDrained(t, "cut, with no extent", drain(t, path, content[:len(content)/2]), drained{all[:1], 1, 1})
}

func TestAWriteTornByACrashIsNoDamage(t *testing.T) {
	path, content := spoolOf(t)
	for size := range len(content) / 3 {
		wantDrained(t, fmt.Sprint("torn at ", size), drain(t, path, slices.Concat(content, content[:size])), drained{Events: all})
	}
}

func TestDamageCostsOnlyItsOwnEventAndTheFileIsKept(t *testing.T) {
	path, content := spoolOf(t)
	for at := len(content) / 3; at < 2*len(content)/3; at++ {
		damaged := slices.Clone(content)
		damaged[at] ^= 0x04
		wantDrained(t, fmt.Sprint("damage at ", at), drain(t, path, damaged), drained{[]vault.Event{spooled(0), spooled(2)}, 1, 1})
	}
}

func TestASpoolThatCannotBeReadIsNotEmpty(t *testing.T) {
	// Permissions would not stop root, but a link to itself stops anyone.
	for _, name := range []string{"spool", "spool/1.spool"} {
		data := t.TempDir()
		link := filepath.Join(data, name)
		must(t, os.MkdirAll(filepath.Dir(link), 0o700))
		must(t, os.Symlink(link, link))
		if state := vault.NewSpool(filepath.Join(data, "spool"), 1<<20).State(); state.Unreadable == "" {
			t.Errorf("%s: %+v", name, state)
		}
	}
}

func TestAnotherInstallationsFilesStayUntilTheyAreAdopted(t *testing.T) {
	data := t.TempDir()
	theirs, ours := installation.Binding{ID: uuid.New()}, installation.Binding{ID: uuid.New()}
	must(t, theirs.Write(data))
	s, held := vault.NewSpool(filepath.Join(data, "spool"), 1<<20), 0
	must(t, s.Append(spooled(0)))
	hold := func(group []vault.Event) error { held += len(group); return nil }

	must(t, ours.Write(data))
	must(t, s.Drain(hold, nil))
	if state := s.State(); held != 0 || state.Events != 1 || !strings.Contains(state.Unreadable, "callvault adopt") {
		t.Errorf("%d held, leaving %+v", held, state)
	}
	must(t, ours.MovedTo(ours.ID, false, s.Installations()...).Write(data))
	must(t, s.Drain(hold, nil))
	if state := s.State(); held != 1 || state.Events != 0 || state.Unreadable != "" {
		t.Errorf("%d held, leaving %+v", held, state)
	}
}

// A spool left by this release must be read by every later one.
func TestTheSpoolFormatStaysReadable(t *testing.T) {
	content, err := os.ReadFile("testdata/v1.spool")
	if err != nil {
		t.Fatal(err)
	}
	wantDrained(t, "the first release's file", drain(t, "1.spool", content), drained{Events: all})
}

func TestNothingIsLostBetweenWritersAndAFailingDrainInAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	writer, drainer := vault.NewSpool(dir, 1<<20), vault.NewSpool(dir, 1<<20)
	seen, calls := map[string]bool{}, 0
	hold := func(group []vault.Event) error {
		if calls++; calls%3 == 1 {
			return errors.New("the database went away")
		}
		for _, e := range group {
			seen[e.Key] = true
		}
		return nil
	}

	gap := func(time.Time, time.Time) error {
		t.Error("a whole file was taken for a damaged one")
		return nil
	}

	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for n := range 25 {
				if err := writer.Append(spooled(w*25 + n)); err != nil {
					t.Error(err)
				}
				if n%5 == 4 {
					writer.Close()
				}
			}
		})
	}
	for range 50 {
		_ = drainer.Drain(hold, gap) // fails on purpose
	}
	writers.Wait()
	for drainer.Drain(hold, gap) != nil {
	}
	if len(seen) != 200 || drainer.State().Events != 0 {
		t.Errorf("%d events drained, leaving %+v", len(seen), drainer.State())
	}
}
