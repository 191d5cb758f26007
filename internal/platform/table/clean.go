package table

import (
	"slices"
	"strings"
	"unicode"
)

// Clean returns what a cell says: without padding or Writer's guard, and empty if it only stands for nothing.
func Clean(text string) string {
	// PostgreSQL cannot store a NUL, and a no-break space would make two names of one.
	if isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }; strings.ContainsFunc(text, isGap) {
		text = strings.Join(strings.FieldsFunc(text, isGap), " ")
	}
	if isPlaceholder(text) {
		return ""
	}
	if strings.Contains(text, ";'") {
		text = innerGuard.ReplaceAllString(text, ";$1")
	}
	if len(text) > 1 && text[0] == '\'' && strings.ContainsRune("=+-@ '", rune(text[1])) {
		return strings.TrimSpace(text[1:])
	}
	return text
}

// isPlaceholder reports whether text is how other programs write an empty cell.
func isPlaceholder(text string) bool {
	return slices.Contains([]string{"null", "NULL", `\N`, "NaN", "N/A", "n/a", "#N/A", "-", "–", "—"}, text)
}
