//go:build unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

// servedClinic is a clinic run by the real program, so that it can be killed.
type servedClinic struct {
	*clinic
	binary, listen string
}

func openServedClinic(t *testing.T) servedClinic {
	t.Helper()
	c := servedClinic{
		clinic: openClinic(t, func(config *app.Config) { config.Now = time.Now }),
		binary: filepath.Join(t.TempDir(), "callvault"),
	}
	c.AddUser("staff@clinic.example", auth.Staff)
	// With -race, it is linked from the packages that make test has just compiled.
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-race", "-o", c.binary, "callvault/cmd/app").CombinedOutput(); err != nil {
		t.Fatalf("build the program: %v\n%s", err, out)
	}
	c.Stop()
	c.listen = strings.TrimPrefix(c.Address, "http://")
	return c
}

// serve starts the program where the clinic was set up. Its result kills it.
func (c servedClinic) serve() (process *os.Process, kill func()) {
	c.t.Helper()
	cmd := exec.Command(c.binary, "serve")
	cmd.Env = []string{"DATABASE_URL=" + c.Config.DatabaseURL, "CALLVAULT_DATA=" + c.Config.DataDir, "CALLVAULT_LISTEN=" + c.listen}
	cmd.Stderr = c.t.Output()
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // It reports the kill.
	})
	c.t.Cleanup(kill)
	apptest.Eventually(c.t, "the program to be ready", func() bool {
		reply, err := http.Get(c.Address + "/readyz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return cmd.Process, kill
}

func TestBrowserBannerRisesWhenTheServerDiesOrHangsAndClears(t *testing.T) {
	t.Parallel()
	c := openServedClinic(t)
	_, kill := c.serve()
	page := openBoard(t, c.Address, "staff@clinic.example")
	hangUp := c.ring(c.script(clinicNorthLine, "+12025557341"))
	waitForTile(page, "north", "1", "live")

	kill()
	waitForBanner(page, "no updates")
	waitForTile(page, "north", "1", "stale")
	process, _ := c.serve()
	waitForAllClear(t, page)
	hangUp()
	waitForTile(page, "north", "0", "live")

	// A stopped process leaves the socket open, so only the missing heartbeat tells.
	for _, step := range []struct {
		signal syscall.Signal
		trust  string
	}{{syscall.SIGSTOP, "stale"}, {syscall.SIGCONT, "live"}} {
		if err := process.Signal(step.signal); err != nil {
			t.Fatal(err)
		}
		waitForTile(page, "north", "0", step.trust)
	}
	waitForAllClear(t, page)
}
