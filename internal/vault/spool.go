package vault

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"callvault/internal/platform/disk"
	"callvault/internal/platform/installation"
)

const (
	// SpoolLimitDefault holds about 700,000 ordinary webhooks.
	SpoolLimitDefault = 1 << 30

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
	current *segment

	mu         sync.Mutex
	next       *spoolWrite
	files      map[string]spoolSize // by path
	damaged    int
	failure    error
	unreadable string
}

type spoolSize struct{ events, bytes int64 }

type spoolWrite struct {
	frames          []byte
	events          int64
	firstAt, lastAt time.Time
	done            bool
	err             error
}

// SpoolState is how the spool stands.
type SpoolState struct {
	Events, Bytes, Limit int64
	DamagedFiles         int    // set aside after all that could be read was taken from them
	Failure              string // why it cannot be written; empty if it can
	Unreadable           string // why it cannot be read, and so may hold more than Events; empty if it can
}

// NewSpool returns the spool in a subfolder of the data folder, and counts what an earlier process left there.
func NewSpool(dir string, limit int64) *Spool {
	s := &Spool{dir: dir, limit: limit, files: map[string]spoolSize{}}
	s.rescan()
	return s
}

// State reports how the spool stands.
func (s *Spool) State() SpoolState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := SpoolState{Limit: s.limit, DamagedFiles: s.damaged, Unreadable: s.unreadable}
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
		s.next = &spoolWrite{firstAt: e.ReceivedAt}
	}
	w := s.next
	w.frames, w.events, w.lastAt = appendFrame(w.frames, e), w.events+1, e.ReceivedAt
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
	if s.current == nil {
		// If the binding cannot be read, the file goes without an id, and is its folder's all the same.
		binding, _ := installation.Read(filepath.Dir(s.dir))
		var err error
		if s.current, err = createSegment(s.dir, binding.ID, w.firstAt); err != nil {
			return fmt.Errorf("open a spool file: %w", err)
		}
	}
	if err := s.current.append(w.frames, w.lastAt); err != nil {
		s.closeFile()
		return fmt.Errorf("write to the spool: %w", err)
	}

	s.mu.Lock()
	s.files[s.current.path] = spoolSize{s.files[s.current.path].events + w.events, s.current.bytes}
	s.mu.Unlock()
	if s.current.bytes >= segmentBytes {
		s.closeFile()
	}
	return nil
}

func (s *Spool) closeFile() {
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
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
	err := disk.MakeDir(s.dir)
	if err == nil {
		err = disk.Replace(path, make([]byte, size))
	}
	_ = os.Remove(path)
	s.fail(err)
}

// Close lets go of the file being written, so that it can be drained. Append may still be called.
func (s *Spool) Close() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.closeFile()
}
