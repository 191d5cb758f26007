package app_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/testkit/apptest"
)

const (
	smallDiskVariable = "CALLVAULT_TEST_SMALL_DISK"
	mounted           = "a small file system is mounted"
)

// TestAFullDiskRaisesTheBannerOnAQuietLine runs again in a mount namespace of its
// own, so that its file system goes with it however it ends.
func TestAFullDiskRaisesTheBannerOnAQuietLine(t *testing.T) {
	if dir := os.Getenv(smallDiskVariable); dir != "" {
		fillARealDisk(t, dir)
		return
	}
	t.Parallel()
	dir, err := os.MkdirTemp("", "callvault-disk-") //nolint:usetesting // PostgreSQL's own account must be able to reach it.
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Remove(dir) }()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env, child.SysProcAttr = append(os.Environ(), smallDiskVariable+"="+dir), &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		child.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
		}
	}
	out, err := child.CombinedOutput()
	switch {
	case !strings.Contains(string(out), mounted):
		t.Logf("tests may not mount a file system here (%v), so a trigger that reports a full disk stands in", err)
		c := openClinic(t, apptest.NewClock(morning), func(config *app.Config) { config.SpoolLimit = 10 })
		c.checkFullDisk(func() func() { return c.failInserts("53100", "true") })
	case err != nil:
		t.Errorf("%v:\n%s", err, out)
	default:
		t.Log("the private database's own file system was filled")
	}
}

func fillARealDisk(t *testing.T, dir string) {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=128m,mode=755"); err != nil {
		t.Fatal(err)
	}
	t.Log(mounted)
	config := app.Defaults()
	config.Listen, config.DataDir, config.Log = "127.0.0.1:0", filepath.Join(dir, "data"), slog.New(slog.NewTextHandler(t.Output(), nil))
	running, err := app.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	c := furnish(t, apptest.Adopt(t, running, config), nil)
	c.checkFullDisk(func() func() {
		filler, err := os.Create(filepath.Join(dir, "filler"))
		c.must(err)
		zeros, err := os.Open("/dev/zero")
		c.must(err)
		if _, err := io.Copy(filler, zeros); !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		return func() { c.must(errors.Join(zeros.Close(), filler.Close(), os.Remove(filler.Name()))) }
	})
}

func (c *clinic) checkFullDisk(fill func() (free func())) {
	c.post(finished(1)) // It leaves room in the last page of every table.
	c.Settle()
	c.awaitLive()
	free := fill()
	c.stale(trust.Database, "spool cannot be written either")
	if got := c.readyz(); got != http.StatusServiceUnavailable {
		c.t.Errorf("/readyz is %d", got)
	}
	free()
	c.awaitLive()
	if ready, posted := c.readyz(), c.post(finished(2)); ready != http.StatusOK || posted != http.StatusOK {
		c.t.Errorf("with room again, /readyz is %d and a webhook gets %d", ready, posted)
	}
}
