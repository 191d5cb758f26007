package audit

import (
	"strings"
	"testing"
)

func TestScrubTakesOutNumbersAndSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"+13125550142":                          "[number]",
		"ring (312) 555-0142 back":              "ring [number] back",
		"312.555.0142@example.org":              "[number]@example.org",
		"555\u20110142":                         "[number]",
		"312\n555\x000142":                      "[number]",
		"+44 20 7946 0958 on 2026-03-02":        "[number] on 2026-03-02",
		"event 3125550142":                      "event [number]",
		"event 312 555 0142":                    "event [number]",
		"token cv_ABCDEFGHIJKLMNOPQRSTUVWXYZ":   "token [secret]",
		"key " + strings.Repeat("ab", 16) + ".": "key [secret].",
		"not \xff text":                         "not text",
		strings.Repeat("é", detailMax+1):        strings.Repeat("é", detailMax-1) + "…",
	} {
		if got := Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNamesWithNumbersStayApart(t *testing.T) {
	first, second := Name("e3125550142@example.org"), Name("e3125550143@example.org")
	if first == second || !strings.HasPrefix(first, "e[number]@example.org #") || Name(first) != first {
		t.Errorf("the names are %q and %q, and the first again %q", first, second, Name(first))
	}
	if got := Name("desk2@example.org"); got != "desk2@example.org" {
		t.Errorf("an ordinary name became %q", got)
	}
}

func TestScrubKeepsWhatALineIsAbout(t *testing.T) {
	for _, text := range []string{
		"/calls/12345678-1234-5678-9012-123456789012", "from 2026-03-02, to 2026-03-09", "since 2026-03-02T09:00:00Z",
		"mon-fri 08:00-17:00", "event 12345678", "/api/v1/events/12345678/raw", "12,345,678 events",
	} {
		if got := Scrub(text); got != text {
			t.Errorf("Scrub(%q) = %q", text, got)
		}
	}
}
