// Package ami is a client for the Asterisk Manager Interface, in which each message
// is lines of "Key: value" that end with an empty line.
package ami

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// What lies past these limits is skipped, so that one odd event costs neither memory nor the connection.
const (
	longestLine    = 8 << 10
	longestMessage = 64 << 10
)

// Message is an action, a response or an event. The values of a repeated key are joined by newlines.
type Message map[string]string

// Encode writes a message as it is sent: its kind first, and then the other keys in order.
func (m Message) Encode() []byte {
	keys := slices.Sorted(maps.Keys(m))
	for _, kind := range []string{"Event", "Response", "Action"} {
		if i := slices.Index(keys, kind); i > 0 {
			keys = slices.Insert(slices.Delete(keys, i, i+1), 0, kind)
		}
	}
	var text []byte
	for _, key := range keys {
		// A line break in a value repeats its key, so no value can add a key of its own.
		for value := range strings.SplitSeq(strings.ReplaceAll(m[key], "\r", ""), "\n") {
			text = fmt.Appendf(text, "%s: %s\r\n", key, value)
		}
	}
	return append(text, "\r\n"...)
}

// ReadMessage reads the next message. One that the stream cuts short is an error.
func ReadMessage(r *bufio.Reader) (Message, error) {
	m, size := Message{}, 0
	for {
		line, err := readLine(r)
		if err != nil {
			return nil, err
		}
		if line == "" && len(m) > 0 {
			return m, nil
		}
		key, value, found := strings.Cut(line, ":")
		if size += len(line); !found || size > longestMessage {
			continue
		}
		value = strings.TrimPrefix(value, " ")
		if earlier, repeated := m[key]; repeated {
			value = earlier + "\n" + value
		}
		m[key] = value
	}
}

// readLine reads up to CRLF. A bare line feed, which a caller's name can hold, becomes a space.
func readLine(r *bufio.Reader) (string, error) {
	var line []byte
	for previous := byte(0); ; {
		c, err := r.ReadByte()
		switch {
		case err != nil:
			return "", err
		case c == '\n' && previous == '\r':
			return strings.ReplaceAll(strings.TrimSuffix(string(line), "\r"), "\n", " "), nil
		case len(line) < longestLine:
			line = append(line, c)
		}
		previous = c
	}
}
