package providertest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

var objectStart = regexp.MustCompile(`\{\s*"`)

// CheckHarmless holds a provider to its list of harmless fields. They must give an
// event's facts, or a replay would change an erased call, and no other field may stay.
func CheckHarmless(t *testing.T, p provider.Parser, e vault.Event) {
	t.Helper()
	strip := func(e vault.Event) vault.Event {
		e.Delivery = p.Harmless(e, func([]byte) bool { return true })
		return e
	}
	stripped := strip(e)
	want, wantErr := provider.Read(p, e)
	got, err := provider.Read(p, stripped)
	if diff := cmp.Diff(want.Facts, got.Facts); diff != "" || wantErr == nil && err != nil {
		t.Fatalf("%s\nbecame %s\nwhich reads differently (%v):\n%s", e.Body, stripped.Body, err, diff)
	}
	if again := strip(stripped); again.URL != stripped.URL || string(again.Body) != string(stripped.Body) {
		t.Fatalf("%s\nbecame %s the second time", stripped.Body, again.Body)
	}

	const secret = "PlantedSecret"
	if strings.Contains(string(e.Body), secret) {
		return
	}
	if body := string(e.Body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		e.Body = []byte(objectStart.ReplaceAllString(body, `{"added_later":"`+secret+`","`))
	} else {
		e.Body = []byte(body + "&AddedLater=" + secret)
	}
	if stripped = strip(e); strings.Contains(string(stripped.Body), secret) {
		t.Fatalf("a field that nobody listed stayed: %s", stripped.Body)
	}
}
