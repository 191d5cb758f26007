package limit

import "bytes"

// The most that one event or one reply of an API may hold. A limit on bytes is
// not enough: each {} in a list is three bytes, and hundreds once it is decoded.
const (
	MaxNesting = 100
	MaxItems   = 100_000 // in all of its lists together
	MaxFields  = 10_000  // in one object
)

// CheckJSON names the limit that a JSON document is past, if any, without
// decoding it. Whether it is JSON at all is left to whatever reads it next.
func CheckJSON(text []byte) error {
	if text = bytes.TrimSpace(text); len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return nil
	}
	var open [MaxNesting + 1]struct {
		isList bool
		fields int32
	}
	depth, items := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			i = endOfString(text, i)
		case '{', '[':
			if depth++; depth > MaxNesting {
				return Passed("its JSON is nested more than %d deep, which is the limit", MaxNesting)
			}
			if open[depth].isList, open[depth].fields = c == '[', 0; c == '[' {
				items++ // An empty list counts as one item.
			}
		case '}', ']':
			depth = max(depth-1, 0)
		case ',':
			if open[depth].isList {
				items++
			}
		case ':':
			if open[depth].fields++; open[depth].fields > MaxFields {
				return Passed("its JSON has an object of more than %d fields, which is the limit", MaxFields)
			}
		}
		if items > MaxItems {
			return Passed("its JSON lists more than %d items, which is the limit", MaxItems)
		}
	}
	return nil
}

// endOfString returns the place of the quote that closes the one at start.
func endOfString(text []byte, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}
