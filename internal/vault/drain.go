package vault

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// survey brings the list of files up to date with the folder, where another
// process may have left or drained some, and returns them oldest first.
func (s *Spool) survey() []string {
	s.writing.Lock()
	defer s.writing.Unlock()
	entries, _ := os.ReadDir(s.dir) // Usually there is no folder. Any other fault shows when writing.
	found, damaged := map[string]spoolSize{}, 0
	for _, entry := range entries {
		path := filepath.Join(s.dir, entry.Name())
		if strings.HasSuffix(path, damagedSuffix) {
			damaged++
		}
		info, err := entry.Info()
		if err != nil || !strings.HasSuffix(path, segmentSuffix) {
			continue
		}
		s.mu.Lock()
		size, known := s.files[path]
		s.mu.Unlock()
		if !known || size.bytes != info.Size() {
			size = spoolSize{countFrames(path), info.Size()}
		}
		found[path] = size
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.damaged = found, damaged
	return slices.Sorted(maps.Keys(found))
}

func countFrames(path string) (n int64) {
	if f, err := os.Open(path); err == nil {
		_, _ = readFrames(f, func(Event) error { n++; return nil }) // Draining reports what is wrong with it.
		_ = f.Close()
	}
	return n
}

// Drain passes the spooled events to hold in groups, oldest first, and deletes
// each file once hold has taken all of it. After a failure some are passed again.
func (s *Spool) Drain(hold func([]Event) error) error {
	s.Close()
	var failures error
	for _, path := range s.survey() {
		// One file that cannot be read must not block those behind it.
		failures = errors.Join(failures, drainFile(path, hold))
		s.survey()
	}
	return failures
}

func drainFile(path string, hold func([]Event) error) error {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("open a spool file: %w", err)
	}
	defer func() { _ = f.Close() }()
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return fmt.Errorf("lock a spool file: %w", err)
	}

	var group []Event
	size := 0
	damaged, err := readFrames(f, func(e Event) error {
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
	switch {
	case err != nil:
	case damaged:
		err = os.Rename(path, path+damagedSuffix)
	default:
		err = os.Remove(path)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("drain the spool: %w", err)
	}
	return nil
}
