package call_test

import (
	"slices"
	"testing"

	"callvault/internal/call"
)

func TestMarksHoldOnlyWhereTheCallAllows(t *testing.T) {
	desk := func(kind call.Kind, leg string, seconds int, cause call.Cause) call.Fact {
		return call.Fact{Kind: kind, Role: call.Phone, Leg: leg, At: at(seconds), Cause: cause}
	}
	line := func(direction call.Direction, more ...call.Fact) []call.Fact {
		return append(more, call.Fact{Kind: call.Began, Role: call.Caller, At: at(0), Direction: direction}, call.Fact{Kind: call.Ended, Role: call.Caller, At: at(60)})
	}
	talked := []call.Fact{desk(call.Ringing, "a", 0, ""), desk(call.Connected, "a", 5, ""), desk(call.Ended, "a", 30, call.Moved)}
	after := func(more ...call.Fact) []call.Fact { return line(call.Inbound, slices.Concat(talked, more)...) }
	type result struct {
		outcome                    call.Outcome
		blocked, stranded, machine bool
	}
	for name, tt := range map[string]struct {
		facts []call.Fact
		want  result
	}{
		"blocked":               {line(call.Inbound, call.Fact{Kind: call.Began, Role: call.Caller, Blocked: true}), result{outcome: call.Missed, blocked: true}},
		"blocked by one of two": {after(call.Fact{Kind: call.Ended, Role: call.Phone, Leg: "b", Blocked: true}), result{outcome: call.Answered}},
		"machine":               {line(call.Outbound, call.Fact{Kind: call.PickedUp, Leg: "a", Role: call.Phone, Machine: true}), result{outcome: call.Answered, machine: true}},
		"our own machine":       {after(call.Fact{Kind: call.Began, Role: call.Caller, Machine: true}), result{outcome: call.Answered}},
		"said to be stranded":   {after(call.Fact{Kind: call.Ended, Role: call.Caller, Stranded: true}), result{outcome: call.Answered, stranded: true}},
		"transfer not taken":    {after(desk(call.Ringing, "b", 30, ""), desk(call.Ended, "b", 60, call.CutOff)), result{outcome: call.Answered, stranded: true}},
		"transfer taken":        {after(desk(call.Ringing, "b", 30, ""), desk(call.Connected, "b", 35, ""), desk(call.Ended, "b", 60, "")), result{outcome: call.Answered}},
		"colleague tried first": {after(desk(call.Ringing, "b", 10, ""), desk(call.Ended, "b", 20, call.RangOut)), result{outcome: call.Answered}},
		"forgotten on park":     {after(call.Fact{Kind: call.Parked, At: at(30)}), result{outcome: call.Answered, stranded: true}},
		"taken from park":       {after(call.Fact{Kind: call.Parked, At: at(30)}, desk(call.Connected, "b", 40, "")), result{outcome: call.Answered}},
		"sent on to a mailbox":  {after(call.Fact{Kind: call.Message, At: at(31)}), result{outcome: call.Answered, stranded: true}},
		"rung together":         {after(desk(call.Ringing, "b", 0, ""), desk(call.Ended, "b", 60, call.CutOff)), result{outcome: call.Answered}},
	} {
		c, _ := call.Fold(tt.facts, noSites{})
		if got := (result{c.Outcome, c.Blocked, c.Stranded, c.Machine}); got != tt.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tt.want)
		}
	}
}
