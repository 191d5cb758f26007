package script_test

import (
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/sim"
	"callvault/internal/sim/script"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// directory has north, in Tokyo with two numbers, and bare, with none.
func directory(t *testing.T) *practice.Directory {
	t.Helper()
	ctx, pool := t.Context(), pgtest.Pool(t)
	zone, err := practice.ParseZone("Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	hours, err := practice.ParseHours("always")
	if err != nil {
		t.Fatal(err)
	}
	for slug, numbers := range map[string][]string{"north": {"+12025550109", "+12025550100"}, "bare": nil} {
		err := practice.Edit(ctx, pool, func(e *practice.Editor) error {
			id, err := e.AddSite(ctx, practice.Site{Slug: slug, Name: slug, Zone: zone, Hours: hours, TargetS: 60})
			for i := 0; i < len(numbers) && err == nil; i++ {
				err = e.Map(ctx, id, call.Place{Kind: call.PlaceNumber, Value: numbers[i]}, nil)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	d, err := practice.Load(ctx, pool)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func rows(t *testing.T, lines string) []calllog.Row {
	t.Helper()
	rows, err := calllog.Read(strings.NewReader("provider_call_id,site,started_at,outcome,to,state\n"+lines), calllog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

var day = practice.Date{Year: 2026, Month: time.March, Day: 3}

func TestADayIsTheSitesOwnAndCallsDialItsFirstNumber(t *testing.T) {
	calls, leftOut, err := script.FromLog(directory(t), rows(t, `before,north,2026-03-02T14:59:59Z,menu
first,north,2026-03-02T15:00:00Z,menu
live,north,2026-03-03T01:00:00Z,,,waiting
last,,2026-03-03T14:59:59Z,menu,+12025550100
after,north,2026-03-03T15:00:00Z,menu`), day)
	if err != nil || leftOut != 1 || len(calls) != 2 {
		t.Fatalf("got %+v, %d left out, %v", calls, leftOut, err)
	}
	for i, id := range []string{"first", "last"} {
		if calls[i].ID != id || calls[i].Line != "+12025550109" {
			t.Errorf("call %d is %+v; want %s to the first number", i, calls[i], id)
		}
	}
}

func TestALogThatCannotBePlayedSaysWhy(t *testing.T) {
	d := directory(t)
	const rest = ",2026-03-03T01:00:00Z,menu\n"
	for lines, want := range map[string]string{
		"a,south" + rest:                    `line 2: there is no site "south"`,
		"a,bare" + rest:                     "line 2: site bare has no number",
		"a," + rest:                         "line 2: the call names no site",
		"a,north" + rest + "a,north" + rest: "line 3 has the provider_call_id of line 2",
		"a,north,2026-04-03T01:00:00Z,menu": "--day",
	} {
		if _, _, err := script.FromLog(d, rows(t, lines), day); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", lines, err, want)
		}
	}
}

func TestARushNeverReportsTheFuture(t *testing.T) {
	d, now := directory(t), time.Date(2026, 3, 2, 9, 0, 0, 5e8, time.UTC)
	for _, speed := range []float64{0, 1, 60} {
		player := sim.Player{Provider: twiliosim.Account{}, Speed: speed}
		calls, err := script.Rush(d, player, now)
		if err != nil {
			t.Fatal(err)
		}
		hooks := sim.Timeline(player.Provider, calls)
		late := now.Add(player.Duration(hooks)).Sub(hooks[len(hooks)-1].At)
		if hooks[0].At.After(now) || late < 0 || late > 2*time.Second {
			t.Errorf("at speed %v the rush begins at %s and its last webhook is sent %s late", speed, hooks[0].At, late)
		}
	}
}
