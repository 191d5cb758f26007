package overlap

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
)

const anna, ben = "+13125550141", "+13125550142"

func at(name string, second int, from string, site int32) call.Call {
	return call.Call{
		ID: call.ID("test", name), StartedAt: time.Unix(1_770_000_000+int64(second), 0),
		From: from, SiteID: site, Direction: call.Inbound, Outcome: call.Missed,
	}
}

func TestWhichRowsAreAProvidersCalls(t *testing.T) {
	t.Parallel()
	answered, outbound := at("answered", 30, "", 1), at("out", 0, "", 1)
	answered.Outcome, outbound.Direction, outbound.To = call.Answered, call.Outbound, anna
	toldAnswered := answered
	toldAnswered.StartedAt = at("", 0, "", 1).StartedAt
	for name, c := range map[string]struct {
		rows, told []call.Call
		want       []string
	}{
		"a time cut to the minute":       {[]call.Call{at("a", 0, anna, 1)}, []call.Call{at("x", 59, anna, 1)}, []string{"a"}},
		"one caller, placed differently": {[]call.Call{at("a", 0, anna, 1)}, []call.Call{at("x", 0, anna, 2)}, []string{"a"}},
		"another caller":                 {[]call.Call{at("a", 0, anna, 1)}, []call.Call{at("x", 0, ben, 1)}, nil},
		"ten minutes later":              {[]call.Call{at("a", 0, anna, 1)}, []call.Call{at("x", 600, anna, 1)}, nil},
		"the other direction":            {[]call.Call{outbound}, []call.Call{at("x", 0, anna, 1)}, nil},
		"no caller, the same site":       {[]call.Call{at("a", 0, "", 1)}, []call.Call{at("x", 20, anna, 1)}, []string{"a"}},
		"no caller, another site":        {[]call.Call{at("a", 0, "", 1)}, []call.Call{at("x", 0, anna, 2)}, nil},
		"a redial that was lost":         {[]call.Call{at("a", 0, anna, 1), at("b", 70, anna, 1)}, []call.Call{at("x", 72, anna, 1)}, []string{"b"}},
		"a number before a guess":        {[]call.Call{at("a", 0, "", 1), at("b", 50, anna, 1)}, []call.Call{at("x", 0, anna, 1)}, []string{"b"}},
		"the same outcome first":         {[]call.Call{at("a", 0, "", 1), answered}, []call.Call{toldAnswered}, []string{"answered"}},
		"a clock that is a minute off": {
			[]call.Call{at("a", 0, "", 1), at("b", 60, "", 1), at("c", 120, "", 1)},
			[]call.Call{at("x", 60, "", 1), at("y", 120, "", 1), at("z", 180, "", 1)}, []string{"a", "b", "c"},
		},
	} {
		got := match(c.rows, c.told)
		if len(got) != len(c.want) || slices.ContainsFunc(c.want, func(row string) bool { return !got[call.ID("test", row)] }) {
			t.Errorf("%s: %d matched, want %v", name, len(got), c.want)
		}
	}
}

func TestEachCallAccountsForOneRowInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var rows, told []call.Call
		for i := range 80 {
			second, from, site := rng.IntN(1800), []string{"", "", anna, ben}[rng.IntN(4)], rng.Int32N(2)+1
			rows = append(rows, at(fmt.Sprint("row", i), second/60*60, from, site))
			if rng.IntN(4) > 0 {
				told = append(told, at(fmt.Sprint("told", i), second, from, site))
			}
		}
		first := match(rows, told)
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		slices.Reverse(told)
		if len(first) != len(told) || !maps.Equal(first, match(rows, told)) {
			t.Errorf("seed %d: %d rows for %d calls, or others in another order", seed, len(first), len(told))
		}
	}
}
