package twilio

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"callvault/internal/call"
	"callvault/internal/provider"
)

// The kinds of record. They are stored, so they never change.
const (
	legRecord        = "call"
	recordingRecord  = "recording"
	stayRecord       = "queue_member"
	eventsRecord     = "call_events"
	assignmentRecord = "assigned_task"
)

func recordFacts(kind string, body []byte) ([]call.Fact, error) {
	switch kind {
	case legRecord:
		return factsOf[legRow](body)
	case recordingRecord:
		return factsOf[recordingRow](body)
	case stayRecord:
		return factsOf[stay](body)
	case assignmentRecord:
		return factsOf[assignment](body)
	case eventsRecord:
		return factsOf[callEvents](body)
	}
	return nil, fmt.Errorf("this release cannot read a Twilio record of kind %q", kind)
}

// item is the body of a record.
type item interface{ facts() ([]call.Fact, error) }

func factsOf[T item](body []byte) ([]call.Fact, error) {
	var read T
	if json.Unmarshal(body, &read) != nil {
		return nil, errors.New("the record is not in the documented shape")
	}
	return read.facts()
}

// compose makes a record of a body that we put together from several replies.
func compose(kind string, body item) (provider.Record, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return provider.Record{}, fmt.Errorf("write a %s record: %w", kind, err)
	}
	return provider.Record{Kind: kind, Body: encoded}, nil
}

// quotedSeconds is a duration, which Twilio gives as a string. Null, "" and "-1" all mean none.
type quotedSeconds int32

func (s *quotedSeconds) UnmarshalJSON(text []byte) error {
	n, _ := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 32)
	*s = quotedSeconds(max(n, 0))
	return nil
}
