package localpg

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestTheServerOfAKilledCallvaultIsAdopted(t *testing.T) {
	t.Parallel()
	dir := openTempDir(t)
	p := spawn(t, dir)
	before := query(t, p.awaitURL(t), startedAt)
	p.kill(t)

	c := mustStart(t, dir)
	if after := query(t, c.URL(), startedAt); after != before {
		t.Fatalf("the server restarted at %s", after)
	}
	check(t, c.Close())
	if isRunning(t, dir) {
		t.Fatal("the killed process still counts as a user")
	}
}

func TestStartAfterAPowerCut(t *testing.T) {
	t.Parallel()
	for name, aftermath := range map[string]func(*testing.T, folder){
		"StalePIDFile": func(*testing.T, folder) {},
		"EmptyPIDFile": func(t *testing.T, f folder) { check(t, os.Truncate(f.pidFile(), 0)) },
		"PIDGivenToAnotherProcess": func(t *testing.T, f folder) {
			bystander := startBystander(t)
			for _, path := range []string{f.pidFile(), filepath.Join(f.cluster(), socketName+".lock"), f.file(serverLock)} {
				setPID(t, path, bystander)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := openTempDir(t)
			p := spawn(t, dir)
			leaveMark(t, p.awaitURL(t))
			p.kill(t)
			killServer(t, dir)
			waitUntil(t, "the server is gone", func() bool { return !isRunning(t, dir) })
			aftermath(t, folderOf(dir))

			wantMark(t, mustStart(t, dir).URL())
		})
	}
}

// startBystander runs a process under the server's account, and fails the test
// if anything signals it.
func startBystander(t *testing.T) int {
	t.Helper()
	user, err := defaultAccount()
	check(t, err)
	cmd := exec.Command("cat")
	user.applyTo(cmd)
	input, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		check(t, cmd.Wait())
	})
	return cmd.Process.Pid
}

func setPID(t *testing.T, path string, pid int) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	_, rest, _ := strings.Cut(string(text), "\n")
	check(t, os.WriteFile(path, []byte(strconv.Itoa(pid)+"\n"+rest), 0o600))
}

func TestEnsure(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustStart(t, dir)
	url := c.URL()
	leaveMark(t, url)

	t.Run("LeavesAHealthyServerAlone", func(t *testing.T) {
		before := query(t, url, startedAt)
		check(t, c.Ensure(t.Context()))
		if after := query(t, url, startedAt); after != before {
			t.Fatalf("the server restarted at %s", after)
		}
	})
	t.Run("RestartsAKilledServerAtTheSameAddress", func(t *testing.T) {
		conn, err := pgx.Connect(t.Context(), url)
		check(t, err)
		defer func() { _ = conn.Close(t.Context()) }()
		killServer(t, dir)
		check(t, c.Ensure(t.Context()))
		wantMark(t, url)
	})
	t.Run("RestartsAServerThatWasShutDown", func(t *testing.T) {
		pid, err := c.PID()
		check(t, err)
		check(t, syscall.Kill(pid, syscall.SIGINT))
		waitUntil(t, "the server is gone", func() bool { return !isRunning(t, dir) })
		check(t, c.Ensure(t.Context()))
		wantMark(t, url)
	})
}

func TestAServerThatWillNotStartSaysWhy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, mustStart(t, dir).Close())
	settings := filepath.Join(folderOf(dir).cluster(), "postgresql.auto.conf")
	check(t, os.WriteFile(settings, []byte("no_such_setting = 1\n"), 0o600))
	_, err := Start(t.Context(), dir)
	wantError(t, err, "would not start", "no_such_setting", logName)

	check(t, os.Truncate(settings, 0))
	check(t, mustStart(t, dir).Close())
	if isRunning(t, dir) {
		t.Fatal("the failed start still counts as a user")
	}
}
