//go:build unix

package e2e

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

// servesAt, in the environment, makes this test program a server at that address, which spares linking another.
const servesAt = "CALLVAULT_TEST_SERVES_AT"

func init() {
	config := app.Defaults()
	if config.Listen = os.Getenv(servesAt); config.Listen == "" {
		return
	}
	config.DatabaseURL, config.DataDir = os.Getenv("DATABASE_URL"), os.Getenv("CALLVAULT_DATA")
	if _, err := app.Start(context.Background(), config); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // which ends when the test does, however that is
	os.Exit(0)
}

// serve starts a stopped clinic in a process of its own. Its result kills it.
func (c *clinic) serve() (process *os.Process, kill func()) {
	c.t.Helper()
	self, err := os.Executable()
	if err != nil {
		c.t.Fatal(err)
	}
	cmd := exec.Command(self)
	cmd.Env = []string{"DATABASE_URL=" + c.Config.DatabaseURL, "CALLVAULT_DATA=" + c.Config.DataDir, servesAt + "=" + c.Config.Listen}
	cmd.Stderr = c.t.Output()
	if _, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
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
	c := openClinic(t, func(config *app.Config) { config.Now = time.Now })
	c.AddUser("staff@clinic.example", auth.Staff)
	c.Stop()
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
