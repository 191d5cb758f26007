package vault

import (
	"container/list"
	"net/http"
	"sync"
	"time"
)

// slots bounds the requests in flight. When all are taken, the upload that has
// been arriving for longest gives way. A provider's body follows its headers at
// once, so uploads that stall can only ever displace each other.
type slots struct {
	limit int

	mu        sync.Mutex
	taken     int
	uploading list.List // of *slot, oldest first
}

// slot is one request's share of the limit.
type slot struct {
	of        *slots
	w         http.ResponseWriter
	upload    *list.Element
	displaced bool
}

// take returns nil if every slot holds a request that has arrived whole.
func (s *slots) take(w http.ResponseWriter) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken < s.limit {
		s.taken++
	} else if oldest := s.uploading.Front(); oldest != nil {
		stalled := s.uploading.Remove(oldest).(*slot)
		stalled.displaced = true
		// Its handler cannot have returned, since it has yet to pass this lock.
		_ = http.NewResponseController(stalled.w).SetReadDeadline(time.Unix(1, 0))
	} else {
		return nil
	}
	taken := &slot{of: s, w: w}
	taken.upload = s.uploading.PushBack(taken)
	return taken
}

// uploaded ends the upload, and reports whether the slot is still this request's.
func (s *slot) uploaded() bool {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	s.of.uploading.Remove(s.upload)
	return !s.displaced
}

func (s *slot) release() {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	s.of.uploading.Remove(s.upload)
	if !s.displaced {
		s.of.taken--
	}
}
