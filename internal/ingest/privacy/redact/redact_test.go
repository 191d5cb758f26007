package redact_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/ingest/privacy/redact"
)

var lookup redact.Lookup = func(spelling string) string {
	return map[string]string{
		"+12025550143": "erased:us", "2025550143": "erased:us",
		"+441772445600": "erased:gb", "+4401772445600": "erased:gb", "1772445600": "erased:gb", "01772445600": "erased:gb",
		"20260302": "erased:dk",
	}[spelling]
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// callToken is as Twilio nests it: a JWT in JSON, escaped twice in a form.
func callToken(number string) string {
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"from":"` + number + `","to":"+12025550100"}`))
	return "CallToken=" + url.QueryEscape(url.QueryEscape(`{"parentCallInfoToken":"eyJhbGciOiJFUzI1NiJ9.`+claims+`.c2ln"}`))
}

var payloads = map[string]struct{ before, after string }{
	"a form": {
		"CallerName=QUINCE+ADA&From=%2B12025550143&FromCity=SAN%20JOSE&Digits=01021960&To=%2b12025550100&WorkerName=Desk%201",
		"CallerName=QUINCE+ADA&From=erased%3Aus&FromCity=SAN%20JOSE&Digits=01021960&To=%2b12025550100&WorkerName=Desk%201",
	},
	"a query":                {"https://a.example/hooks?From=%2B12025550143&CallerName=Ada", "https://a.example/hooks?From=erased%3Aus&CallerName=Ada"},
	"a badly escaped form":   {"From=+12025550143&Note=100%&CallerName=Ada%", "From=+erased%3Aus&Note=100%&CallerName=Ada%"},
	"a token":                {callToken("+12025550143"), callToken("erased:us")},
	"attributes in a form":   {"TaskAttributes=" + url.QueryEscape(`{"call_sid":"CA1","name":"Ada","from":"+12025550143"}`), "TaskAttributes=" + url.QueryEscape(`{"call_sid":"CA1","name":"Ada","from":"erased:us"}`)},
	"one event of a batch":   {`[{"From":"+12025550143","CallerName":"Ada"}, {"From":"+12025550144","CallerName":"Bo"}]`, `[{"From":"erased:us","CallerName":"Ada"}, {"From":"+12025550144","CallerName":"Bo"}]`},
	"a record":               {`{"from":"\u002b12025550143", "from_formatted":"(202) 555-0143","caller_name":"Ada","cli":12025550143}`, `{"from":"erased:us", "from_formatted":"erased:us","caller_name":"Ada","cli":"erased:us"}`},
	"TwiML":                  {`{"response_body":"<Dial><Number>+12025550143</Number></Dial>"}`, `{"response_body":"\u003cDial\u003e\u003cNumber\u003eerased:us\u003c/Number\u003e\u003c/Dial\u003e"}`},
	"SIP addresses":          {`{"from":"sip:+12025550143@a.example;user=phone","x":"\"Ada\" <sip:2025550143@a.example>"}`, `{"from":"erased:us","x":"erased:us"}`},
	"a Telnyx event":         {`{"name":"call.initiated","from":"12025550143","caller_id_name":"Ada","custom_headers":[{"name":"X-Who","value":"Ada"}]}`, `{"name":"call.initiated","from":"erased:us","caller_id_name":"Ada","custom_headers":[{"name":"X-Who","value":"Ada"}]}`},
	"client state":           {`{"client_state":"` + base64Of("voicemail of +12025550143") + `"}`, `{"client_state":"` + base64Of("voicemail of erased:us") + `"}`},
	"a RingCentral party":    {`{"to":{"phoneNumber":"+12025550100","name":"Desk"},"from":{"phoneNumber":"+12025550143","name":"Desk - ADA","location":"Reston, VA"},"uiCallInfo":{"additional":{"value":"ADA"}}}`, `{"to":{"phoneNumber":"+12025550100","name":"Desk"},"from":{"phoneNumber":"erased:us","name":"Desk - ADA","location":"Reston, VA"},"uiCallInfo":{"additional":{"value":"ADA"}}}`},
	"JSON that was cut off":  {`{"from":"+12025550143","caller_id_name":"Ada Qui`, `{"from":"erased:us","caller_id_name":"Ada Qui`},
	"another country's":      {`{"from":"+44 202 555 0143","to":"+442025550143"}`, ""},
	"longer numbers":         {`{"a":"920255501439","b":"+120255501431"}`, ""},
	"times and ids":          {`{"timestamp":1772445600,"extensionId":"2025550143","at":"2026-03-02T09:00:00Z","token":"ab2025550143cd"}`, ""},
	"an imported call's id":  {`{"provider_call_id":"2025550143-7","from":"+12025550143"}`, `{"provider_call_id":"2025550143-7","from":"erased:us"}`},
	"somebody else's events": {"From=%2B12025550144&CallerName=Bo", ""},
}

func TestPayloads(t *testing.T) {
	for name, p := range payloads {
		if p.after == "" {
			p.after = p.before
		}
		if got := lookup.Payload(p.before); got != p.after {
			t.Errorf("%s:\n got %s\nwant %s", name, got, p.after)
		}
	}
}

func TestProse(t *testing.T) {
	for _, spelling := range []string{
		"+1 (202) 555-0143", "202.555.0143", "(202)555 0143", "1-202-555-0143", "202 – 555 – 0143", "001 202 555 0143",
		"01772 445600", "+44 (0)1772 445 600", "011 44 1772 445600",
	} {
		got := lookup.Prose("At 2, ring " + spelling + ". Or (" + spelling + ")")
		if got = strings.ReplaceAll(got, ":gb", ":us"); got != "At 2, ring erased:us. Or (erased:us)" {
			t.Errorf("%s gives %q", spelling, got)
		}
	}
}
