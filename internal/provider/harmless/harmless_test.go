package harmless_test

import (
	"strings"
	"testing"

	"callvault/internal/provider/harmless"
)

func TestOnlyListedFieldsStay(t *testing.T) {
	inner := harmless.Keep("id")
	fields := harmless.Keep("call_sid", "to").
		With("one", inner.Object).With("many", harmless.Each(inner.Object)).With("attributes", harmless.Embedded(inner.Object)).
		With("reason", harmless.Text(func(text string) string { return strings.Split(text, " ")[0] }))
	for before, after := range map[string]string{
		` {"to": 5, "name": "Ada", "CallSid": "CA1"} `:                     `{"to":5,"CallSid":"CA1"}`,
		`{"one":{"id":"1","name":"Ada"},"many":[{"name":"Ada"},"Ada"]}`:    `{"one":{"id":"1"},"many":[{},""]}`,
		`{"to":{"name":"Ada"},"one":["Ada"],"many":1960,"reason":["Ada"]}`: `{"to":{},"one":[],"many":0,"reason":[]}`,
		`{"attributes":"{\"id\":1,\"name\":\"Ada\"}"}`:                     `{"attributes":"{\"id\":1}"}`,
		`{"attributes":{"id":1,"name":"Ada"},"reason":"hangup by Ada"}`:    `{"attributes":{"id":1},"reason":"hangup"}`,
		`{"attributes":"Ada"}`:    `{"attributes":"erased"}`,
		`{"to":"1","name":"Ada Q`: ``,
		`"Ada"`:                   `""`,
	} {
		if got := string(fields.Body([]byte(before))); got != after {
			t.Errorf("%s\n got %s\nwant %s", before, got, after)
		}
	}
	for before, after := range map[string]string{
		"Digits=1960&To=%2b1+2&Ada&Reason=hangup+by+Ada":         "To=%2b1+2&Reason=hangup",
		"Attributes=%7B%22id%22%3A1%2C%22name%22%3A%22Ada%22%7D": "Attributes=%7B%22id%22%3A1%7D",
		"To=1&Name=Ada%": "",
	} {
		if got := fields.Form(before); got != after {
			t.Errorf("%s\n got %s\nwant %s", before, got, after)
		}
	}
}
