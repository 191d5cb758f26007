package localpg

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestDataOutlivesTheServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "not", "yet")
	if Exists(dir) {
		t.Fatal("a database exists before the first start")
	}
	c := mustStart(t, dir)
	for setting, want := range map[string]string{"fsync": "on", "synchronous_commit": "on", "server_encoding": "UTF8", "max_connections": "150", "data_checksums": "on"} {
		if got := query(t, c.URL(), "SHOW "+setting); got != want {
			t.Errorf("%s = %q, want %q", setting, got, want)
		}
	}
	leaveMark(t, c.URL())
	check(t, c.Close())
	if isRunning(t, dir) || !Exists(dir) {
		t.Fatalf("after Close: running %v, exists %v", isRunning(t, dir), Exists(dir))
	}
	wantError(t, c.Ensure(t.Context()), "closed")
	wantMark(t, mustStart(t, dir).URL())
}

func TestOnlyTheOwnerCanReachIt(t *testing.T) {
	t.Parallel()
	closed := t.TempDir()
	dir := filepath.Join(closed, "callvault")
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.Chmod(dir, 0o755))
	check(t, os.Chmod(closed, 0o700))
	c := mustStart(t, dir)

	query(t, c.URL(), "ALTER SYSTEM SET listen_addresses = 'localhost'")
	check(t, c.Close())
	c = mustStart(t, dir)
	if got := query(t, c.URL(), "SHOW listen_addresses"); got != "" {
		t.Errorf("it listens on %q", got)
	}
	f := folderOf(dir)
	for path, want := range map[string]fs.FileMode{
		closed: 0o700, dir: 0o755, // not ours, so as they were
		f.path: 0o700, f.cluster(): 0o700, filepath.Join(f.cluster(), socketName): 0o700, f.file(logName): 0o600,
	} {
		info, err := os.Stat(path)
		check(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", path, got, want)
		}
	}
	if owner, err := ownerOf(f.cluster()); err != nil || owner.uid == 0 {
		t.Errorf("the cluster belongs to user %d (%v)", owner.uid, err)
	}
}

// Run as root, this is a service's own user and an admin under sudo taking
// turns. Run as anyone else, both are that user.
func TestAnOrdinaryUserKeepsAClusterThatRootHasUsed(t *testing.T) {
	t.Parallel()
	home := openTempDir(t)
	dir := filepath.Join(home, "data")
	user, err := defaultAccount()
	check(t, err)
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.Chown(dir, user.uid, user.gid))
	self, err := os.Executable()
	check(t, err)
	program := filepath.Join(home, "callvault")
	check(t, exec.Command("install", "-m", "755", self, program).Run())

	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	service := spawn(t, dir, func(cmd *exec.Cmd) {
		user.applyTo(cmd)
		cmd.Path, cmd.Env = program, append(cmd.Env, playEnv+"="+dir)
	})
	url := service.awaitURL(t)
	check(t, c.Close())
	wantMark(t, url)
	service.finish(t)
	if isRunning(t, dir) {
		t.Fatal("the ordinary user left the server running")
	}
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	for name, subfolder := range map[string]string{
		"Spaces": "Application Support/it's 100% é&+",
		"Comma":  "a,b",
		"Long":   strings.Repeat("a long way down/", 12),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := mustStart(t, filepath.Join(openTempDir(t), subfolder))
			leaveMark(t, c.URL())
			if out, err := exec.Command(filepath.Join(c.BinDir(), "pg_dump"), c.URL()).CombinedOutput(); err != nil || !strings.Contains(string(out), "kept") {
				t.Fatalf("pg_dump: %v\n%s", err, out)
			}
			check(t, c.socket.release()) // as when /tmp is swept
			check(t, c.Ensure(t.Context()))
			wantMark(t, c.URL())
			check(t, c.Close())
			if _, err := os.Lstat(c.LinkDir()); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the link outlived Close: %v", err)
			}
		})
	}
}

func TestProcessesShareOneServerAndTheLastStopsIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var processes []*process
	for range 4 {
		processes = append(processes, spawn(t, dir))
	}
	var urls []string
	for _, p := range processes {
		urls = append(urls, p.awaitURL(t))
	}
	first := query(t, urls[0], startedAt)
	for i, p := range processes {
		if got := query(t, urls[i], startedAt); got != first {
			t.Fatalf("process %d has a server started at %s, not %s", i, got, first)
		}
		p.finish(t)
	}
	if isRunning(t, dir) {
		t.Fatal("the server outlived its last user")
	}
}

func TestComingAndGoingNeverStopsAServerInUse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	t.Run("users", func(t *testing.T) {
		for i := range 3 {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				for range 5 {
					c := mustStart(t, dir)
					query(t, c.URL(), startedAt)
					check(t, c.Close())
				}
			})
		}
	})
	if isRunning(t, dir) {
		t.Fatal("the server outlived its last user")
	}
}

func TestCtrlCDoesNotReachTheServer(t *testing.T) {
	t.Parallel()
	p := spawn(t, t.TempDir())
	url := p.awaitURL(t)
	before := query(t, url, startedAt)
	check(t, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
	if after := query(t, url, startedAt); after != before {
		t.Fatalf("the server restarted at %s", after)
	}
	p.finish(t)
}
