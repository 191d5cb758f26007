package pgtest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/platform/disk"
	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

const (
	migratedTemplate = "callvault"
	patientConnect   = "connect_timeout=120"
)

// server is the PostgreSQL that one test binary's tests share.
type server struct {
	dir       string
	cluster   *localpg.Cluster
	databases atomic.Int64

	janitor  *exec.Cmd
	lifeline io.WriteCloser
}

func startServer() (*server, error) {
	ctx, cancel := withPatience()
	defer cancel()
	dir, err := os.MkdirTemp(parentFolder(), "callvault-test-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for PostgreSQL: %w", err)
	}
	cluster, err := localpg.StartThrowaway(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &server{dir: dir, cluster: cluster}
	if err := s.startJanitor(); err != nil {
		return nil, errors.Join(fmt.Errorf("start the janitor: %w", err), s.close())
	}
	if err := postgres.Migrate(ctx, s.url(migratedTemplate)); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// parentFolder is in memory if there is plenty, and TMPDIR names no other place. Each test
// makes and deletes hundreds of files, which on a disk also holds up the tests that flush theirs.
func parentFolder() string {
	const memory, plenty = "/dev/shm", 4 << 30
	free := disk.FreeBytes(memory)
	if _, err := os.Stat(memory); err == nil && os.Getenv("TMPDIR") == "" && free != nil && *free >= plenty {
		return memory
	}
	return os.TempDir()
}

// startJanitor covers a test binary that panics, times out or is killed, and
// so never returns to Main. Its end closes the pipe that the janitor reads.
func (s *server) startJanitor() error {
	pid, err := s.cluster.PID()
	if err != nil {
		return err
	}
	const script = `read -r dismissed && exit; kill -QUIT "$1"; sleep 1; rm -rf "$2" "$3"`
	cmd := exec.Command("/bin/sh", "-c", script, "pgtest-janitor", strconv.Itoa(pid), s.dir, s.cluster.LinkDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl-C
	if s.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.janitor = cmd
	return nil
}

func (s *server) close() error {
	err := errors.Join(s.cluster.Close(), os.RemoveAll(s.dir))
	if s.janitor != nil {
		_, dismissErr := io.WriteString(s.lifeline, "\n")
		err = errors.Join(err, dismissErr, s.janitor.Wait())
	}
	return err
}

// url lifts Callvault's own limit on connecting, which a loaded machine can pass. An address from a Proxy keeps it.
func (s *server) url(database string) string {
	return strings.Replace(s.cluster.URL(), "/callvault?", "/"+database+"?"+patientConnect+"&", 1)
}

// IsDirect reports whether an address is one that URL or EmptyURL gave, and not a Proxy's.
func IsDirect(url string) bool { return strings.Contains(url, patientConnect) }

// exec connects afresh each time, which leaves no goroutine for a leak check to find.
func (s *server) exec(sql string) error {
	ctx, cancel := withPatience()
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.url("postgres"))
	if err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if err := conn.Exec(ctx, sql).Close(); err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	return nil
}
