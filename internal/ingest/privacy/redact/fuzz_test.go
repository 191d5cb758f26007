package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"callvault/internal/ingest/privacy/redact"
)

func FuzzPayload(f *testing.F) {
	for _, p := range payloads {
		f.Add(p.before)
	}
	var nobody redact.Lookup = func(string) string { return "" }
	f.Fuzz(func(t *testing.T, text string) {
		if got := nobody.Payload(text); got != text {
			t.Errorf("with nobody erased it became %q", got)
		}
		if got := lookup.Payload(text); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
			t.Errorf("it is no longer JSON: %q", got)
		}
	})
}
