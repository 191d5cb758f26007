package practice

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsLine reports whether text is one line of 1 to most characters, not all of them space.
func IsLine(text string, most int) bool {
	return strings.TrimSpace(text) != "" && utf8.ValidString(text) && utf8.RuneCountInString(text) <= most && !strings.ContainsFunc(text, unicode.IsControl)
}
