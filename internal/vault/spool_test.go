package vault_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/vault"
)

func spooled(n int) vault.Event {
	return vault.Event{
		Delivery: vault.Delivery{Method: "POST", URL: "https://calls.example.org/h?a=b c", Header: http.Header{"X-Sig": {"a: b"}}, Body: fmt.Appendf(nil, "CVS1\x00\xff%d", n)},
		SourceID: 7, Key: fmt.Sprint("e", n), Origin: vault.Webhook, ReceivedAt: start.Add(1234),
	}
}

// writeSpool returns the bytes of a spool file that holds events 0 to 2.
func writeSpool(t *testing.T) []byte {
	t.Helper()
	dir := t.TempDir()
	s := vault.NewSpool(dir, 1<<20)
	for n := range 3 {
		if err := s.Append(spooled(n)); err != nil {
			t.Fatal(err)
		}
	}
	s.Close()
	files, _ := filepath.Glob(filepath.Join(dir, "*.spool"))
	content, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func drain(t *testing.T, content []byte) ([]vault.Event, vault.SpoolState) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "1.spool"), content, 0o600); err != nil {
		t.Fatal(err)
	}
	s, events := vault.NewSpool(dir, 1<<20), []vault.Event{}
	if err := s.Drain(func(group []vault.Event) error { events = append(events, group...); return nil }); err != nil {
		t.Fatal(err)
	}
	return events, s.State()
}

func TestASpoolCutOffAtAnyByteKeepsEveryWholeEvent(t *testing.T) {
	content, all := writeSpool(t), []vault.Event{spooled(0), spooled(1), spooled(2)}
	for size := range len(content) + 1 {
		got, state := drain(t, content[:size])
		if diff := cmp.Diff(all[:size*3/len(content)], got); diff != "" || state.Bytes != 0 || state.DamagedFiles != 0 {
			t.Fatalf("cut at %d: %+v\n%s", size, state, diff)
		}
	}
}

func TestDamageCostsOnlyItsOwnEventAndTheFileIsKept(t *testing.T) {
	content := writeSpool(t)
	for at := len(content) / 3; at < 2*len(content)/3; at++ {
		damaged := slices.Clone(content)
		damaged[at] ^= 0x04
		got, state := drain(t, damaged)
		if diff := cmp.Diff([]vault.Event{spooled(0), spooled(2)}, got); diff != "" || state.DamagedFiles != 1 {
			t.Fatalf("damage at %d: %+v\n%s", at, state, diff)
		}
	}
}

// A spool left by this release must be read by every later one.
func TestTheSpoolFormatStaysReadable(t *testing.T) {
	content, err := os.ReadFile("testdata/v1.spool")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := drain(t, content); !cmp.Equal([]vault.Event{spooled(0), spooled(1), spooled(2)}, got) {
		t.Errorf("got %+v", got)
	}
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
		_ = drainer.Drain(hold) // fails on purpose
	}
	writers.Wait()
	for drainer.Drain(hold) != nil {
	}
	if len(seen) != 200 || drainer.State().Events != 0 {
		t.Errorf("%d events drained, leaving %+v", len(seen), drainer.State())
	}
}
