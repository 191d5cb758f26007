package twilio_test

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestSignatureVectors(t *testing.T) {
	const (
		u        = "https://vault.example.com/hooks/twilio/main"
		uPort    = "https://vault.example.com:8443/hooks/twilio/main"
		b        = "To=%2B12025550100&Caller=%2B12025550143&CallSid=CA01&FromCity=SAN%20JOSE&ToZip="
		plain    = "Ny3V+OsEYPm+H9/n5ejNKvC341U="
		get      = "?site=north&CallSid=CA01&From=%2B12025550143"
		hashed   = "?bodySHA256=1c89dfd04c0b14e7c4c0e441cd3604818abee9104be028af88e898e755dc9bfc"
		formType = "application/x-www-form-urlencoded"
	)
	cases := []struct {
		name, method, url, contentType, body, signature string
		genuine                                         bool
	}{
		{"form", "POST", u, formType, b, plain, true},
		{"port kept", "POST", uPort, formType, b, "VdfuOeEOYjrPIZIzHfgQO0/3i1w=", true},
		{"port dropped", "POST", uPort, formType, b, plain, true},
		{"SHA-256", "POST", u, formType, b, "CiZj1Xe5BLvXhQFVi/L0/BiedmLjY9Bd7yAXfJJHH4g=", true},
		{"repeated name", "POST", u, formType, "CallSid=CA01&Tag=b&Tag=a&Tag=b", "x3zKtj7Ejy88Qozb91tNTZ4Vgro=", true},
		{"name that begins another", "POST", u, formType, "ReasonConferenceEnded=x&Reason=Participant", "UuFvv92XSKiSGZKKMfT1yeG2xnU=", true},
		{"GET", "GET", u + get, "", "", "faGj98FqwQeqBUaSikWUY3Ya0xM=", true},
		{"JSON", "POST", u + hashed, "application/json", `[{"id":"VW01"}]`, "1DtQKukQD2zeG9MjGXEgvvkmyK0=", true},
		{"space as plus", "POST", u, formType, strings.Replace(b, "%20", "+", 1), plain, true},

		{"field added", "POST", u, formType, b + "&CallStatus=completed", plain, false},
		{"value added", "POST", u, formType, b + "&CallSid=CA02", plain, false},
		{"trailing slash", "POST", u + "/", formType, b, plain, false},
		{"JSON changed", "POST", u + hashed, "application/json", `[{"id":"VW02"}]`, "1DtQKukQD2zeG9MjGXEgvvkmyK0=", false},
		{"JSON without its hash", "POST", u + get, "application/json", `{}`, "faGj98FqwQeqBUaSikWUY3Ya0xM=", false},
		{"GET with a body", "GET", u + get, "", "CallStatus=completed", "faGj98FqwQeqBUaSikWUY3Ya0xM=", false},
		{"no signature", "POST", u, formType, b, "", false},
	}
	for _, c := range cases {
		d := vault.Delivery{Method: c.method, URL: c.url, Body: []byte(c.body), Header: http.Header{
			"Content-Type": {c.contentType}, "X-Twilio-Signature": {c.signature},
		}}
		_, err := twilio.Provider{}.Admit(d, []string{"an older token", "callvault-test-token"}, time.Now())
		if (err == nil) != c.genuine {
			t.Errorf("%s: error %v, want genuine = %v", c.name, err, c.genuine)
		}
	}
}

func TestSignatureOfAnotherSpellingOfTheURL(t *testing.T) {
	for signed, arrived := range map[string]string{
		"https://calls.example.org:443/h":       "https://calls.example.org/h",
		"http://[::1]/h":                        "http://[::1]:8080/h",
		"https://calls.example.org/h?n=o'brien": "https://calls.example.org/h?n=o%27brien",
		"https://calls.example.org/h?a=1&b=2":   "https://calls.example.org/h?b=2&a=1",
	} {
		d := sign(signed, "CallSid=CA01", 0, time.Now())
		d.URL = arrived
		if _, err := (twilio.Provider{}).Admit(d, tokens[:1], time.Now()); err != nil {
			t.Errorf("signed as %s, arrived as %s: %v", signed, arrived, err)
		}
	}
}

func TestEachSlotGetsItsReplyAndOnlyLiveOnesSteer(t *testing.T) {
	twiml := vault.Reply{Status: 200, ContentType: "text/xml", Body: "<Response/>"}
	empty := vault.Reply{Status: 204, ContentType: "application/json"}
	cases := map[string]struct {
		event  pt.Event
		reply  vault.Reply
		steers bool
	}{
		"status":          {final(9, "completed", 9), twiml, false},
		"recording":       {voicemail, twiml, false},
		"TaskRouter":      {task(5, "task.created", patient), empty, false},
		"streamed action": {streamed(9, map[string]pt.Event{"voice.twiml.enqueue.finished": parent(9, "QueueResult=hangup")}), empty, false},
		"transcription":   {parent(9, "TranscriptionSid=TR1", "TranscriptionStatus=completed"), twiml, false},
		"voice URL":       {voiceURL, twiml, true},
		"Dial action":     {parent(9, "DialCallStatus=busy"), twiml, true},
		"wait URL":        {parent(9, "QueuePosition=1", "QueueTime=0"), twiml, true},
	}
	for name, c := range cases {
		d := sign("https://calls.example.org/h", c.event.Body, 0, pt.Start)
		admission, err := twilio.Provider{}.Admit(d, tokens[:1], pt.Start)
		if err != nil || !reflect.DeepEqual(admission.Reply, c.reply) {
			t.Errorf("%s: reply %+v, error %v", name, admission.Reply, err)
		}
		parsed, err := twilio.Provider{}.Parse(vault.Event{Delivery: d, ReceivedAt: pt.Start})
		if steers := len(parsed.Notices) == 1 && parsed.Notices[0] == provider.Steering; err != nil || steers != c.steers {
			t.Errorf("%s: notices %v, error %v", name, parsed.Notices, err)
		}
	}
}

func TestOneBadEventDoesNotCostItsBatchTheRest(t *testing.T) {
	good := streamed(9, map[string]pt.Event{"voice.status-callback.call.completed": final(9, "completed", 9)})
	d := sign("https://calls.example.org/h", "[17,"+good.Body[1:], 0, pt.Start)
	parsed, err := twilio.Provider{}.Parse(vault.Event{Delivery: d, ReceivedAt: pt.Start})
	if err == nil || !strings.Contains(err.Error(), "event 1 of 2") || len(parsed.Facts) != 1 {
		t.Errorf("facts %+v, error %v", parsed.Facts, err)
	}
}

func TestGETCarriesTheCallbackInItsQuery(t *testing.T) {
	e := vault.Event{Delivery: vault.Delivery{Method: "GET", URL: "https://calls.example.org/h?" + final(9, "completed", 9).Body}}
	parsed, err := twilio.Provider{}.Parse(e)
	if err != nil || len(parsed.Facts) != 1 || parsed.Facts[0].From != patient {
		t.Errorf("facts %+v, error %v", parsed.Facts, err)
	}
}
