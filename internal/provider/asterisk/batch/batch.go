// Package batch is what the relay posts for Asterisk: a JSON array of items, each of which stands alone.
// An item may arrive twice, and batches may be read in any order. The JSON names are a stored format.
package batch

import (
	"encoding/json"
	"errors"
	"time"

	"callvault/internal/provider/asterisk/ami"
)

// Kind says where an item came from.
type Kind string

// The kinds of item.
const (
	// Event is a manager event, as it happened.
	Event Kind = "event"
	// Snapshot is an entry of the lists of channels and queues, which are read on connecting.
	Snapshot Kind = "snapshot"
	// Gone stands for an event that the relay missed: a snapshot lacks a channel, a queue's caller or a member that it knew.
	Gone Kind = "gone"
	// QueueLog is a line of queue_log.
	QueueLog Kind = "queue_log"
	// CDR is a line of Master.csv.
	CDR Kind = "cdr"
)

// Item is one thing that Asterisk said or wrote.
type Item struct {
	Kind Kind `json:"kind"`
	// At is when an event happened. For a log's line it is when that was read, which can be days later.
	At     time.Time   `json:"at"`
	Fields ami.Message `json:"fields,omitempty"`
	Line   string      `json:"line,omitempty"`
	// Zone is the relay's time zone, if that has a name, and Offset the seconds by which it was then ahead of UTC. Only a CDR has them.
	Zone   string `json:"zone,omitempty"`
	Offset int    `json:"offset,omitempty"`
	// Seen is when the relay last knew of what is Gone.
	Seen time.Time `json:"seen,omitzero"`
}

// Decode reads a batch. Its error quotes nothing of the body.
func Decode(body []byte) ([]Item, error) {
	var items []Item
	if json.Unmarshal(body, &items) != nil {
		return nil, errors.New("the body is not a relay's batch, which is a JSON array of items")
	}
	return items, nil
}

// Encode writes a batch.
func Encode(items []Item) []byte {
	body, _ := json.Marshal(items) // Only a time past the year 9999 could fail.
	return body
}

// Encode writes an item, on one line.
func (i Item) Encode() json.RawMessage {
	text, _ := json.Marshal(i) // Only a time past the year 9999 could fail.
	return text
}
