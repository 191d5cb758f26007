// Package limit holds the limits on JSON from a provider. Every other limit is with the code that reads that input.
package limit

import (
	"bytes"
	"encoding/json"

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
	in := json.NewDecoder(bytes.NewReader(text))
	in.UseNumber() // One too large for a float must not end the check.
	if err := checkValue(in, 0, new(int)); refusal.Is(err, refusal.KindTooLarge) {
		return err
	}
	return nil
}

// checkValue reads the next value, and adds the lengths of its lists to items.
func checkValue(in *json.Decoder, depth int, items *int) error {
	token, err := in.Token()
	opening, nested := token.(json.Delim)
	if !nested {
		return err
	}
	if depth == MaxNesting {
		return refusal.TooLarge("its JSON is nested more than %d deep, which is the limit", MaxNesting)
	}
	for fields := 0; in.More(); {
		if opening == '[' {
			if *items++; *items > MaxItems {
				return refusal.TooLarge("its JSON lists more than %d items, which is the limit", MaxItems)
			}
		} else if fields++; fields > MaxFields {
			return refusal.TooLarge("its JSON has an object of more than %d fields, which is the limit", MaxFields)
		} else if _, err := in.Token(); err != nil {
			return err
		}
		if err := checkValue(in, depth+1, items); err != nil {
			return err
		}
	}
	_, err = in.Token()
	return err
}
