package vault

import (
	"bytes"
	"net/http"
	"testing"
	"time"
)

// A webhook that was acknowledged must come out of the spool once and whole,
// whatever is in it and whatever a crash or a bad disk left around it.
func FuzzSpoolReader(f *testing.F) {
	event := func(key string, body []byte) Event {
		return Event{
			Delivery: Delivery{Method: "POST", URL: "https://calls.example.org/hooks/x/main", Header: http.Header{"X-Sig": {"a"}}, Body: body},
			SourceID: 1, Key: key, ReceivedAt: time.Unix(1772550000, 5),
		}
	}
	other := appendFrame(nil, event("other", []byte("a=1")))
	f.Add([]byte{}, []byte("a=2"), []byte{})
	f.Add(other[:len(other)-1], other, other[:frameHeader+1])
	f.Add([]byte(frameMark+"\x00\x00\x00\x00\x00\x00\x00\x00"), []byte{}, make([]byte, 64))
	f.Add([]byte(frameMark+"\x00\x01\x00\x00"), []byte(frameMark), []byte(frameMark+"\xff\xff\xff\xff\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, before, body, after []byte) {
		ours := event("ours", body)
		file := append(appendFrame(bytes.Clone(before), ours), after...)
		found := 0
		_, err := readFrames(bytes.NewReader(file), func(e Event) error {
			if e.Key == ours.Key && bytes.Equal(e.Body, body) && bytes.Equal(e.head(), ours.head()) && e.ReceivedAt.Equal(ours.ReceivedAt) {
				found++
			}
			return nil
		})
		if err != nil || found != 1 {
			t.Fatalf("read the event %d times, with error %v", found, err)
		}
	})
}
