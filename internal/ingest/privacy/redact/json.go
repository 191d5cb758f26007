package redact

import (
	"encoding/json"
	"strings"
)

// walker reads JSON that is known to be valid. Decoding and encoding it again
// would reorder and respell the parts that have nothing to do with the caller.
type walker struct {
	Lookup
	text  string
	at    int
	depth int
}

func (l Lookup) document(text string, depth int) string {
	w := walker{Lookup: l, text: text, depth: depth}
	return splice(text, 0, len(text), []member{w.next("")})
}

// skip passes over all that can stand between two values.
func (w *walker) skip() {
	for strings.IndexByte(" \t\r\n,:", w.text[w.at]) >= 0 {
		w.at++
	}
}

// next reads one value, which is that of the named field.
func (w *walker) next(name string) member {
	w.skip()
	m := member{name: name, from: w.at}
	switch opening := w.text[w.at]; opening {
	case '{', '[':
		var members []member
		w.at++
		for w.skip(); w.text[w.at] != '}' && w.text[w.at] != ']'; w.skip() {
			if opening == '{' {
				name = w.quoted()
			}
			members = append(members, w.next(name))
		}
		w.at++
		m.text = splice(w.text, m.from, w.at, members)
	case '"':
		m.text = w.scalar(m, w.quoted())
	default:
		w.at += strings.IndexAny(w.text[w.at:], " \t\r\n,]}")
		m.text = w.scalar(m, w.text[m.from:w.at])
	}
	m.to = w.at
	m.changed = m.text != w.text[m.from:m.to]
	return m
}

// scalar returns the JSON for the string or number that was just read.
func (w *walker) scalar(m member, plain string) string {
	changed := w.value(m.name, plain, w.depth+1)
	if changed == plain {
		return w.text[m.from:w.at]
	}
	encoded, _ := json.Marshal(changed) // A string always can be.
	return string(encoded)
}

// quoted reads a string.
func (w *walker) quoted() string {
	from, escaped := w.at, false
	for w.at++; w.text[w.at] != '"'; w.at++ {
		if w.text[w.at] == '\\' {
			w.at, escaped = w.at+1, true
		}
	}
	w.at++
	plain := w.text[from+1 : w.at-1]
	if escaped {
		_ = json.Unmarshal([]byte(w.text[from:w.at]), &plain) // It is valid.
	}
	return plain
}
