// Package harmless lets a provider list the fields of its events that stay when a caller is erased.
package harmless

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"strings"
)

// Rule returns what stays of one valid JSON value. Where the value is not of the
// expected type, an empty one of its own type stays, so a parser refuses it as before.
type Rule func(value []byte) []byte

// Fields lists what stays of an object or a form. Names match in any case, with or without underscores.
type Fields map[string]Rule

// folded is the form in which fields' names are matched.
func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Keep lists fields whose values stay, if they are strings, numbers or booleans.
func Keep(names ...string) Fields { return Fields{}.And(names...) }

// And returns the list with more such fields.
func (f Fields) And(names ...string) Fields {
	more := maps.Clone(f)
	for _, name := range names {
		more[folded(name)] = scalar
	}
	return more
}

// With returns the list with a field that has a rule of its own.
func (f Fields) With(name string, rule Rule) Fields {
	more := maps.Clone(f)
	more[folded(name)] = rule
	return more
}

// Object is the Rule for an object with these fields. They stay in their order.
func (f Fields) Object(value []byte) []byte {
	if value[0] != '{' {
		return emptyLike(value)
	}
	var kept [][]byte
	in := json.NewDecoder(bytes.NewReader(value))
	for _, err := in.Token(); err == nil && in.More(); {
		token, _ := in.Token()
		name, _ := token.(string)
		var member json.RawMessage
		if err = in.Decode(&member); err == nil && f[folded(name)] != nil {
			kept = append(kept, append(append(quote(name), ':'), f[folded(name)](member)...))
		}
	}
	return enclose('{', kept, '}')
}

// Form returns what stays of name=value pairs. Nothing does of a form that cannot be read.
func (f Fields) Form(text string) string {
	if _, err := url.ParseQuery(text); err != nil {
		return ""
	}
	var kept []string
	for pair := range strings.SplitSeq(text, "&") {
		rawName, raw, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(rawName)
		if rule := f[folded(name)]; rule != nil {
			plain, _ := url.QueryUnescape(raw)
			if before, after := quote(plain), rule(quote(plain)); !bytes.Equal(before, after) {
				pair = rawName + "=" + url.QueryEscape(unquote(after))
			}
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "&")
}

// Body returns what stays of a JSON document. Nothing does of one that cannot be read.
func (r Rule) Body(body []byte) []byte {
	if !json.Valid(body) {
		return nil
	}
	return r(bytes.TrimSpace(body))
}

// Body is Rule.Body for a document that is one object.
func (f Fields) Body(body []byte) []byte { return Rule(f.Object).Body(body) }

// Each is the Rule for an array.
func Each(rule Rule) Rule {
	return func(value []byte) []byte {
		var items []json.RawMessage
		if value[0] != '[' || json.Unmarshal(value, &items) != nil {
			return emptyLike(value)
		}
		kept := make([][]byte, len(items))
		for i, item := range items {
			kept[i] = rule(item)
		}
		return enclose('[', kept, ']')
	}
}

// Text is the Rule for free text, of which only the gist that a parser takes from it stays.
func Text(gist func(text string) string) Rule {
	return func(value []byte) []byte {
		if value[0] != '"' {
			return emptyLike(value)
		}
		return quote(gist(unquote(value)))
	}
}

// Embedded is the Rule for JSON that may be written inside a string.
func Embedded(rule Rule) Rule {
	inString := Text(func(text string) string {
		if kept := rule.Body([]byte(text)); kept != nil || text == "" {
			return string(kept)
		}
		return "erased" // which is no more JSON than it was
	})
	return func(value []byte) []byte {
		if value[0] == '"' {
			return inString(value)
		}
		return rule(value)
	}
}

func scalar(value []byte) []byte {
	if value[0] == '{' || value[0] == '[' {
		return emptyLike(value)
	}
	return value
}

func emptyLike(value []byte) []byte {
	switch value[0] {
	case '"':
		return []byte(`""`)
	case '{':
		return []byte("{}")
	case '[':
		return []byte("[]")
	case 'n':
		return value
	case 't', 'f':
		return []byte("false")
	}
	return []byte("0")
}

func enclose(opening byte, members [][]byte, closing byte) []byte {
	return append(append([]byte{opening}, bytes.Join(members, []byte{','})...), closing)
}

func quote(text string) []byte {
	encoded, _ := json.Marshal(text) // A string always can be.
	return encoded
}

func unquote(value []byte) (text string) {
	_ = json.Unmarshal(value, &text) // It is a valid string.
	return text
}
