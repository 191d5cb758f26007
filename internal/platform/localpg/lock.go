package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"callvault/internal/platform/wake"
)

const (
	controlLock = "control.lock"
	usersLock   = "users.lock"
	serverLock  = "server.lock"
	upgradeLock = "upgrade.lock"

	pollEvery = 20 * time.Millisecond
)

var errHeld = errors.New("the lock is held")

// tryLock takes the lock at once or returns errHeld. how is LOCK_EX or LOCK_SH.
func (f folder) tryLock(name string, how int) (*os.File, error) {
	file, err := f.open(name, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errHeld
		}
		return nil, fmt.Errorf("cannot lock %s; keep the data folder on a local disk: %w", file.Name(), err)
	}
	return file, nil
}

// lock waits by polling, because a blocked flock cannot be cancelled.
func (f folder) lock(ctx context.Context, name string, how int) (*os.File, error) {
	for {
		file, err := f.tryLock(name, how)
		if !errors.Is(err, errHeld) {
			return file, err
		}
		if err := pause(ctx); err != nil {
			return nil, fmt.Errorf("another process still holds %s; let it finish and try again: %w", f.file(name), err)
		}
	}
}

// isHeld looks by taking the lock for a moment, so it needs the control lock.
func (f folder) isHeld(name string) (bool, error) {
	file, err := f.tryLock(name, syscall.LOCK_EX)
	if errors.Is(err, errHeld) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	unlock(file)
	return false, nil
}

// unlock does more than close, since a child that another goroutine has just
// forked holds a copy of the descriptor until it execs.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

func pause(ctx context.Context) error {
	wake.Pause(ctx, pollEvery)
	return ctx.Err()
}
