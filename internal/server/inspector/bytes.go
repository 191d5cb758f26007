package inspector

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"callvault/internal/platform/limit"
	"callvault/internal/vault"
	pages "callvault/web/templates/inspector"
)

const (
	// rawShown is how much of a body a page shows. The download has all of it.
	rawShown = 64 << 10
	// indentedShown bounds JSON once it is laid out, when every value has a line as deep as its nesting.
	indentedShown = 8 * rawShown
)

// payloadsOf returns the body, and the query if there is one: a webhook sent by GET has all that it says there.
func payloadsOf(e vault.Event) []pages.Payload {
	download := fmt.Sprintf("/api/v1/events/%d/raw?download=1", e.ID)
	var payloads []pages.Payload
	_, query, _ := strings.Cut(e.URL, "?")
	if len(e.Body) > 0 || query == "" {
		payloads = append(payloads, payloadOf("Body", e.Body, download))
	}
	if query != "" {
		payloads = append(payloads, payloadOf("Query", []byte(query), download+"&part=query"))
	}
	return payloads
}

func payloadOf(title string, raw []byte, download string) pages.Payload {
	p := pages.Payload{Title: title, Size: len(raw), Shown: min(len(raw), rawShown), DownloadURL: download}
	p.Raw = rawText(raw[:p.Shown])
	if p.Shown < p.Size {
		return p
	}
	var indented bytes.Buffer
	if limit.CheckJSON(raw) == nil && json.Indent(&indented, raw, "", "  ") == nil && indented.Len() <= indentedShown {
		p.Indented = rawText(indented.Bytes())
	} else if form, err := url.ParseQuery(string(raw)); err == nil && bytes.ContainsRune(raw, '=') && !bytes.ContainsAny(raw, " \n{") {
		p.Fields = rawPairs(form)
	}
	return p
}

func rawPairs(values map[string][]string) []pages.RawPair {
	var pairs []pages.RawPair
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			pairs = append(pairs, pages.RawPair{Name: rawText([]byte(name)), Value: rawText([]byte(value))})
		}
	}
	return pairs
}

// rawText spells in hexadecimal every byte that a browser would drop, replace or
// obey: what is not UTF-8, controls, and marks that turn the text around.
func rawText(raw []byte) pages.RawText {
	var text pages.RawText
	for len(raw) > 0 {
		_, hidden := nextRune(raw)
		end := 0
		for end < len(raw) {
			size, nextHidden := nextRune(raw[end:])
			if nextHidden != hidden {
				break
			}
			end += size
		}
		run := pages.RawRun{Text: string(raw[:end]), Escaped: hidden}
		if hidden {
			run.Text = `\x` + strings.ReplaceAll(fmt.Sprintf("% x", raw[:end]), " ", `\x`)
		}
		text, raw = append(text, run), raw[end:]
	}
	return text
}

func nextRune(raw []byte) (size int, hidden bool) {
	r, size := utf8.DecodeRune(raw)
	return size, r == utf8.RuneError || !unicode.IsPrint(r) && r != '\n' && r != '\t'
}
