package server

import "time"

// NullText writes the empty string, which elsewhere means "not known", as null.
func NullText[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

func NullTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339Nano))
}

func TrustWord(stale bool) string {
	if stale {
		return "stale"
	}
	return "live"
}
