package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestImportAndExportNeedNoServer(t *testing.T) {
	i := newInstall(t)
	i.run("site", "add", "north", "--name", "Northside", "--tz", "America/New_York", "--hours", "always", "--number", "+12025550100")
	log := filepath.Join("..", "..", "internal", "provider", "ringcentral", "testdata", "ringcentral.csv")

	if complaint, err := i.command("import", log).CombinedOutput(); err == nil || !strings.Contains(string(complaint), "line 2") || !strings.Contains(string(complaint), "--tz") {
		t.Errorf("times with no zone: %v: %s", err, complaint)
	}
	if summary := i.run("import", log, "--tz", "America/New_York"); !strings.Contains(summary, "Added: 6.") || !strings.Contains(summary, "Unassigned: 1.") {
		t.Errorf("the summary reads:\n%s", summary)
	}
	export := i.run("export", "--site", "north", "--to", "2026-03-02", "--outcome", "answered")
	if lines := strings.Split(export, "\r\n"); len(lines) != 2 || !strings.HasSuffix(export, "Desk 1,2026-03-02T13:15:00Z,,2026-03-02T13:18:10Z,,165,190,true,true,imported,,Desk 1,,") {
		t.Errorf("the export reads:\n%s", export)
	}
}
