package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRestoreAppliesErasuresAndRemovalsAgainOrSaysThatItCannot(t *testing.T) {
	i := newInstall(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	says := func(out string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(out, want) {
				t.Errorf("no %q in:\n%s", want, out)
			}
		}
	}
	log, file := filepath.Join(t.TempDir(), "log.csv"), filepath.Join(t.TempDir(), "backup.zip")
	must(os.WriteFile(log, []byte("started_at,from,to,outcome\n2020-02-16T09:00:00Z,+13125550171,+12025550100,answered\n"), 0o600))
	// No server runs, and the database stops between commands.
	i.run("user", "add", "gone@example.org", "--role", "staff", "--password", "a password for tests")
	i.run("token", "add", "leaked", "--role", "admin")
	i.run("import", log)
	i.run("backup", file)
	i.run("erase", "+13125550171")
	i.run("user", "remove", "gone@example.org")
	i.run("token", "remove", "leaked")

	must(os.RemoveAll(filepath.Join(i.data, "postgres")))
	key := filepath.Join(i.data, "key")
	must(os.Rename(key, key+".away"))
	says(i.run("restore", file), "People removed again: gone@example.org.", "Tokens revoked again: leaked.", "without the key that they were made with: 1.")
	must(os.Rename(key+".away", key))
	says(i.run("export"), ",erased:")
	says(i.run("restore", "--replace", file), "Callers erased again: 1.", "Tokens revoked again: leaked.", "Every erasure and removal of access holds")

	fresh := install{t, filepath.Join(t.TempDir(), "data"), i.listen}
	says(fresh.run("restore", file), "has no record of erasures and removals, so any since the backup could not be re-applied")
	says(fresh.run("restore", "--replace", file), "began its record of erasures and removals after the backup")
}
