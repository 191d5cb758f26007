package live

import (
	"bytes"
	"sync"
)

// Fragment is one HTML element, which replaces the element with the same id in
// the page. Its bytes are shared between feeds and must not change.
type Fragment struct {
	ID   string
	HTML []byte
}

// Feed holds the newest page of one audience: viewers who may see exactly the
// same things. The zero value is an empty feed.
type Feed struct {
	mu      sync.Mutex
	version uint64
	parts   []part
	// Nearly every socket asks for the changes since the same version, so each
	// message is put together once. Publish empties this.
	messages map[uint64][]byte
	changed  signal
}

type part struct {
	Fragment
	version uint64 // of the feed, when this fragment last changed
}

// messagesKept bounds the memory that sockets at many different versions cost.
const messagesKept = 8

// Publish replaces the page. A fragment that holds the place of another must
// come before it. Publish never waits for a socket.
func (f *Feed) Publish(fragments []Fragment) {
	f.mu.Lock()
	defer f.mu.Unlock()

	next := f.version + 1
	parts := make([]part, len(fragments))
	changed := len(fragments) != len(f.parts)
	for i, fragment := range fragments {
		// A fragment that moved is sent again. That is rare, and spares an index.
		if i < len(f.parts) && f.parts[i].ID == fragment.ID && bytes.Equal(f.parts[i].HTML, fragment.HTML) {
			parts[i] = f.parts[i]
			continue
		}
		parts[i] = part{Fragment: fragment, version: next}
		changed = true
	}
	if !changed {
		return
	}
	f.version, f.parts = next, parts
	clear(f.messages)
	f.changed.raise()
}

// update is what brings a socket up to date.
type update struct {
	message []byte // empty when there is nothing to send
	version uint64
	stale   <-chan struct{} // closed when there is a newer version
}

// since returns the fragments that changed after version. Version 0 gets all.
func (f *Feed) since(version uint64) update {
	f.mu.Lock()
	defer f.mu.Unlock()

	u := update{version: f.version, stale: f.changed.wait()}
	if version == f.version {
		return u
	}
	if message, ok := f.messages[version]; ok {
		u.message = message
		return u
	}
	var changed [][]byte
	for _, p := range f.parts {
		if p.version > version {
			changed = append(changed, p.HTML)
		}
	}
	u.message = bytes.Join(changed, nil)
	if f.messages == nil {
		f.messages = make(map[uint64][]byte)
	}
	if len(f.messages) < messagesKept {
		f.messages[version] = u.message
	}
	return u
}

// signal wakes any number of waiters at once. Its owner's lock guards it.
type signal struct {
	ch chan struct{}
}

func (s *signal) wait() <-chan struct{} {
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

func (s *signal) raise() {
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
}
