package phone

import (
	"crypto/rand"
	"regexp"
	"strings"
)

// AliasPrefix begins what stands in for an erased caller's number. With its
// colon an alias passes through Caller and Address like a softphone's name.
const AliasPrefix = "erased:"

// NewAlias returns a random alias. It has no digit, so no search for a number finds it.
func NewAlias() string {
	const letters = "bcdfghjkmnpqrstz"
	alias := make([]byte, 10)
	_, _ = rand.Read(alias) // documented never to fail
	for i, b := range alias {
		alias[i] = letters[int(b)%len(letters)]
	}
	return AliasPrefix + string(alias)
}

// IsAlias reports whether an address stands for an erased caller.
func IsAlias(address string) bool { return strings.HasPrefix(address, AliasPrefix) }

// Dates, network addresses and the ids of events do not have these shapes, so an error stays useful.
var numberLike = regexp.MustCompile(`(\+|%2[Bb])\d([ ().-]{0,2}\d){5,}|\b\d{9,15}\b|(\(\d{3}\)|\b\d{3})[ .-]\d{3}[ .-]\d{4}\b`)

// Mask hides what looks like a phone number in an error that we did not word, such as the database's.
func Mask(text string) string { return numberLike.ReplaceAllString(text, "[number]") }
