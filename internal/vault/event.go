// Package vault takes custody of events: it verifies a delivery, stores its raw
// bytes once, and hands it to workers. It knows nothing of calls.
package vault

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"
	"unicode"
)

// Origin says how an event reached us.
type Origin string

// The origins of events.
const (
	Webhook Origin = "webhook" // delivered and verified
	Poll    Origin = "poll"    // fetched while the call was live
	Sweep   Origin = "sweep"   // fetched from the provider's record afterwards
	Import  Origin = "import"  // read from a file
)

var origins = []string{string(Webhook), string(Poll), string(Sweep), string(Import)}

// Lane orders the work. Webhooks and polls are live and always go first.
type Lane int16

// The lanes, as the database numbers them.
const (
	Live Lane = 0
	Bulk Lane = 1
	dead Lane = 2
)

// Delivery is a request as it arrived.
type Delivery struct {
	Method string
	URL    string // the public URL, with the query as it was sent
	Header http.Header
	Body   []byte
}

// Event is a delivery in custody.
type Event struct {
	Delivery
	ID       int64 // given by the vault
	SourceID int32
	// SourceName, if set, must be that of source SourceID, or the event is not stored. A restore can renumber sources.
	// An event that is read from the vault has it.
	SourceName string
	Key        string // the event's own id within its source
	Origin     Origin
	ReceivedAt time.Time
}

// HashKey names an event that has no id of its own by its content.
func HashKey(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// StoredKey is the key under which the vault holds the event, or would: one that an index and a text column will take.
func (e Event) StoredKey() string {
	switch {
	case e.Key == "":
		return HashKey(append([]byte(e.URL), e.Body...))
	case len(e.Key) > 200 || strings.ContainsFunc(e.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return HashKey([]byte(e.Key))
	}
	return e.Key
}

// head writes the request line and the headers, one to a line.
func (d Delivery) head() []byte {
	head := make([]byte, 0, 384)
	head = append(append(append(head, d.Method...), ' '), d.URL...)
	for name, values := range d.Header {
		for _, value := range values {
			head = append(append(append(append(head, '\n'), name...), ": "...), value...)
		}
	}
	return head
}

// storedEvent takes the columns one by one, since each query has a row type of its own.
func storedEvent(id int64, sourceID int32, sourceName, key, origin string, receivedAt time.Time, head, body []byte) Event {
	return Event{Delivery: deliveryFrom(head, body), ID: id, SourceID: sourceID, SourceName: sourceName, Key: key, Origin: Origin(origin), ReceivedAt: receivedAt}
}

func deliveryFrom(head, body []byte) Delivery {
	d := Delivery{Header: http.Header{}, Body: body}
	line, headers, _ := strings.Cut(string(head), "\n")
	d.Method, d.URL, _ = strings.Cut(line, " ")
	for line := range strings.SplitSeq(headers, "\n") {
		if name, value, ok := strings.Cut(line, ": "); ok {
			d.Header[name] = append(d.Header[name], value)
		}
	}
	return d
}

// CleanText makes outside text safe for a text column and a log line, and cuts it to limit bytes.
func CleanText(s string, limit int) string {
	if len(s) > limit {
		s = s[:limit]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(s, "\uFFFD"))
}
