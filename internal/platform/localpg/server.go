package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// ensureRunning returns once the server takes connections, launching it if none of
// its processes is left. One that is recovering or dying is waited for. It
// needs the control lock.
func (c *Cluster) ensureRunning(ctx context.Context) error {
	if err := c.folder.finishSwap(); err != nil {
		return err
	}
	c.folder.trimLog()
	logStart := c.folder.logSize()
	launched := false
	for {
		running, err := c.folder.isHeld(serverLock)
		if err != nil {
			return err
		}
		answer := c.ping(ctx)
		switch {
		case answer == nil:
			c.tidyAfterUpgrade(ctx)
			return nil
		case !running && launched:
			return fmt.Errorf("the private PostgreSQL would not start; put right what it reports in %s and try again: %s", c.folder.file(logName), c.folder.logSince(logStart))
		case !running && ctx.Err() == nil:
			if c.binDir, err = c.findPrograms(ctx); err != nil {
				return err
			}
			if err := c.launch(); err != nil {
				return fmt.Errorf("launch the private PostgreSQL from %s: %w", c.binDir, err)
			}
			launched = true
		}
		if err := pause(ctx); err != nil {
			return fmt.Errorf("the private PostgreSQL is not taking connections; see %s: %w", c.folder.file(logName), err)
		}
	}
}

// ping counts a refusal as an answer, unless it means "not yet". A server
// that is merely full is not one to restart or wait for.
func (c *Cluster) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(ctx, c.URL())
	if err == nil {
		return conn.Close(ctx)
	}
	const operatorIntervention = "57" // starting up, shutting down, recovering
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !strings.HasPrefix(refusal.Code, operatorIntervention) {
		return nil
	}
	return err
}

// launch hands server.lock to the server. Its children inherit it, so the lock
// is free exactly when nothing of that server can still touch the cluster.
func (c *Cluster) launch() error {
	lock, err := c.folder.tryLock(serverLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // not unlock, which would take it from the server too
	if err := c.clearStalePID(); err != nil {
		return err
	}
	if err := lock.Truncate(0); err != nil {
		return err
	}
	log, err := c.folder.open(logName, os.O_APPEND)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cluster, err := os.Open(c.folder.cluster())
	if err != nil {
		return err
	}
	defer func() { _ = cluster.Close() }()

	cmd := exec.Command(filepath.Join(c.binDir, "postgres"))
	stamp := stampOf(cmd.Path)
	c.account.applyTo(cmd)
	pointAt(cmd, cluster)
	cmd.Args = append(cmd.Args, c.serverOptions()...)
	cmd.ExtraFiles = append(cmd.ExtraFiles, lock)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	// Without this note a stale pid file is left to PostgreSQL's own judgement,
	// which is safe, so a full disk here need not fail the start.
	if _, err := fmt.Fprintf(lock, "%d\n%s\n%s\n", cmd.Process.Pid, cmd.Path, stamp); err == nil {
		_ = lock.Sync()
	}
	reaped := make(chan struct{})
	c.reaped = reaped
	go func() {
		_ = cmd.Wait() // the log tells why it ended
		close(reaped)
	}()
	return nil
}

// clearStalePID removes what a server of ours left when it was killed.
// PostgreSQL would refuse to start if a reboot had given that pid to another
// process, or had left the file empty. The file of a server that someone
// started by hand is not ours to remove.
func (c *Cluster) clearStalePID() error {
	ours, _ := readPID(c.folder.file(serverLock))
	for _, path := range []string{c.folder.pidFile(), filepath.Join(c.folder.cluster(), socketName+".lock")} {
		pid, err := readPID(path)
		if errors.Is(err, errNoPID) || (err == nil && pid == ours) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// stop asks for a fast shutdown, which rolls back and checkpoints, and waits
// for the last process to go. It needs the control lock.
func (c *Cluster) stop(ctx context.Context) error { return c.stopBy(ctx, syscall.SIGINT) }

func (c *Cluster) stopBy(ctx context.Context, signal syscall.Signal) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	asked := false
	for {
		running, err := c.folder.isHeld(serverLock)
		if err != nil {
			return err
		}
		if !running {
			break
		}
		// A server launched a moment ago has yet to write its pid.
		if pid, err := c.PID(); err == nil && !asked {
			if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("signal process %d: %w", pid, err)
			}
			asked = true
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errNoPID) {
			return err
		}
		if err := pause(ctx); err != nil {
			return fmt.Errorf("it is still shutting down; see %s: %w", c.folder.file(logName), err)
		}
	}
	if c.reaped != nil {
		select {
		case <-c.reaped:
		case <-ctx.Done():
		}
	}
	return nil
}

// PID is the process id of the running server.
func (c *Cluster) PID() (int, error) {
	pid, err := readPID(c.folder.pidFile())
	if err != nil {
		return 0, err
	}
	// For a moment after a launch, the file can still name some other process.
	if ours, err := readPID(c.folder.file(serverLock)); err == nil && ours != pid {
		return 0, fmt.Errorf("read %s: %w", c.folder.pidFile(), errNoPID)
	}
	return pid, nil
}

var errNoPID = errors.New("the server's process id is not there")

// readPID reads a file's first line. A server in single-user mode writes its
// pid negated.
func readPID(path string) (int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(line), "-"))
	if err != nil || pid <= 0 {
		return 0, fmt.Errorf("read %s: %w", path, errNoPID)
	}
	return pid, nil
}
