package localpg

import (
	"bytes"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func readLog(t *testing.T, dataDir string) string {
	t.Helper()
	text, err := os.ReadFile(folderOf(dataDir).file(logName))
	check(t, err)
	return string(text)
}

func TestTheLogNeverHoldsACallersNumber(t *testing.T) {
	t.Parallel()
	const number = "+12025550142"
	dir := t.TempDir()
	c := mustStart(t, dir)
	query(t, c.URL(), "CREATE TABLE callers (number text PRIMARY KEY); INSERT INTO callers VALUES ('"+number+"')")
	conn, err := pgx.Connect(t.Context(), c.URL())
	check(t, err)
	defer func() { _ = conn.Close(t.Context()) }()

	for _, sql := range []string{
		"INSERT INTO callers VALUES ($1)", // quoted in the error's detail
		"SELECT $1::text::integer",        // quoted in the error itself
		"SELECT $1::text FROM callers '" + number + "'",
	} {
		if _, err := conn.Exec(t.Context(), sql, number); err == nil {
			t.Fatalf("%s did not fail", sql)
		}
	}
	// The server also names the statement that a crashed backend was running.
	_, err = conn.Exec(t.Context(), "SELECT '"+number+"'")
	check(t, err)
	check(t, syscall.Kill(int(conn.PgConn().PID()), syscall.SIGKILL))
	waitUntil(t, "the crash is logged", func() bool { return strings.Contains(readLog(t, dir), "signal 9") })
	check(t, c.Ensure(t.Context()))
	check(t, c.Close())

	if log := readLog(t, dir); strings.Contains(log, number) || strings.Contains(log, "callers") {
		t.Fatalf("the log gives the caller away:\n%s", log)
	}
}

func TestTheLogIsKeptShort(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustStart(t, dir)
	f := folderOf(dir)
	check(t, os.WriteFile(f.file(logName), append(bytes.Repeat([]byte("old\n"), logLimit), "newest\n"...), 0o600))
	check(t, c.Ensure(t.Context()))
	check(t, c.Close())

	older, err := os.ReadFile(f.file(logName + ".1"))
	check(t, err)
	if len(older) != logLimit || !bytes.Contains(older, []byte("newest\n")) {
		t.Errorf("the older log has %d bytes, want the newest %d", len(older), logLimit)
	}
	if log := readLog(t, dir); len(log) > logLimit || !strings.Contains(log, "shut down") {
		t.Errorf("the log has %d bytes, or the server no longer writes to it", len(log))
	}
}
