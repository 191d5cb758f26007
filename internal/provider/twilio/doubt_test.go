package twilio_test

import (
	"fmt"
	"testing"

	"callvault/internal/call"
	"callvault/internal/provider/twilio"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// readBothWays gives the facts of a delivery as it came, and as an erasure leaves it.
func readBothWays(t *testing.T, e vault.Event) (both [2][]call.Fact) {
	t.Helper()
	for i := range both {
		parsed, err := twilio.Provider{}.Parse(e)
		if err != nil {
			t.Fatal(err)
		}
		both[i], e.Delivery = parsed.Facts, twilio.Provider{}.Harmless(e, func([]byte) bool { return true })
	}
	return both
}

func TestWhoCountsAsACallerInAConferenceBeforeAndAfterAnErasure(t *testing.T) {
	// Each calls in from a number that is not mapped, a minute after the one before, and stays five minutes.
	for name, c := range map[string]struct {
		entries [][]string
		want    []call.Outcome
	}{
		"one starts it":           {[][]string{{waits}, {starts}}, []call.Outcome{call.Answered, ""}},
		"the starter comes first": {[][]string{{starts}, {waits}}, []call.Outcome{"", call.Answered}},
		"both wait":               {[][]string{{waits}, {waits}}, []call.Outcome{call.Abandoned, call.Abandoned}},
		"both start it":           {[][]string{{starts}, {starts}}, []call.Outcome{call.Abandoned, call.Abandoned}},
		"Twilio does not say":     {[][]string{{}, {starts}}, []call.Outcome{call.Abandoned, call.Abandoned}},
		"the starter is muted":    {[][]string{{waits}, {starts, "Muted=true"}}, []call.Outcome{call.Abandoned, call.Abandoned}},
		"several start it":        {[][]string{{waits}, {starts}, {starts}}, []call.Outcome{call.Abandoned, call.Abandoned, call.Abandoned}},
	} {
		parts := [2]call.Parts{{}, {}}
		for n, entry := range c.entries {
			sid, at := fmt.Sprint("CA", n), float64(60*n)
			for _, e := range []pt.Event{
				participant(at+5, sid, "join", entry...), participant(at+300, sid, "leave"),
				final(at+300, "completed", 300, "CallSid="+sid, fmt.Sprint("From=+1202555017", n)),
			} {
				delivery := sign("https://calls.example.org/hooks/twilio/main", e.Body, 0, pt.At(e.At))
				for i, facts := range readBothWays(t, vault.Event{Delivery: delivery, ReceivedAt: pt.At(e.At)}) {
					id := call.ID("twilio", sid)
					parts[i][id] = append(parts[i][id], facts...)
				}
			}
		}
		for i := range parts {
			joined := call.Join(parts[i], unmapped{}).Facts
			for n, want := range c.want {
				if got, _ := call.Fold(joined[call.ID("twilio", fmt.Sprint("CA", n))], unmapped{}); got.Outcome != want || got.Agent != "" {
					t.Errorf("%s, erased = %v: caller %d is %q by %q, want %q", name, i == 1, n, got.Outcome, got.Agent, want)
				}
			}
		}
	}
}

func TestAnAgentsDialIntoAQueueIsNoCallAfterAnErasureEither(t *testing.T) {
	record := eventsOf(`"direction":"inbound"`, "<Dial><Queue>desk</Queue></Dial>")
	for i, facts := range readBothWays(t, vault.Event{Delivery: record.Delivery(), ReceivedAt: pt.At(3600)}) {
		if len(facts) != 1 || facts[0].Kind != call.NotACall {
			t.Errorf("erased = %v: %+v", i == 1, facts)
		}
	}
}
