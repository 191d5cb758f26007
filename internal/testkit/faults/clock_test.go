//go:build linux

package faults

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// clock is the real time plus whatever the suite has skipped, so that a lease or
// a back-off need not be sat through. It lives in a mapped file, which makes a
// skip reach every process at once, even a frozen one.
type clock struct{ skipped *atomic.Int64 }

func openClock(path string) (clock, error) {
	const size = 8
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return clock{}, err
	}
	if err := f.Truncate(size); err != nil {
		return clock{}, errors.Join(err, f.Close())
	}
	shared, err := syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err := errors.Join(err, f.Close()); err != nil {
		return clock{}, err
	}
	return clock{(*atomic.Int64)(unsafe.Pointer(&shared[0]))}, nil
}

func (c clock) now() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }

func (c clock) skip(d time.Duration) { c.skipped.Add(int64(max(d, 0))) }
