package twilio

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"callvault/internal/provider"
)

// cloudEvent is one event of an Event Streams batch.
type cloudEvent struct {
	Type string          `json:"type"`
	Time string          `json:"time"`
	Data json.RawMessage `json:"data"`
}

type streamData struct {
	Timestamp string `json:"timestamp"`
	Request   struct {
		Parameters looseFields `json:"parameters"`
	} `json:"request"`
	Payload looseFields `json:"payload"` // TaskRouter's
}

// looseFields are a callback's fields as JSON, where a value may be a number or
// an object and a name may be in snake case.
type looseFields map[string]json.RawMessage

func (l looseFields) form() url.Values {
	form := make(url.Values, len(l))
	for name, raw := range l {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		var pascal strings.Builder
		for word := range strings.SplitSeq(name, "_") {
			if word != "" {
				pascal.WriteString(strings.ToUpper(word[:1]) + word[1:])
			}
		}
		// Of two spellings of one name, the choice must not depend on the map's order.
		form.Set(pascal.String(), max(text, form.Get(pascal.String())))
	}
	return form
}

// parseStream reads a batch. One unreadable event fails it, in plain view, but
// the facts of the others are returned with the error so that they still count.
func parseStream(body []byte, receivedAt time.Time) (parsed provider.Parsed, first error) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		body = append(append([]byte("["), body...), ']')
	}
	var batch []json.RawMessage
	if err := json.Unmarshal(body, &batch); err != nil {
		return parsed, errors.New("the body is not a JSON array of Event Streams events")
	}
	for i, raw := range batch {
		err := readStreamEvent(&parsed, raw, receivedAt)
		if err != nil && first == nil {
			first = fmt.Errorf("event %d of %d in the batch: %w", i+1, len(batch), err)
		}
	}
	return parsed, first
}

func readStreamEvent(into *provider.Parsed, raw json.RawMessage, receivedAt time.Time) error {
	var event cloudEvent
	if json.Unmarshal(raw, &event) != nil || event.Type == "" {
		return errors.New("it is not a CloudEvent with a type")
	}
	voice, isVoice := strings.CutPrefix(event.Type, "com.twilio.voice.")
	task, isTask := strings.CutPrefix(event.Type, "com.twilio.taskrouter.")
	isStatus := strings.Contains(voice, "status-callback.call.")
	if !isTask && (!isVoice || !strings.Contains(voice, "status-callback") && !strings.HasPrefix(voice, "twiml.")) {
		return nil // the sink's test, Studio, Insights and the like
	}
	var data streamData
	if json.Unmarshal(event.Data, &data) != nil {
		return errors.New("its data is not in the documented shape")
	}

	cb := callback{fields: data.Request.Parameters.form(), sentAt: receivedAt, guessed: true}
	if at, err := parseTime(cmp.Or(data.Timestamp, event.Time)); err == nil {
		cb.sentAt, cb.guessed = at, false
	}
	switch {
	case isTask:
		if len(data.Payload) > 0 {
			cb.fields = data.Payload.form()
		}
		cb.fields.Set("EventType", task)
	case isStatus:
		cb.fields.Set("CallbackSource", "call-progress-events")
	}
	facts, err := cb.facts()
	into.Facts, into.Staff = append(into.Facts, facts...), append(into.Staff, cb.staffFacts()...)
	return err
}
