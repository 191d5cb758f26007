package voicemail

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

// Audio is a message as the provider gave it.
type Audio struct {
	ContentType string
	Body        []byte
}

var errNotAudio = errors.New("what it sent is not MP3, WAV or Ogg audio")

// readAudio goes by the file's first bytes, and never by what the provider calls it.
func readAudio(body []byte) (Audio, error) {
	const shortest = 12
	switch {
	case len(body) < shortest:
		return Audio{}, errNotAudio
	case bytes.HasPrefix(body, []byte("RIFF")) && string(body[8:12]) == "WAVE":
		return Audio{"audio/wav", body}, nil
	case bytes.HasPrefix(body, []byte("ID3")), body[0] == 0xff && body[1]&0xe6 == 0xe2: // a tag, or a frame of layer III
		return Audio{"audio/mpeg", body}, nil
	case bytes.HasPrefix(body, []byte("OggS")):
		return Audio{"audio/ogg", body}, nil
	}
	return Audio{}, errNotAudio
}

const (
	heldFor   = 5 * time.Minute
	heldBytes = 64 << 20
)

// heldAudio keeps messages in memory for a while, because a browser asks for one several times, in ranges.
type heldAudio struct {
	mu       sync.Mutex
	messages []heldMessage // oldest first
}

type heldMessage struct {
	Audio
	call  uuid.UUID
	until time.Time
}

func (h *heldAudio) get(id uuid.UUID, now time.Time) (Audio, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.messages {
		if m.call == id && now.Before(m.until) {
			return m.Audio, true
		}
	}
	return Audio{}, false
}

func (h *heldAudio) put(id uuid.UUID, audio Audio, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	until := now.Add(heldFor)
	h.messages = append(h.messages, heldMessage{audio, id, until})
	size := 0
	for i, m := range slices.Backward(h.messages) {
		if size += cap(m.Body); size > heldBytes {
			h.messages = slices.Delete(h.messages, 0, i+1)
			break
		}
	}
	time.AfterFunc(heldFor, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.messages = slices.DeleteFunc(h.messages, func(m heldMessage) bool { return m.call == id && m.until.Equal(until) })
	})
}
