package generic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/call/staff"
	"callvault/internal/platform/limit"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const longestID = 200

// commonFields may be in any item.
var commonFields = []string{"call", "event", "at", "simulated"}

// fieldsOf lists the events, each with the fields that it may have besides.
var fieldsOf = map[string][]string{
	"started":   {"direction", "from", "to"},
	"queued":    {"queue"},
	"ringing":   {"agent"},
	"answered":  {"agent"},
	"voicemail": {},
	"ended":     {"by"},
	"staff":     {"agent", "state", "queue", "name"},
}

var errNotJSON = errors.New("it is not one JSON object or an array of them; check the script's quotes and commas")

// Parse implements provider.Provider. Only a body that is no JSON at all is an error: whatever is wrong with an item is a note.
func (Provider) Parse(e vault.Event) (parsed provider.Parsed, err error) {
	body := withoutMark(e.Body)
	if len(body) < len(e.Body) { // The mark hid it from the check that every event has.
		if err := limit.CheckJSON(body); err != nil {
			return parsed, err
		}
	}
	var items []json.RawMessage
	batch := bytes.HasPrefix(body, []byte("["))
	switch {
	case batch && json.Unmarshal(body, &items) == nil:
	case bytes.HasPrefix(body, []byte("{")) && json.Valid(body):
		items = append(items, body)
	default:
		return parsed, errNotJSON
	}
	for i, raw := range items {
		var it item
		if f, ok := it.read(raw, e.ReceivedAt); ok {
			parsed.Facts = append(parsed.Facts, f)
		}
		parsed.Staff = append(parsed.Staff, it.staff...)
		for _, note := range it.notes {
			if batch {
				note = fmt.Sprintf("Item %d: %s", i+1, note)
			}
			parsed.Note(note)
		}
	}
	return parsed, nil
}

// withoutMark drops the byte order mark with which Windows begins a file, and any space.
func withoutMark(body []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
}

// item is one event of a body, and what was wrong with it.
type item struct {
	fields map[string]json.RawMessage
	staff  []staff.Fact
	notes  []string
}

func (it *item) note(format string, args ...any) {
	it.notes = append(it.notes, fmt.Sprintf(format, args...))
}

// read gives the item's fact, if it tells of a call.
func (it *item) read(raw []byte, received time.Time) (f call.Fact, ok bool) {
	if json.Unmarshal(raw, &it.fields) != nil || it.fields == nil {
		it.note("It is not a JSON object, so it was not used.")
		return f, false
	}
	event := it.word("event")
	own, known := fieldsOf[event]
	if !known {
		it.note("The event %s is not one of started, queued, ringing, answered, voicemail, ended and staff, so it was not used.", quoted(event))
		return f, false
	}
	for _, name := range slices.Sorted(maps.Keys(it.fields)) {
		if !slices.Contains(commonFields, name) && !slices.Contains(own, name) {
			it.note("The field %s is not part of “%s”, so it was not used. The rest was read.", quoted(name), event)
		}
	}
	if event == "staff" {
		it.staff = it.staffFacts()
		return f, false
	}
	if f.Call = it.text("call"); f.Call == "" || len(f.Call) > longestID {
		it.note("It has no “call” of up to %d bytes to say which call it is about, so it was not used.", longestID)
		return f, false
	}
	f.At, f.Guessed = it.time(received)
	f.Step = true
	it.describe(event, &f)
	f.Agent = f.Extension
	return f, true
}

// time reads "at", and without it guesses the time given.
func (it *item) time(guess time.Time) (at time.Time, guessed bool) {
	if at, ok := parseTime(it.text("at")); ok {
		return at, false
	}
	it.note("Its “at” is not a time with a zone, such as 2026-03-03T09:00:00-05:00, so the time at which it arrived was used.")
	return guess.UTC(), true
}

func (it *item) describe(event string, f *call.Fact) {
	switch event {
	case "started":
		f.Kind, f.Role, f.Routed, f.Direction = call.Began, call.Caller, true, call.Direction(it.word("direction"))
		if !slices.Contains(call.Directions, f.Direction) {
			it.note("Its “direction” is not inbound, outbound or internal, so the call counts as inbound.")
			f.Direction = call.Inbound
		}
		f.From, f.To = address(it.text("from")), address(it.text("to"))
		if f.Direction == call.Inbound {
			f.From = phone.Caller(f.From)
		} else if isExtension(f.From) {
			f.Extension = f.From
		}
	case "queued":
		f.Kind, f.Role, f.QueueName = call.Ringing, call.Queue, it.text("queue")
	case "ringing":
		f.Kind, f.Role, f.Extension = call.Ringing, call.Phone, it.text("agent")
	case "answered":
		f.Kind, f.Role, f.Extension = call.Connected, call.Phone, it.text("agent")
	case "voicemail":
		f.Kind, f.Role = call.Message, call.Caller
	case "ended":
		f.Kind, f.Role = call.Ended, call.Caller
		switch it.word("by") {
		case "caller":
			f.Cause = call.LeftByCaller
		case "system":
			f.Cause = call.RangOut
		default:
			it.note("Its “by” is not caller or system. If the caller was still waiting, the outcome is unknown.")
		}
	}
}

// text is a field's value, or "" if it has none.
func (it *item) text(name string) string {
	raw, given := it.fields[name]
	if !given {
		return ""
	}
	text, ok := textOf(raw)
	if !ok {
		it.note("Its “%s” is neither text nor a number, so it was not used.", name)
	}
	return text
}

func (it *item) word(name string) string { return strings.ToLower(it.text(name)) }

// textOf reads a string or null, or a number as it is written.
func textOf(raw []byte) (text string, ok bool) {
	if raw[0] >= '0' && raw[0] <= '9' {
		return string(raw), true
	}
	ok = json.Unmarshal(raw, &text) == nil
	return strings.TrimSpace(text), ok
}

// address leaves out the name in a caller id such as Jo Ng <+12025550143>.
func address(text string) string {
	if _, rest, named := strings.Cut(text, "<"); named {
		text, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '<')+1:], ">")
	}
	return phone.Address(text)
}

// isExtension tells a desk's own short number or name from a line's.
func isExtension(from string) bool {
	const longest = 6
	return !phone.IsNumber(from) && !phone.IsAlias(from) && (len(from) <= longest || strings.Trim(from, "0123456789") != "")
}

// quoted is a name that the sender chose, fit for a note.
func quoted(name string) string { return "“" + phone.Mask(vault.CleanText(name, 40)) + "”" }
