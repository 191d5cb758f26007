//go:build linux

package faults

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// instance is one Callvault with its own data folder, over any number of restarts.
type instance struct {
	t       *testing.T
	name    string
	dataDir string
	env     []string
	log     *tail
	process *process

	address atomic.Pointer[string] // nil while it is down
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
	address, err := io.ReadAll(ours)
	if err != nil || len(address) == 0 {
		i.t.Fatalf("%s did not start (%v)", i.name, err)
	}
	i.address.Store(new(string(address)))
}

func (i *instance) mustBeRunning() {
	if i.process.hasEnded() {
		i.t.Fatalf("%s stopped by itself", i.name)
	}
}

func (i *instance) kill() {
	i.mustBeRunning()
	i.address.Store(nil)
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

type status struct {
	Answered bool // with anything at all
	Trust    string
	Reasons  []struct{ Code, Message, Remedy string }
	Vault    struct{ Events, Depth, Dead, Spooled int }
}

// status is what an admin is told. It reports false while the instance cannot tell.
func (i *instance) status(token string) (status, bool) {
	i.mustBeRunning()
	return i.ask(token)
}

// ask is status for any goroutine, and for an instance that may be down.
func (i *instance) ask(token string) (status, bool) {
	address := i.address.Load()
	if address == nil {
		return status{}, false
	}
	req, err := http.NewRequestWithContext(i.t.Context(), http.MethodGet, *address+"/api/v1/status", nil)
	if err != nil {
		return status{}, false
	}
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := client.Do(req)
	if err != nil {
		return status{}, false
	}
	defer func() { _ = res.Body.Close() }()
	reply := status{Answered: true}
	ok := res.StatusCode == http.StatusOK && json.NewDecoder(res.Body).Decode(&reply) == nil
	return reply, ok
}
