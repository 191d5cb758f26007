//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"callvault/internal/insight/trust"
)

// instance is one Callvault with its own data folder, over any number of restarts.
type instance struct {
	t       *testing.T
	name    string
	dataDir string
	env     []string
	log     *tail
	process *process

	address, verdicts atomic.Pointer[string] // nil while it is down
	// What the sender has had from it.
	acknowledged, refused atomic.Int64
}

func newInstance(t *testing.T, name, databaseURL, shared string) *instance {
	i := &instance{t: t, name: name, dataDir: t.TempDir(), log: newTail(t, name)}
	// A process that is going to be killed never gets to report a race at its exit.
	i.env = []string{asProgram + "=" + shared, "DATABASE_URL=" + databaseURL, "CALLVAULT_DATA=" + i.dataDir, "GORACE=halt_on_error=1"}
	t.Cleanup(func() { i.process.end(syscall.SIGKILL) })
	i.start()
	return i
}

func (i *instance) start() { i.startWith() }

// startWith overrides variables for one run.
func (i *instance) startWith(env ...string) {
	program, err := os.Executable()
	must(i.t, err)
	ours, theirs, err := os.Pipe()
	must(i.t, err)
	defer func() { _ = ours.Close() }()
	cmd := exec.Command(program)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = slices.Concat(i.env, env), i.log, i.log, []*os.File{theirs}
	i.process = launch(i.t, cmd, syscall.SIGKILL)
	must(i.t, theirs.Close())
	must(i.t, ours.SetReadDeadline(time.Now().Add(2*time.Minute)))
	told, err := io.ReadAll(ours)
	address, verdicts, ok := strings.Cut(string(told), " ")
	if err != nil || !ok {
		i.t.Fatalf("%s did not start (%v)", i.name, err)
	}
	i.address.Store(&address)
	i.verdicts.Store(&verdicts)
}

func (i *instance) mustBeRunning() {
	if i.process.hasEnded() {
		i.t.Fatalf("%s stopped by itself", i.name)
	}
}

func (i *instance) kill() {
	i.mustBeRunning()
	i.address.Store(nil)
	i.verdicts.Store(nil)
	i.process.end(syscall.SIGKILL)
}

// limitFiles makes the kernel cut short any write that would take a file past size.
func (i *instance) limitFiles(size uint64) {
	var limit unix.Rlimit
	must(i.t, unix.Prlimit(i.process.pid(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(size, limit.Max)
	must(i.t, unix.Prlimit(i.process.pid(), unix.RLIMIT_FSIZE, &limit, nil))
}

func (i *instance) largestSpoolFile() (size uint64) {
	must(i.t, filepath.Walk(filepath.Join(i.dataDir, "spool"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size = max(size, uint64(info.Size()))
		}
		return nil
	}))
	return size
}

type vaultStatus struct{ Events, Depth, Dead, Spooled int }

// status is what an admin is told. It reports false while the instance cannot tell.
func (i *instance) status(token string) (vaultStatus, bool) {
	i.mustBeRunning()
	reply, ok := get[struct{ Vault vaultStatus }](i.t.Context(), *i.address.Load()+"/api/v1/status", token)
	return reply.Vault, ok
}

// banner is empty while the instance says live. It reports false if the instance is down.
func (i *instance) banner() ([]trust.Reason, bool) {
	address := i.verdicts.Load()
	if address == nil {
		return nil, false
	}
	return get[[]trust.Reason](i.t.Context(), *address, "")
}

func get[T any](ctx context.Context, url, token string) (reply T, ok bool) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return reply, false
	}
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := client.Do(req)
	if err != nil {
		return reply, false
	}
	defer func() { _ = res.Body.Close() }()
	ok = res.StatusCode == http.StatusOK && json.NewDecoder(res.Body).Decode(&reply) == nil
	return reply, ok
}
