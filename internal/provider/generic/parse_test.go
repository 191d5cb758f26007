package generic_test

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/generic"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

var received = providertest.At(600)

func parse(body string) (provider.Parsed, error) {
	return generic.Provider{}.Parse(vault.Event{Delivery: vault.Delivery{Body: []byte(body)}, ReceivedAt: received})
}

func TestAnOddItemIsNotedAndCostsItsBatchNothing(t *testing.T) {
	const at = `"at":"2026-03-03T15:00:00Z"`
	for item, want := range map[string]struct {
		note  string
		facts int
	}{
		`{"call":"a","event":"parked",` + at + `}`:                                {"The event “parked” is not one of", 0},
		`{"call":"a","event":"+13125550143"}`:                                     {"[number]", 0},
		`{"call":"a",` + at + `}`:                                                 {"The event “” is not one of", 0},
		`{"call":"a","event":"queued","position":3,` + at + `}`:                   {"The field “position” is not part of “queued”", 1},
		`{"event":"queued",` + at + `}`:                                           {"It has no “call”", 0},
		`{"call":"` + strings.Repeat("a", 201) + `","event":"queued",` + at + `}`: {"It has no “call”", 0},
		`{"call":"a","event":"queued","at":"2026-03-03 15:00:00"}`:                {"not a time with a zone", 1},
		`{"call":"a","event":"ringing","agent":["101"],` + at + `}`:               {"“agent” is neither text nor a number", 1},
		`{"call":"a","event":"started","direction":"in",` + at + `}`:              {"counts as inbound", 1},
		`{"call":"a","event":"ended","by":"agent",` + at + `}`:                    {"“by” is not caller or system", 1},
		`"started"`: {"not a JSON object", 0},
		`null`:      {"not a JSON object", 0},
		`{"event":"staff","agent":"101","state":"free",` + at + `}`:     {"", 0},
		`{"call":17,"event":"Answered","agent":101,"at":1772550000.25}`: {"", 1},
	} {
		got, err := parse("[" + started.Body + "," + item + "]")
		notes := strings.Join(got.Notes, "\n")
		if err != nil || len(got.Facts) != 1+want.facts || !strings.Contains(notes, want.note) || strings.HasPrefix(notes, "Item 2: ") != (want.note != "") {
			t.Errorf("%s: %d facts, notes %q, error %v", item, len(got.Facts), notes, err)
		}
	}
}

func TestNotesAreFewHoweverManyItemsAreOdd(t *testing.T) {
	if got, _ := parse("[" + strings.Repeat("1,", 5000) + "1]"); len(got.Notes) != 21 {
		t.Errorf("%d notes", len(got.Notes))
	}
}

func TestOnlyABodyThatIsNoJSONFails(t *testing.T) {
	for body, fails := range map[string]bool{
		"": true, "call=1": true, `"text"`: true, started.Body + "\n" + started.Body: true, "[" + started.Body: true,
		"[]": false, "{}": false, "\uFEFF" + started.Body + "\r\n": false,
	} {
		if _, err := parse(body); (err != nil) != fails {
			t.Errorf("%q: %v", body, err)
		}
	}
}

func TestATimeCountsOnlyIfItNamesOneInstant(t *testing.T) {
	for at, stated := range map[string]bool{
		`"2026-03-03T10:00:00-05:00"`: true, `"2026-03-03T10:00:00-0500"`: true, `"2026-03-03 16:00:00+01"`: true, `"2026-03-03t15:00:00.000z"`: true,
		`1772550000`: true, `"1772550000"`: true, `"2026-03-03T15:00:00"`: false, `20260303150000`: false, `"NaN"`: false, `null`: false,
	} {
		got, _ := parse(`{"call":"a","event":"voicemail","at":` + at + `}`)
		if f, want := got.Facts[0], map[bool]time.Time{true: providertest.Start, false: received}[stated]; !f.At.Equal(want) || f.Guessed == stated {
			t.Errorf("%s was read as %v, guessed %v", at, f.At, f.Guessed)
		}
	}
}

func TestNumbersMayBeJSONNumbersOrHaveAName(t *testing.T) {
	for _, from := range []string{`13125550143`, `3125550143`, `"\"Ng, Jo\" <3125550143>"`} {
		first := providertest.Event{Body: `{"call":17,"event":"started","at":1772550000,"direction":"inbound","from":` + from + `,"to":12025550100}`}
		if got := suite().Fold(t, []providertest.Event{first}); got.ProviderCallID != "17" || got.From != patient || got.To != line || got.SiteID != 1 {
			t.Errorf("%s gave %+v", from, got)
		}
	}
}

func TestASignatureMayBeADayOutButNoMore(t *testing.T) {
	for age, admitted := range map[time.Duration]bool{23 * time.Hour: true, -23 * time.Hour: true, 25 * time.Hour: false} {
		if _, err := (generic.Provider{}).Admit(sign("", started.Body, 0, received.Add(-age)), []string{secretOf(0)}, received); (err == nil) != admitted {
			t.Errorf("%v old: %v", age, err)
		}
	}
}
