// Package redact replaces a phone number in the formats that providers nest
// inside one another, and leaves every other byte as it was.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"callvault/internal/call/phone"
)

// Lookup returns the alias for a number that must go, or "". It is asked about
// digits after a plus if they may be a whole number, and alone if a national one.
type Lookup func(spelling string) (alias string)

// deepest bounds encodings within encodings. Twilio's CallToken has five.
const deepest = 8

// Payload rewrites a body or a URL.
func (l Lookup) Payload(text string) string { return l.value("", text, 0) }

// Prose rewrites what a person typed.
func (l Lookup) Prose(text string) string { return l.numbers("", text) }

var (
	formStart = regexp.MustCompile(`^[\w.\[\]%-]+=[^=]`)
	// A SIP address can show the caller's name too, and parsers reduce it to its number.
	aliasAddress = regexp.MustCompile(`^(?:[^<]*<)?(?:sips?:|tel:)?(` + phone.AliasPrefix + `[a-z]+)(?:[@;>].*)?$`)
)

// value rewrites the text of one field.
func (l Lookup) value(field, text string, depth int) string {
	start := strings.TrimSpace(text)
	switch {
	case len(start) < shortest:
		return text
	case field == "provider_call_id" || field == "call":
		return text // An imported row's call, and a fact's, gets its id from these.
	case depth > deepest:
		return l.numbers(field, text)
	case start[0] == '{' || start[0] == '[':
		if json.Valid([]byte(text)) {
			return l.document(text, depth)
		}
		return l.numbers(field, text)
	case strings.Contains(text, "=") && formStart.MatchString(text):
		return l.form(text, depth)
	}
	if path, query, ok := strings.Cut(text, "?"); ok && formStart.MatchString(query) {
		return l.value(field, path, depth+1) + "?" + l.form(query, depth)
	}
	if plain, err := url.PathUnescape(text); err == nil && plain != text {
		if changed := l.value(field, plain, depth+1); changed != plain {
			return strings.ReplaceAll(url.QueryEscape(changed), "+", "%20")
		}
		return text
	}
	changed := l.numbers(field, l.base64Runs(field, text, depth))
	if changed != text {
		if address := aliasAddress.FindStringSubmatch(changed); address != nil {
			return address[1]
		}
	}
	return changed
}

// form rewrites name=value pairs, and takes one that is badly escaped as it stands.
func (l Lookup) form(text string, depth int) string {
	var fields []edit
	at := 0
	for pair := range strings.SplitSeq(text, "&") {
		name, raw, named := strings.Cut(pair, "=")
		if !named {
			name, raw = "", pair
		}
		plain, err := url.QueryUnescape(raw)
		if err != nil {
			plain = raw
		}
		end := at + len(pair)
		if changed := l.value(name, plain, depth+1); changed != plain {
			fields = append(fields, edit{end - len(raw), end, url.QueryEscape(changed)})
		}
		at = end + 1
	}
	return splice(text, fields)
}

// shortestBase64 is what nine digits take.
const shortestBase64 = 12

// base64Runs rewrites text that is hidden in base64, as in Telnyx's client_state and the parts of a JWT.
func (l Lookup) base64Runs(field, text string, depth int) string {
	var runs []edit
	for at := 0; at < len(text); at++ {
		from := at
		for at < len(text) && (isLetter(text[at]) || isDigit(text[at]) || strings.IndexByte("+/-_", text[at]) >= 0) {
			at++
		}
		if at-from < shortestBase64 {
			continue
		}
		run, to := text[from:at], len(text)-len(strings.TrimLeft(text[at:], "="))
		encoding := base64.RawStdEncoding
		if strings.ContainsAny(run, "-_") {
			encoding = base64.RawURLEncoding
		}
		decoded, err := encoding.DecodeString(run)
		if err != nil || !isText(decoded) {
			continue
		}
		if changed := l.value(field, string(decoded), depth+1); changed != string(decoded) {
			if to > at || len(run)%4 == 0 {
				encoding = encoding.WithPadding(base64.StdPadding)
			}
			runs = append(runs, edit{from, to, encoding.EncodeToString([]byte(changed))})
		}
	}
	return splice(text, runs)
}

func isText(b []byte) bool {
	return utf8.Valid(b) && !strings.ContainsFunc(string(b), func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// edit is a stretch of some text, and what it is to become.
type edit struct {
	from, to int
	text     string
}

// splice returns text with the edits, which are in order.
func splice(text string, edits []edit) string {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.from])
		out.WriteString(e.text)
		done = e.to
	}
	return out.String() + text[done:]
}
