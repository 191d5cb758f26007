package caller

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"callvault/internal/insight/callback"
)

var numberLike = regexp.MustCompile(`\p{Nd}([ ().-]{0,2}\p{Nd}){6,}`)

// MayNameOthers reports whether a note has a phone number in it, or a part of any of these names.
// It is a prompt for the person who reads the note: no rule can tell whom free text is about.
func MayNameOthers(note string, names []string) bool {
	if numberLike.MatchString(note) {
		return true
	}
	words := callback.Words(strings.ToLower(note))
	return slices.ContainsFunc(callback.Words(strings.ToLower(strings.Join(names, " "))), func(part string) bool {
		return utf8.RuneCountInString(part) > 1 && slices.Contains(words, part)
	})
}
