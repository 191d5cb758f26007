package redact

import (
	"encoding/json"
	"strings"
)

// document rewrites the strings and numbers of valid JSON where they stand. Encoding
// it again would reorder and respell the parts that have nothing to do with the caller.
func (l Lookup) document(text string, depth int) string {
	in := json.NewDecoder(strings.NewReader(text))
	in.UseNumber()
	var edits []edit
	var readValue func(field string)
	readValue = func(field string) {
		from := in.InputOffset()
		token, _ := in.Token() // It is valid.
		if opening, ok := token.(json.Delim); ok {
			for in.More() {
				if opening == '{' {
					name, _ := in.Token()
					field, _ = name.(string)
				}
				readValue(field)
			}
			_, _ = in.Token()
			return
		}
		to := int(in.InputOffset())
		raw := strings.TrimLeft(text[from:to], " \t\r\n,:")
		plain := strings.Trim(raw, `"`) // The token has lost any bytes that are not UTF-8.
		if strings.Contains(raw, `\`) {
			plain, _ = token.(string)
		}
		if changed := l.value(field, plain, depth+1); changed != plain {
			encoded, _ := json.Marshal(changed) // A string always can be.
			edits = append(edits, edit{to - len(raw), to, string(encoded)})
		}
	}
	readValue("")
	return splice(text, edits)
}
