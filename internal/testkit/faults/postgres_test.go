//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/localpg"
	"callvault/internal/testkit/apptest"
)

// Every commit waits for a standby, also while a promoted server has none yet.
var serverSettings = []string{
	"fsync=on", "synchronous_commit=on", "full_page_writes=on", "synchronous_standby_names=*",
	"listen_addresses=", "max_connections=200", "max_wal_size=256MB", "wal_keep_size=256MB",
	"wal_retrieve_retry_interval=100ms", "log_min_error_statement=panic", "log_checkpoints=off",
}

// server is one PostgreSQL. The suite itself goes straight to its socket, past the faults.
type server struct {
	dir        string
	front      *proxy // for Callvault
	replicator *proxy // for its standby
	pool       *pgxpool.Pool
	process    *process
	log        *tail
}

func (s *server) data() string { return filepath.Join(s.dir, "data") }

func (s *server) url() string { return "postgres://postgres@/postgres?port=5432&host=" + s.dir }

// pair is a primary and its synchronous standby.
type pair struct {
	t                *testing.T
	binDir           string
	account          *syscall.Credential // nil unless we are root, which PostgreSQL refuses
	primary, standby *server
	listedFirst      *server // in Callvault's URL
}

func newPair(t *testing.T) *pair {
	binDir, err := localpg.BinDir()
	must(t, err)
	p := &pair{t: t, binDir: binDir, account: serverAccount(t)}
	p.primary, p.standby = p.newServer("the first PostgreSQL"), p.newServer("the second PostgreSQL")
	p.listedFirst = p.primary
	p.run(p.program("initdb", "-D", p.primary.data(), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--data-checksums", "--no-sync"))
	p.start(p.primary)
	p.cloneStandby()
	return p
}

func serverAccount(t *testing.T) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		u, err = user.Lookup("nobody")
	}
	must(t, err)
	uid, err := strconv.ParseUint(u.Uid, 10, 32)
	must(t, err)
	gid, err := strconv.ParseUint(u.Gid, 10, 32)
	must(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (p *pair) newServer(name string) *server {
	t := p.t
	dir, err := os.MkdirTemp("/tmp", "callvault-faults-") // Another account must reach it, by a path short enough for a socket.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	if p.account != nil {
		must(t, os.Chown(dir, int(p.account.Uid), int(p.account.Gid)))
	}
	socket := filepath.Join(dir, ".s.PGSQL.5432")
	s := &server{dir: dir, front: newProxy(t, socket), replicator: newProxy(t, socket), log: newTail(t, name)}
	s.pool, err = pgxpool.New(t.Context(), s.url())
	must(t, err)
	t.Cleanup(func() {
		s.crash()
		s.pool.Close()
	})
	return s
}

// url is Callvault's DATABASE_URL.
func (p *pair) url() string {
	return fmt.Sprintf("postgres://postgres@%s,%s/postgres?sslmode=disable", p.primary.front.address(), p.standby.front.address())
}

func (p *pair) program(name string, args ...string) *exec.Cmd {
	return p.asServer(filepath.Join(p.binDir, name), args...)
}

func (p *pair) asServer(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.account, Setsid: true}
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	return cmd
}

func (p *pair) run(cmd *exec.Cmd) {
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func (p *pair) start(s *server) {
	cmd := p.program("postgres", "-D", s.data(), "-k", s.dir, "-p", "5432")
	for _, setting := range serverSettings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Stdout, cmd.Stderr = s.log, s.log
	s.process = launch(p.t, cmd, syscall.SIGQUIT)
	apptest.Eventually(p.t, "PostgreSQL to start", func() bool {
		if s.process.hasEnded() {
			p.t.Fatal("PostgreSQL would not start")
		}
		return s.pool.Ping(p.t.Context()) == nil
	})
}

// crash is PostgreSQL's immediate stop: no checkpoint, and recovery at the next start.
func (s *server) crash() {
	s.process.end(syscall.SIGQUIT)
	s.pool.Reset()
}

func (s *server) holds(ctx context.Context, condition string) bool {
	var holds bool
	return s.pool.QueryRow(ctx, "SELECT "+condition).Scan(&holds) == nil && holds
}

func (p *pair) awaitStandby() {
	apptest.Eventually(p.t, "the standby to be synchronous", func() bool {
		return p.primary.holds(p.t.Context(), "EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming')")
	})
}

func (p *pair) cloneStandby() {
	must(p.t, os.RemoveAll(p.standby.data()))
	p.run(p.program("pg_basebackup", "-D", p.standby.data(), "-d", p.primary.url(), "--checkpoint=fast", "--no-sync", "--no-manifest"))
	follow := fmt.Sprintf("primary_conninfo = 'postgres://postgres@%s?sslmode=disable'\n", p.primary.replicator.address())
	// The first file is there already, and so keeps its owner.
	must(p.t, os.WriteFile(filepath.Join(p.standby.data(), "postgresql.auto.conf"), []byte(follow), 0o600))
	p.run(p.asServer("touch", filepath.Join(p.standby.data(), "standby.signal")))
	p.primary.replicator.set(flowing)
	p.start(p.standby)
	p.awaitStandby()
}

// failOver loses the primary for good, with whatever it had not yet got to its standby.
func (p *pair) failOver() {
	p.primary.replicator.set(cut)
	p.primary.crash()
	p.primary, p.standby = p.standby, p.primary
	p.exec("SELECT pg_promote(wait => false)")
	apptest.Eventually(p.t, "the promotion", func() bool { return p.primary.holds(p.t.Context(), "NOT pg_is_in_recovery()") })
	p.cloneStandby()
}

func (p *pair) exec(statement string) {
	p.t.Helper()
	_, err := p.primary.pool.Exec(p.t.Context(), statement)
	must(p.t, err)
}

// forbidWrites lets the primary's processes write only to the first page of any file.
func (p *pair) forbidWrites() {
	rows, _ := p.primary.pool.Query(p.t.Context(), "SELECT pid FROM pg_stat_activity")
	children, err := pgx.CollectRows(rows, pgx.RowTo[int])
	must(p.t, err)
	// By a program under the server's account, since root in a container may not limit another user.
	limit := func(pid int) *exec.Cmd {
		return p.asServer("prlimit", "--pid", strconv.Itoa(pid), "--fsize=8192", "--core=0")
	}
	p.run(limit(p.primary.process.pid()))
	for _, pid := range children {
		_ = limit(pid).Run() // The first to fail a write takes the others with it.
	}
}
