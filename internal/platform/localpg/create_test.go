package localpg

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func drafts(dataDir string) []string {
	found, _ := filepath.Glob(folderOf(dataDir).file(draftPrefix + "*"))
	return found
}

func TestAKilledFirstStartDoesNotWedgeTheNext(t *testing.T) {
	t.Parallel()
	dir := openTempDir(t)
	p := spawn(t, dir)
	waitUntil(t, "initdb has begun", func() bool {
		begun, _ := filepath.Glob(folderOf(dir).file(draftPrefix + "*/PG_VERSION"))
		return len(begun) > 0 || Exists(dir)
	})
	p.kill(t)

	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	waitUntil(t, "a later start has tidied up", func() bool {
		check(t, mustStart(t, dir).Close())
		return len(drafts(dir)) == 0
	})
	wantMark(t, c.URL())
}

func TestACancelledFirstStartDoesNotWedgeTheNext(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		c, err := Start(ctx, dir)
		if err == nil {
			err = c.Close()
		}
		result <- err
	}()
	waitUntil(t, "initdb has begun", func() bool { return len(drafts(dir)) > 0 || Exists(dir) || len(result) > 0 })
	cancel()
	if err := <-result; err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	leaveMark(t, mustStart(t, dir).URL())
}

func TestAClusterWeCannotReadIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	check(t, c.Close())
	versionFile := filepath.Join(folderOf(dir).cluster(), "PG_VERSION")
	version, err := os.ReadFile(versionFile)
	check(t, err)

	for content, phrases := range map[string][]string{
		"12\n":    {"needs PostgreSQL 12", "apt-get install postgresql-12", "callvault upgrade-database"},
		"99\n":    {"needs PostgreSQL 99", "apt-get install postgresql-99"},
		"garbled": {"damaged", "untouched"},
	} {
		check(t, os.WriteFile(versionFile, []byte(content), 0o600))
		_, err := Start(t.Context(), dir)
		wantError(t, err, phrases...)
	}
	check(t, os.WriteFile(versionFile, version, 0o600))

	check(t, os.Rename(versionFile, versionFile+".away"))
	_, err = Start(t.Context(), dir)
	wantError(t, err, "damaged", "untouched")
	if !Exists(dir) {
		t.Error("a damaged database does not count as existing")
	}
	check(t, os.Rename(versionFile+".away", versionFile))

	wantMark(t, mustStart(t, dir).URL())
}

func TestADataFolderThatIsAFileIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, nil, 0o600))
	_, err := Start(t.Context(), path)
	wantError(t, err, "CALLVAULT_DATA")
	if Exists(path) {
		t.Error("a file counts as holding a database")
	}
}
