package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// With this set to a data folder, the test binary plays a Callvault process.
const playEnv = "LOCALPG_TEST_PLAY"

const upgradeEnv = "LOCALPG_TEST_UPGRADE"

// upgradingUntil has that process run an upgrade instead, which prints a line and waits when it comes to a step.
func upgradingUntil(step Step, programs string) func(*exec.Cmd) {
	return func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, upgradeEnv+"="+string(step)+"|"+programs) }
}

func TestMain(m *testing.M) {
	if dataDir := os.Getenv(playEnv); dataDir != "" {
		if err := play(dataDir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// play prints the database's address, then holds its share until its input ends.
func play(dataDir string) error {
	if step, programs, ok := strings.Cut(os.Getenv(upgradeEnv), "|"); ok {
		_, err := Upgrade{DataDir: dataDir, Programs: programs, Progress: func(at Step) {
			if at == Step(step) {
				fmt.Println(at)
				_, _ = io.Copy(io.Discard, os.Stdin)
			}
		}}.Run(context.Background())
		return err
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // as while draining
	c, err := Start(context.Background(), dataDir)
	if err != nil {
		return err
	}
	fmt.Println(c.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return c.Close()
}

// process is another Callvault, with a process group of its own as in a terminal.
type process struct {
	cmd    *exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func spawn(t *testing.T, dataDir string, changes ...func(*exec.Cmd)) *process {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), playEnv+"="+dataDir)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	for _, change := range changes {
		change(cmd)
	}
	input, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	return &process{cmd: cmd, input: input, output: bufio.NewReader(output)}
}

func (p *process) awaitURL(t *testing.T) string {
	t.Helper()
	line, err := p.output.ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func (p *process) finish(t *testing.T) {
	t.Helper()
	check(t, p.input.Close())
	check(t, p.cmd.Wait())
}

func (p *process) kill(t *testing.T) {
	t.Helper()
	check(t, p.cmd.Process.Kill())
	_ = p.cmd.Wait()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("want a one-line error with %q, got: %v", phrase, err)
		}
	}
}

func mustStart(t *testing.T, dataDir string) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), dataDir)
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

// query returns the first value of the last statement's result, if it has one.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	check(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

const startedAt = "SELECT pg_postmaster_start_time()"

func leaveMark(t *testing.T, url string) {
	t.Helper()
	query(t, url, "CREATE TABLE mark AS SELECT 'kept' AS word")
}

func wantMark(t *testing.T, url string) {
	t.Helper()
	if got := query(t, url, "SELECT word FROM mark"); got != "kept" {
		t.Fatalf("the mark reads %q", got)
	}
}

func folderOf(dataDir string) folder { return folder{path: filepath.Join(dataDir, folderName)} }

func isRunning(t *testing.T, dataDir string) bool {
	t.Helper()
	held, err := folderOf(dataDir).isHeld(serverLock)
	check(t, err)
	return held
}

func killServer(t *testing.T, dataDir string) {
	t.Helper()
	pid, err := readPID(folderOf(dataDir).pidFile())
	check(t, err)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for !holds() {
		if pause(ctx) != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// openTempDir can be entered by other accounts, unlike t.TempDir, and is short.
func openTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "localpg-") //nolint:usetesting // see above
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	dir, err = filepath.EvalSymlinks(dir)
	check(t, err)
	return dir
}
