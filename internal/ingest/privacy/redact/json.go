package redact

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// document rewrites the strings and numbers of valid JSON where they stand. Encoding
// it again would reorder and respell the parts that have nothing to do with the caller.
// Once anyone is erased it reads every event, for which json.Decoder's tokens are too slow.
func (l Lookup) document(text string, depth int) string {
	in := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var edits []edit
	var readValue func(field string)
	readValue = func(field string) {
		if opening := in.PeekKind(); opening == '{' || opening == '[' {
			_, _ = in.ReadToken()
			for next := in.PeekKind(); next != '}' && next != ']' && next != 0; next = in.PeekKind() {
				if opening == '{' {
					name, _ := in.ReadToken()
					field = name.String()
				}
				readValue(field)
			}
			_, _ = in.ReadToken()
			return
		}
		raw, _ := in.ReadValue() // It is valid.
		to := int(in.InputOffset())
		plain := strings.Trim(text[to-len(raw):to], `"`)
		if strings.Contains(plain, `\`) {
			unescaped, _ := jsontext.AppendUnquote(nil, raw)
			plain = string(unescaped)
		}
		if changed := l.value(field, plain, depth+1); changed != plain {
			encoded, _ := json.Marshal(changed) // A string always can be.
			edits = append(edits, edit{to - len(raw), to, string(encoded)})
		}
	}
	readValue("")
	return splice(text, edits)
}
