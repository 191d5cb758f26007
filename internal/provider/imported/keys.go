package imported

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"callvault/internal/provider"
)

// OtherID is the nth id, from 1, for a call whose own id belongs to a different call.
// It follows from the row alone, so that a second import of the row finds it.
func OtherID(providerCallID string, start time.Time, n int) string {
	const room = 170 // A fact's id may have 200 bytes.
	id := strings.ToValidUTF8(providerCallID[:min(len(providerCallID), room)], "") + "@" + start.UTC().Format(time.RFC3339)
	if n > 1 {
		id += fmt.Sprintf("-%d", n)
	}
	return id
}

// Key is that of the first event that tells of a row's call. Two sources' calls may share an id.
func (r Row) Key() string {
	if provider.IsSourceSpace(r.Provider) {
		return r.Provider + ":" + r.ProviderCallID
	}
	return r.ProviderCallID
}

// LaterKey is the key of the event in which a later file gives its own account of an
// imported call. mark must differ from that of any other import that stored an event.
func LaterKey(key string, mark int64) string {
	return fmt.Sprintf("%s (after event %d)", key, mark)
}

var laterSuffix = regexp.MustCompile(` \(after event \d+\)$`)

// IDOfKey is the id of the call that a row's event tells of.
func IDOfKey(key string) string { return laterSuffix.ReplaceAllString(key, "") }
