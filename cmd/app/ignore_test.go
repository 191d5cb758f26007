package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIgnoreByCommand(t *testing.T) {
	i := newInstall(t)
	i.open()
	log := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(log, []byte("started_at,from,to,outcome\n2020-02-16T09:00:00Z,+13125550171,+12025550100,abandoned\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	i.run("import", log)
	for want, args := range map[string][]string{
		"withheld": {"anonymous"}, "whole phone number": {"0171"}, "no such mark": {"+13125550171", "--undo"}, "or --list": nil,
	} {
		if out, err := i.command(append([]string{"ignore"}, args...)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("callvault ignore %v: %v: %s", args, err, out)
		}
	}

	i.run("ignore", "+13125550171")
	i.run("ignore", "+1 (312) 555-0171", "--undo")
	if out := i.run("ignore", "--list"); strings.Contains(out, "0171") {
		t.Errorf("an undone mark is listed: %s", out)
	}

	i.run("ignore", "+13125550171", "--reason", "Sells toner")
	i.run("ignore", "+13125550172", "--reason", "Same firm as 312-555-0171")
	i.run("erase", "+13125550171")
	out := i.run("ignore", "--list")
	if strings.Contains(out, "0171") || strings.Contains(out, "toner") || strings.Count(out, "erased:") != 2 || !strings.Contains(out, "+13125550172") {
		t.Errorf("after an erasure the marks are %s", out)
	}
}
