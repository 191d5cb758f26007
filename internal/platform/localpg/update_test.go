package localpg

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnUpdateOfTheProgramsRestartsTheServerOnceItIsWhole(t *testing.T) {
	t.Parallel()
	dataDir, programs := t.TempDir(), openTempDir(t)
	c := mustStart(t, dataDir)
	leaveMark(t, c.URL())
	installed := c.BinDir()
	// As a package manager does it, by a rename.
	install := func(name, build string) {
		path := filepath.Join(programs, name)
		check(t, os.WriteFile(path+".new", []byte("#!/bin/sh\n# "+build+"\nexec '"+filepath.Join(installed, name)+"' \"$@\"\n"), 0o700))
		check(t, os.Chmod(path+".new", 0o755))
		check(t, os.Rename(path+".new", path))
	}
	install("initdb", "first")
	install("postgres", "first")
	check(t, c.folder.notePrograms(programs))
	check(t, c.stop(t.Context()))
	check(t, c.Ensure(t.Context()))

	look := func(when string, want bool) {
		t.Helper()
		const started = "SELECT pg_postmaster_start_time()::text"
		before := query(t, c.URL(), started)
		said, _ := c.RestartIfUpdated(t.Context())
		if restarted := query(t, c.URL(), started) != before; restarted != want || said != want {
			t.Fatalf("%s: restarted %v, and said %v", when, restarted, said)
		}
	}
	look("with no update", false)
	look("still with none", false)
	install("postgres", "the second")
	look("at first sight", false)
	look("at the next look", true)
	look("afterwards", false)
	look("later", false)
	wantMark(t, c.URL())

	install("postgres", "one that cannot run the cluster")
	losePrograms(t, dataDir)
	look("at first sight of programs that will not do", false)
	look("at the next look at them", false)
}
