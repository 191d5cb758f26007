package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// abandonedAfter is far longer than it takes to give a new file its name.
const abandonedAfter = time.Minute

// Drain passes the spooled events to hold in groups, oldest first, and deletes each file once
// hold has taken all of it. After a failure some are passed again. A damaged file is read as
// far as it can be, and set aside once gap has been told the time that it covered.
func (s *Spool) Drain(hold func([]Event) error, gap func(from, to time.Time) error) error {
	s.Close()
	var failures error
	for _, path := range s.rescan() {
		// One file that cannot be read must not block those behind it.
		if err := drainFile(path, hold, gap); err != nil {
			failures = errors.Join(failures, fmt.Errorf("drain the spool: %w", err))
		}
		s.rescan()
	}
	return failures
}

func drainFile(path string, hold func([]Event) error, gap func(from, to time.Time) error) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return accountForMissing(path, gap)
	}
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return fmt.Errorf("lock a file: %w", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return ignoreMissing(err) // Another process drained it while we opened it.
	}
	read, err := holdFrames(f, hold)
	if err != nil {
		return err
	}

	acknowledged, known := readExtent(path)
	allRead := read.whole == info.Size() && read.whole > 0 && read.whole >= acknowledged.bytes
	// What lies past the extent was torn by a crash, and never acknowledged.
	onlyTorn := known && read.whole == acknowledged.bytes && !read.damaged
	if !allRead && !onlyTorn {
		if acknowledged.bytes < info.Size() || !known {
			acknowledged.lastAt = info.ModTime()
		}
		if err := gap(firstReceipt(path), acknowledged.lastAt); err != nil {
			return err
		}
	}
	// The extent goes first, or a crash would leave it to tell of a missing file.
	if err := ignoreMissing(os.Remove(path + extentSuffix)); err != nil {
		return err
	}
	if allRead || onlyTorn {
		return os.Remove(path)
	}
	return os.Rename(path, path+damagedSuffix)
}

func holdFrames(f *os.File, hold func([]Event) error) (framesRead, error) {
	var group []Event
	size := 0
	read, err := readFrames(f, func(e Event) error {
		if group, size = append(group, e), size+len(e.Body); len(group) < groupEvents && size < groupBytes {
			return nil
		}
		full := group
		group, size = nil, 0
		return hold(full)
	})
	if err == nil && len(group) > 0 {
		err = hold(group)
	}
	return read, err
}

// accountForMissing deals with an extent that has no file: one that was deleted, or is still to get its name.
func accountForMissing(path string, gap func(from, to time.Time) error) error {
	acknowledged, _ := readExtent(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	info, err := os.Stat(path + extentSuffix)
	switch {
	case err != nil:
		return ignoreMissing(err)
	case acknowledged.bytes > 0:
		if err := gap(firstReceipt(path), acknowledged.lastAt); err != nil {
			return err
		}
	case time.Since(info.ModTime()) < abandonedAfter:
		return nil
	}
	return errors.Join(ignoreMissing(os.Remove(path+draftSuffix)), ignoreMissing(os.Remove(path+extentSuffix)))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
