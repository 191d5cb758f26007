package call_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

func TestARowAndAProviderTellOfOneCall(t *testing.T) {
	start := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	row := func(outcome call.Outcome) call.Fact {
		return call.Fact{Call: "c", Kind: call.Logged, At: start, Direction: call.Inbound, Outcome: outcome, Fetched: true, Log: &call.Log{}}
	}
	began := call.Fact{Call: "c", Kind: call.Began, Role: call.Caller, At: start}
	ended := call.Fact{Call: "c", Kind: call.Ended, Role: call.Caller, At: start.Add(time.Minute)}
	refused := ended
	refused.Cause = call.Refused
	swept := refused
	swept.Fetched = true

	for name, tt := range map[string]struct {
		facts []call.Fact
		want  call.Outcome
	}{
		"webhooks that know win":              {[]call.Fact{row(call.Abandoned), refused}, call.Missed},
		"webhooks that do not know lose":      {[]call.Fact{row(call.Abandoned), ended}, call.Abandoned},
		"a late webhook does not reopen it":   {[]call.Fact{row(call.Abandoned), began}, call.Abandoned},
		"a sweep alone does not overrule it":  {[]call.Fact{row(call.Abandoned), swept}, call.Abandoned},
		"a sweep tells what the row does not": {[]call.Fact{row(call.Unknown), swept}, call.Missed},
	} {
		for range 2 {
			if c, _ := call.Fold(tt.facts, &practice.Directory{}); c.Outcome != tt.want || c.State != call.StateEnded {
				t.Errorf("%s: %s and %s, want %s", name, c.State, c.Outcome, tt.want)
			}
			slices.Reverse(tt.facts)
		}
	}
}
