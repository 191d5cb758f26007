package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEraseAndRetentionByCommand(t *testing.T) {
	i := newInstall(t)
	refused := func(want string, args ...string) {
		t.Helper()
		if out, err := i.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("callvault %v: %v: %s", args, err, out)
		}
	}
	says := func(want string, args ...string) {
		t.Helper()
		if out := i.run(args...); !strings.Contains(out, want) || strings.Contains(out, "3125550171") {
			t.Errorf("callvault %v said %q, want %q and no number", args, out, want)
		}
	}
	refused("there is no database", "erase", "+13125550171")
	if _, err := os.Stat(i.data); err == nil {
		t.Fatal("erase made a data folder")
	}

	i.open()
	log := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(log, []byte("started_at,from,to,outcome\n2020-02-16T09:00:00Z,+13125550171,+12025550100,answered\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	i.run("import", log)
	refused("the practice's own numbers", "erase", "+12025550100")
	says("that number: 1. Nothing was changed.", "erase", "--dry-run", "312-555-0171")
	says("Erased the caller from 1 call, 1 raw event and 0 notes.", "erase", "(312)", "555", "0171")
	says(",erased:", "export")

	refused("from 31", "retention", "30")
	says("kept for 400 days", "retention")
	says("kept forever", "retention", "forever")
}
