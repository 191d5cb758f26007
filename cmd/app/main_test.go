package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"callvault/internal/app"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// The test binary stands in for the program when this variable is set.
const asProgram = "CALLVAULT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		grace = apptest.Grace
		main()
		return
	}
	os.Exit(pgtest.Main(m))
}

// install is a data folder and a port, used through the command line alone.
type install struct {
	t            *testing.T
	data, listen string
}

func newInstall(t *testing.T) install {
	t.Helper()
	t.Parallel()
	return install{t, filepath.Join(t.TempDir(), "data"), apptest.ReserveAddress(t)}
}

func (i install) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(i.t.Context(), os.Args[0], args...)
	cmd.Env = []string{asProgram + "=1", "PATH=" + os.Getenv("PATH"), "CALLVAULT_DATA=" + i.data, "CALLVAULT_LISTEN=" + i.listen}
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0") // Otherwise -race adds a second to every command.
	return cmd
}

func (i install) run(args ...string) string {
	i.t.Helper()
	cmd := i.command(args...)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		i.t.Fatalf("callvault %v: %v: %s", args, err, &complaint)
	}
	return strings.TrimSpace(string(out))
}

func (i install) serve() *exec.Cmd {
	i.t.Helper()
	cmd := i.command("serve")
	cmd.Stderr = i.t.Output()
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = bufio.NewReader(out).ReadString('\n')
	}
	if err != nil {
		i.t.Fatalf("serve: %v", err)
	}
	return cmd
}

// open joins the private database, which also keeps it running between commands.
func (i install) open() *app.Data {
	i.t.Helper()
	c := app.Defaults()
	c.DataDir = i.data
	d, err := app.Open(i.t.Context(), c)
	if err != nil {
		i.t.Fatal(err)
	}
	i.t.Cleanup(func() { _ = d.Close() })
	return d
}

func TestEveryAcknowledgedEventOutlivesTheProcess(t *testing.T) {
	i := newInstall(t)
	twilio := twiliosim.Account{URL: i.run("source", "add", "main", "--provider", "twilio", "--secret", "token"), Token: "token"}
	var acknowledged sync.Map
	var sent, count atomic.Int64

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		server := i.serve()
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				for {
					body := fmt.Sprintf("CallSid=CA%d&CallStatus=completed&CallbackSource=x", sent.Add(1))
					if sim.Send(t.Context(), twilio, sim.Webhook{Body: func() []byte { return []byte(body) }}) != nil {
						return
					}
					acknowledged.Store(body, true)
					count.Add(1)
				}
			})
		}
		enough := count.Load() + 100
		apptest.Eventually(t, "traffic", func() bool { return count.Load() >= enough })
		if err := server.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := server.Wait(); signal == syscall.SIGTERM && err != nil {
			t.Errorf("after SIGTERM: %v", err)
		}
		senders.Wait()
	}

	d := i.open()
	// What the database was slow to take is in the spool, for the next server to store.
	refusal, err := vault.Unspool(t.Context(), d.Pool, d.Spool(), d.Sources, func() {})
	i.check(errors.Join(refusal, err))
	entries, _, err := vault.List(t.Context(), d.Pool, vault.Listing{Limit: 1_000_000})
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		event, err := vault.Get(t.Context(), d.Pool, entry.ID)
		if err != nil {
			t.Fatal(err)
		}
		acknowledged.Delete(string(event.Body))
	}
	for body := range acknowledged.Range {
		t.Errorf("acknowledged and lost: %s", body)
	}
}

func TestCommandsManageSitesAndSources(t *testing.T) {
	i := newInstall(t)
	i.open()
	secretFile := filepath.Join(t.TempDir(), "token.txt")
	if err := os.WriteFile(secretFile, []byte("\ufeffa,token\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	i.run("site", "add", "north", "--name", "Northside", "--tz", "America/New_York", "--hours", "mon-fri 08:00-18:30, sat 09:00-12:00",
		"--number", "+1 (202) 555-0100", "--number", "+12025550111", "--queue", "Front desk, main", "--warn-callers", "4")
	i.run("site", "change", "north", "--target", "30", "--warn-wait", "45", "--drop-number", "+12025550111", "--extension", "301")
	want := "north Northside America/New_York mon-fri 08:00-18:30, sat 09:00-12:00 30s 45s or 4 waiting +12025550100 Front desk, main 301"
	if list := strings.Join(strings.Fields(i.run("site", "list")), " "); !strings.HasSuffix(list, want) {
		t.Errorf("site list: %s", list)
	}

	server := i.serve()
	twilio := twiliosim.Account{URL: i.run("source", "add", "main", "--provider", "twilio", "--secret", "@"+secretFile), Token: "a,token"}
	accepted := func() bool {
		return sim.Send(t.Context(), twilio, sim.Webhook{Body: func() []byte { return []byte("CallSid=CA1&CallStatus=busy&CallbackSource=x") }}) == nil
	}
	apptest.Eventually(t, "the running server to learn of the source", accepted)
	if out := i.run("replay", "--source", "main", "--since", "1h"); !strings.HasPrefix(out, "Replayed") {
		t.Errorf("replay said %q", out)
	}
	i.run("source", "remove", "main")
	apptest.Eventually(t, "the running server to forget it", func() bool { return !accepted() })
	if err := server.Process.Signal(syscall.SIGTERM); err != nil || server.Wait() != nil {
		t.Errorf("the server did not stop cleanly: %v", err)
	}

	for cure, args := range map[string][]string{
		"site change":            {"site", "add", "north"},
		"America/New_York":       {"site", "add", "south", "--tz", "Mars"},
		"country code":           {"site", "add", "south", "--number", "555-0100"},
		"--since":                {"site", "add", "south", "--number", "+12025550100"},
		"site list":              {"source", "add", "other", "--provider", "twilio", "--secret", "s", "--site", "south"},
		"use one of":             {"source", "add", "other", "--provider", "pigeon", "--secret", "s"},
		"--secret":               {"source", "add", "other", "--provider", "twilio"},
		"source list":            {"replay", "--source", "other"},
		"--help":                 {"site", "paint"},
		"between 0 and 64":       {"serve", "--workers=-1"},
		"32 bytes as base64":     {"serve", "--key", "short"},
		"PostgreSQL is running":  {"site", "list", "--data", t.TempDir(), "--database-url", "postgres://u:hunter2@" + i.listen + "/x"},
		"postgres://user:passwo": {"site", "list", "--database-url", "postgres://u:hunter2@[/x"},
	} {
		out, err := i.command(args...).CombinedOutput()
		if text := string(out); err == nil || !strings.Contains(text, cure) || strings.Count(text, "\n") != 1 || strings.Contains(text, "hunter2") {
			t.Errorf("callvault %v: %v: %s", args, err, out)
		}
	}
}

func TestAServerGivesItsDatabaseNoGrace(t *testing.T) {
	cli, _, err := parse(t, "serve", "--data", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if c, err := cli.Settings.toConfig(); err != nil || c.Grace != 0 {
		t.Errorf("a webhook would wait %s longer than its provider does: %v", c.Grace, err)
	}
}
