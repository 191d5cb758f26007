package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func reopen(t *testing.T, dir string, before *spool) (*spool, checkpoint) {
	t.Helper()
	if before != nil {
		before.close()
	}
	s, last, err := openSpool(dir, 1<<20, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s, last
}

func save(t *testing.T, s *spool, memory string, items ...json.RawMessage) {
	t.Helper()
	if err := s.save(items, checkpoint{Memory: json.RawMessage(memory)}); err != nil {
		t.Fatal(err)
	}
}

func TestASpoolOutlastsCrashesAndDamage(t *testing.T) {
	cases := map[string]struct{ file, text, body, memory string }{
		"nothing wrong":                {"other", "", "[1,2,3]", "20"},
		"a save with no checkpoint":    {"0000000000000002.batch", "4\n", "[1,2,3]", "20"},
		"a file that was half written": {"0000000000000002.batch.7.new", "4", "[1,2,3]", "20"},
		"a damaged item":               {"0000000000000000.batch", "{\x00\n2\n", "[2,3]", "20"},
		"a damaged checkpoint":         {checkpointFile, `{"next":`, "[1,2,3]", ""},
	}
	for name, c := range cases {
		dir := t.TempDir()
		s, _ := reopen(t, dir, nil)
		save(t, s, "10", json.RawMessage("1"), json.RawMessage("2"))
		save(t, s, "20", json.RawMessage("3"))
		if err := os.WriteFile(filepath.Join(s.dir, c.file), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		s, last := reopen(t, dir, s)
		save(t, s, "30", json.RawMessage("5"))
		body, _, err := s.oldest()
		if want := strings.Replace(c.body, "]", ",5]", 1); string(body) != want || string(last.Memory) != c.memory || err != nil {
			t.Errorf("%s: got %s, memory %s, %v", name, body, last.Memory, err)
		}
	}
}

func TestASpoolKeepsToItsLimits(t *testing.T) {
	dir := t.TempDir()
	s, _ := reopen(t, dir, nil)
	if _, _, err := openSpool(dir, 1, s.log); err == nil || !strings.Contains(err.Error(), "another relay") {
		t.Errorf("a second relay got %v", err)
	}
	var items []json.RawMessage
	for n := range 1100 {
		items = append(items, fmt.Appendf(nil, `[%d,%q]`, n, strings.Repeat("x", 1000)))
	}
	save(t, s, "1", items...)
	if err := s.save(items[:1], checkpoint{}); !errors.Is(err, errSpoolFull) {
		t.Errorf("a full spool gave %v", err)
	}
	for !s.oldestAt().IsZero() {
		var got []json.RawMessage
		body, files, err := s.oldest()
		if err := errors.Join(err, json.Unmarshal(body, &got), s.remove(files)); err != nil || len(body) > batchBytes+1 || string(got[0]) != string(items[0]) {
			t.Fatalf("a batch of %d bytes begins %.20s: %v", len(body), body, err)
		}
		items = items[len(got):]
	}
	if len(items) > 0 || s.used != 0 {
		t.Errorf("%d items never came, and %d bytes are still counted", len(items), s.used)
	}
}

func TestPlainHTTPStaysOnAPrivateNetwork(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "192.168.1.5:80": true, "100.64.0.9:80": true, "192.0.2.1:80": false, "[2001:db8::1]:80": false,
	} {
		if err := onlyPrivate("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}
