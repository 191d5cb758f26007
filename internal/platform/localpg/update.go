package localpg

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// stampOf tells one build of a program from the next.
func stampOf(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return "gone"
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// launchedFrom reads what launch noted after the pid. It is empty if there is no such note.
func (f folder) launchedFrom() (program, stamp string) {
	note, _ := os.ReadFile(f.file(serverLock))
	if lines := strings.Split(string(note), "\n"); len(lines) > 3 {
		return lines[1], lines[2]
	}
	return "", ""
}

// RestartIfUpdated restarts the server if its program has been replaced since it was launched, as by a security
// update: a package manager restarts only the clusters that it made itself. Call it every few seconds. It acts
// on the second look that finds the same new program, so that an installation under way can finish.
func (c *Cluster) RestartIfUpdated(ctx context.Context) (restarted bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.share == nil {
		return false, nil
	}
	control, err := c.folder.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return false, err
	}
	defer unlock(control)
	program, launched := c.folder.launchedFrom()
	seen, now := c.updateSeen, stampOf(program)
	if c.updateSeen = ""; program == "" || now == launched {
		return false, nil
	}
	if c.updateSeen = now; seen != now {
		return false, nil
	}
	if upgrading, err := c.folder.isHeld(upgradeLock); err != nil || upgrading {
		return false, err
	}
	// A server that could not be started again is better left running.
	if _, err := c.findPrograms(ctx); err != nil {
		return false, err
	}
	if err := c.stop(ctx); err != nil {
		return false, fmt.Errorf("stop the private PostgreSQL after its update: %w", err)
	}
	return true, c.ensureRunning(ctx)
}
