package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/pprof"
	"time"
)

// The contenders.
const (
	callvault  = "callvault"
	oneInsert  = "insert"
	riverQueue = "river"
)

// serveArgument makes this program a contender, and not the one that measures it.
const serveArgument = "serve"

// processConfig tells a new process what to be.
type processConfig struct {
	Contender   string
	DatabaseURL string
	DirectURL   string // set when DatabaseURL is a pooler's
	DataDir     string
	Workers     int
	Pool        int
	Profile     string
	Backups     bool
	Import      string // a file to import, instead of serving
}

// process is a running contender.
type process struct {
	address string // host and port
	cmd     *exec.Cmd
	input   io.Closer
}

// startProcess returns once the contender listens, or has imported its file. It runs until its input
// closes, so it cannot outlive this program however that ends.
func startProcess(o processConfig) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, serveArgument)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, input: input}
	if err = json.NewEncoder(input).Encode(o); err == nil {
		_, err = fmt.Fscanln(bufio.NewReader(output), &p.address)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", o.Contender, err), p.stop())
	}
	return p, nil
}

func (p *process) stop() error {
	_ = p.input.Close() // Wait tells how it ended.
	stuck := time.AfterFunc(time.Minute, func() { _ = p.cmd.Process.Kill() })
	defer stuck.Stop()
	return p.cmd.Wait()
}

// serve is the contender's side of startProcess.
func serve(ctx context.Context) error {
	var o processConfig
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if o.Profile != "" {
		file, err := os.Create(o.Profile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if o.Import != "" {
		return runImport(ctx, o)
	}
	switch o.Contender {
	case oneInsert:
		return serveOneInsert(ctx, o)
	case riverQueue:
		return serveRiver(ctx, o)
	default:
		return serveCallvault(ctx, o)
	}
}
