// Package limit holds the limits on JSON from a provider. Every other limit is with the code that reads that input.
package limit

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"callvault/internal/platform/refusal"
)

// The most that one event or one reply of an API may hold. A limit on bytes is
// not enough: each {} in a list is three bytes, and hundreds once it is decoded.
const (
	MaxNesting = 100
	MaxItems   = 100_000 // in all of its lists together
	MaxFields  = 10_000  // in one object
)

// CheckJSON names the limit that a JSON document is past, if any, without
// building it in memory. Whether it is JSON at all is left to whatever reads it next.
func CheckJSON(text []byte) error {
	// Nearly every event is too small to pass any limit, and need not be read.
	if len(text) < MaxFields && bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= MaxNesting {
		return nil
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for items := 0; ; {
		within, length := in.StackIndex(in.StackDepth())
		token, err := in.ReadToken()
		if err != nil || in.StackDepth() == 0 {
			return nil //nolint:nilerr // Only a limit is reported.
		}
		if within == '[' && token.Kind() != ']' {
			items++
		}
		switch {
		case in.StackDepth() > MaxNesting:
			return refusal.TooLarge("its JSON is nested more than %d deep, which is the limit", MaxNesting)
		case items > MaxItems:
			return refusal.TooLarge("its JSON lists more than %d items, which is the limit", MaxItems)
		case within == '{' && length > 2*MaxFields: // Names and values both count.
			return refusal.TooLarge("its JSON has an object of more than %d fields, which is the limit", MaxFields)
		}
	}
}
