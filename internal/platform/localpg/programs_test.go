package localpg

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// pretendInstall makes programs that can only tell their version.
func pretendInstall(t *testing.T, parent, version string) string {
	t.Helper()
	dir := filepath.Join(parent, version)
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.Chmod(dir, 0o755))
	for _, name := range []string{"postgres", "initdb"} {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o700))
		check(t, os.Chmod(path, 0o755))
	}
	return dir
}

func TestPathComesFirstAndThenTheNewest(t *testing.T) {
	parent, onPath := openTempDir(t), t.TempDir()
	pretendInstall(t, parent, "9.6.24")
	v14, v16, v18 := pretendInstall(t, parent, "14.2"), pretendInstall(t, parent, "16.1"), pretendInstall(t, parent, "18beta1")
	check(t, os.Symlink(filepath.Join(v16, "postgres"), filepath.Join(onPath, "postgres")))
	t.Setenv("PATH", onPath)
	user, err := defaultAccount()
	check(t, err)

	got, err := findInstalls(t.Context(), user, []string{filepath.Join(parent, "*")})
	if want := []install{{v16, 16}, {v18, 18}, {v14, 14}}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("found %v, %v; want %v", got, err, want)
	}
}

func TestNoUsableInstallNamesTheCure(t *testing.T) {
	t.Setenv("PATH", pretendInstall(t, openTempDir(t), "12.9"))
	user, err := defaultAccount()
	check(t, err)
	_, err = findInstalls(t.Context(), user, nil)
	wantError(t, err, "version 12", "apt-get install postgresql", "DATABASE_URL")
	if !errors.Is(err, ErrNotInstalled) {
		t.Errorf("%v is not ErrNotInstalled", err)
	}
}

func TestAnExistingClusterKeepsItsVersion(t *testing.T) {
	dir := t.TempDir()
	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	check(t, c.Close())

	newer := pretendInstall(t, openTempDir(t), "98.0")
	t.Setenv("PATH", newer+string(os.PathListSeparator)+os.Getenv("PATH"))
	if got, err := BinDir(); err != nil || got != newer {
		t.Fatalf("BinDir() = %q, %v; want %q", got, err, newer)
	}
	wantMark(t, mustStart(t, dir).URL())
}

func TestSettingsMeantForAnotherServerAreIgnored(t *testing.T) {
	t.Setenv("PGDATA", "/nowhere")
	t.Setenv("PGPORT", "6543")
	t.Setenv("PGDATABASE", "other")
	t.Setenv("PGUSER", "other")
	t.Setenv("PGSSLMODE", "require")
	if got := query(t, mustStart(t, t.TempDir()).URL(), "SELECT current_database()"); got != databaseName {
		t.Fatalf("connected to %q", got)
	}
}
