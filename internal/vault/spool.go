package vault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"callvault/internal/disk"
)

const (
	// SpoolLimitDefault holds about 700,000 ordinary webhooks.
	SpoolLimitDefault = 1 << 30

	segmentSuffix = ".spool"
	damagedSuffix = ".damaged"
	// Space comes back a file at a time as the spool drains.
	segmentBytes = 8 << 20
)

var errSpoolFull = errors.New("the spool has reached its size limit")

// Spool keeps webhooks in files while the database cannot take them. Processes
// may share its folder: whoever is writing or draining a file holds a lock on it.
type Spool struct {
	dir   string
	limit int64

	// writing is held through each write and its flush. Those who arrive meanwhile share the next.
	writing sync.Mutex
	file    *os.File
	written int64

	mu      sync.Mutex
	next    *spoolWrite
	files   map[string]spoolSize // by path
	damaged int
	failure error
}

type spoolSize struct{ events, bytes int64 }

type spoolWrite struct {
	frames []byte
	events int64
	done   bool
	err    error
}

// SpoolState is how the spool stands.
type SpoolState struct {
	Events, Bytes, Limit int64
	DamagedFiles         int    // set aside after all that could be read was taken from them
	Failure              string // why it cannot be written; empty if it can
	Unreadable           string // why it cannot be read, and so may hold more than Events; empty if it can
}

// NewSpool returns the spool in a folder, and counts what an earlier process left there.
func NewSpool(dir string, limit int64) *Spool {
	s := &Spool{dir: dir, limit: limit, files: map[string]spoolSize{}}
	s.survey()
	return s
}

// State reports how the spool stands.
func (s *Spool) State() SpoolState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := SpoolState{Limit: s.limit, DamagedFiles: s.damaged}
	for _, size := range s.files {
		state.Events, state.Bytes = state.Events+size.events, state.Bytes+size.bytes
	}
	if s.failure != nil {
		state.Failure = s.failure.Error()
	}
	return state
}

// Append returns nil only when the event has been flushed to disk.
func (s *Spool) Append(e Event) error {
	s.mu.Lock()
	if s.next == nil {
		s.next = &spoolWrite{}
	}
	w := s.next
	w.frames, w.events = appendFrame(w.frames, e), w.events+1
	s.mu.Unlock()

	s.writing.Lock()
	defer s.writing.Unlock()
	if w.done {
		return w.err
	}
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	w.done, w.err = true, s.write(w)
	s.fail(w.err)
	return w.err
}

func (s *Spool) write(w *spoolWrite) error {
	if s.State().Bytes+int64(len(w.frames)) > s.limit {
		return errSpoolFull
	}
	if err := s.open(); err != nil {
		return err
	}
	_, err := s.file.Write(w.frames)
	if err == nil {
		err = s.file.Sync()
	}
	if err == nil {
		_, err = os.Stat(s.file.Name()) // A file that was deleted under us still takes writes.
	}
	if err != nil {
		// Nothing may follow a part-written frame, and after a failed flush the file's state is unknown.
		_ = s.file.Truncate(s.written)
		s.closeFile()
		return fmt.Errorf("write to the spool: %w", err)
	}

	s.written += int64(len(w.frames))
	s.mu.Lock()
	s.files[s.file.Name()] = spoolSize{s.files[s.file.Name()].events + w.events, s.written}
	s.mu.Unlock()
	if s.written >= segmentBytes {
		s.closeFile()
	}
	return nil
}

func (s *Spool) open() error {
	if s.file != nil {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("make the spool's folder: %w", err)
	}
	// Names sort by age, so that the first body under a key is still the one kept.
	name := fmt.Sprintf("%019d-%s%s", time.Now().UnixNano(), rand.Text()[:8], segmentSuffix)
	f, err := os.OpenFile(filepath.Join(s.dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("open a spool file: %w", err)
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
	// Until it was locked, another process could have taken it for an empty leftover and removed it.
	if _, statErr := os.Stat(f.Name()); err == nil && errors.Is(statErr, os.ErrNotExist) {
		_ = f.Close()
		return s.open()
	}
	if err := errors.Join(err, disk.SyncDir(s.dir), disk.SyncDir(filepath.Dir(s.dir))); err != nil {
		return fmt.Errorf("open a spool file: %w", errors.Join(err, f.Close()))
	}
	s.file, s.written = f, 0
	return nil
}

func (s *Spool) closeFile() {
	if s.file == nil {
		return
	}
	if s.written == 0 {
		_ = os.Remove(s.file.Name()) // A full disk must not fill the folder with empty files.
	}
	_ = s.file.Close() // All that counts in it was flushed.
	s.file = nil
}

func (s *Spool) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = err
}

// Check tries a write of an ordinary webhook's size, so that on a quiet line we
// know whether the next one could be kept.
func (s *Spool) Check() {
	const size = 4 << 10
	if s.State().Bytes+size > s.limit {
		s.fail(errSpoolFull)
		return
	}
	path := filepath.Join(s.dir, "check")
	err := disk.Replace(path, make([]byte, size))
	_ = os.Remove(path)
	s.fail(err)
}

// Close lets go of the file being written, so that it can be drained. Append may still be called.
func (s *Spool) Close() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.closeFile()
}
