//go:build linux

package faults

import (
	"bytes"
	"os/exec"
	"sync"
	"syscall"
	"testing"
)

// process is a child that cannot outlive the tests.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
}

// launch starts cmd. The kernel sends it orphaned if the tests die without tidying up.
func launch(t *testing.T, cmd *exec.Cmd, orphaned syscall.Signal) *process {
	t.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = orphaned
	must(t, cmd.Start())
	p := &process{cmd: cmd, ended: make(chan struct{})}
	go func() {
		// Its output is a pipe, so this also waits for the children that inherited it.
		_ = cmd.Wait()
		close(p.ended)
	}()
	return p
}

func (p *process) pid() int { return p.cmd.Process.Pid }

// signal does nothing to a process that has ended.
func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) end(s syscall.Signal) {
	if p != nil {
		p.signal(s)
		<-p.ended
	}
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// tail keeps the end of a program's output, to show if the test fails.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func newTail(t *testing.T, name string) *tail {
	l := &tail{}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the last that %s wrote:\n%s", name, l)
		}
	})
	return l
}

func (l *tail) Write(p []byte) (int, error) {
	const kept = 6 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > kept {
		_, l.text, _ = bytes.Cut(l.text[len(l.text)-kept:], []byte("\n"))
	}
	return len(p), nil
}

func (l *tail) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
