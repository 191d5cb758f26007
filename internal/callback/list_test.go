package callback_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/callback"
	"callvault/internal/practice"
)

const day = 24 * 60

func TestWhoIsOwed(t *testing.T) {
	run := offices(t)

	run("one row for each number and site, oldest first", func(o *office) {
		o.call(north, 9, "inbound", patient, "voicemail")
		o.call(south, 5, "inbound", patient, "missed")
		o.miss(north, 3, other)
		o.miss(north, 1, patient)
		for _, outcome := range []string{"menu", "unknown", ""} {
			o.call(north, 20, "inbound", other, outcome)
		}
		o.call(north, 21, "internal", other, "missed")
		o.expect("north 7341 x2", "north 7342 x1", "south 7341 x1")
	})

	run("a conversation at any site clears what came before it", func(o *office) {
		o.miss(north, 1, patient)
		o.miss(north, 2, other)
		o.call(south, 10, "inbound", patient, "answered")
		o.expect("north 7342 x1")
		talking := o.call(south, 11, "outbound", other, "")
		o.exec(`UPDATE calls SET state = 'talking', ended_at = NULL WHERE id = $1`, talking)
		o.expect()
		o.miss(north, 5, patient) // late
		o.expect()
		o.miss(north, 20, patient)
		o.expect("north 7341 x1")
	})

	run("an unanswered try is shown and clears nothing", func(o *office) {
		o.call(north, 0, "outbound", patient, "missed")
		o.miss(north, 1, patient)
		o.call(south, 5, "outbound", patient, "voicemail")
		o.expect("north 7341 x1")
		if tries := o.list().Rows[0].Tries; len(tries) != 1 || !tries[0].At.Equal(minute(5)) {
			o.t.Errorf("tries: %v", tries)
		}
	})

	run("withheld callers are counted and never merged", func(o *office) {
		o.miss(north, 1, "")
		o.miss(north, 2, "")
		first := o.call(north, 3, "inbound", "", "voicemail")
		o.call(north, 4, "inbound", "", "voicemail")
		o.call(north, 5, "inbound", "", "answered")
		o.expect("north  x1", "north  x1")
		o.record(desk1, first, callback.Spoke, "number was in the message")
		o.expect("north  x1")
		if list := o.list(); len(list.Withheld) != 2 || len(list.Rows[0].Notes) != 0 {
			o.t.Errorf("%d withheld, and notes %v", len(list.Withheld), list.Rows[0].Notes)
		}
	})

	run("history and imports make no rows", func(o *office) {
		o.miss(north, 59-7*day, patient)
		o.miss(north, 61-7*day, patient)
		o.exec(`UPDATE calls SET source_id = 102 WHERE id = $1`, o.miss(south, 1, patient))
		o.exec(`UPDATE calls SET recovered = true WHERE id IN ($1, $2)`, o.miss(north, -2*day, other), o.miss(north, -60, other))
		o.expect("north 7341 x1", "north 7342 x1")
	})

	run("a viewer learns nothing of other sites", func(o *office) {
		o.miss(north, 1, patient)
		o.miss(south, 2, "")
		o.record(desk1, o.miss(south, 2, patient), callback.Retry, "south's note")
		o.call(south, 5, "outbound", patient, "missed")
		whole := o.list()
		narrow := whole.For(practice.Scope{Sites: []int32{north.ID}}, sites)
		if len(narrow.Rows) != 1 || len(narrow.Rows[0].Notes)+len(narrow.Rows[0].Tries)+len(narrow.Withheld) != 0 {
			o.t.Errorf("north sees %+v", narrow)
		}
		if row := whole.For(everywhere, sites).Rows[0]; len(row.Notes) != 1 || row.Notes[0].Text != "south's note" || len(row.Tries) != 1 {
			o.t.Errorf("all sites see %+v", row)
		}
	})

	run("any order of arrival gives what a walk through the day gives", func(o *office) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 10 {
			o.empty()
			type owed struct {
				site   int32
				number string
			}
			want, writes := map[owed]int{}, []func(){}
			for at := range 25 {
				site, number := sites[rng.IntN(2)], []string{patient, other, "+12025557343"}[rng.IntN(3)]
				direction, outcome := []string{"inbound", "inbound", "outbound"}[rng.IntN(3)], []string{"answered", "missed", "abandoned", "voicemail"}[rng.IntN(4)]
				writes = append(writes, func() { o.call(site, at, direction, number, outcome) })
				if outcome == "answered" {
					delete(want, owed{north.ID, number})
					delete(want, owed{south.ID, number})
				} else if direction == "inbound" {
					want[owed{site.ID, number}]++
				}
			}
			for _, i := range rng.Perm(len(writes)) {
				writes[i]()
			}
			got := map[owed]int{}
			for _, row := range o.list().Rows {
				got[owed{row.SiteID, row.Number}] = len(row.Attempts)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				o.t.Fatal(diff)
			}
		}
	})

	run("delays add up and lead to their calls", func(o *office) {
		first, second := o.miss(north, 0, patient), o.miss(north, 4, patient)
		o.call(south, 11, "outbound", patient, "answered")
		o.record(desk1, first, callback.Spoke, "written up afterwards")
		o.miss(north, 20, patient)
		o.call(north, 22, "inbound", patient, "answered")
		o.record(desk1, o.miss(north, 29, other), callback.LeftMessage, "")
		o.record(desk1, o.miss(north, 30, "+12025557343"), callback.WrongNumber, "")
		o.miss(north, 31, "+12025557344")
		o.miss(north, 32, "")
		o.miss(north, -9*day, "+12025557344")
		o.miss(north, -20*day, "+12025557344")
		o.miss(north, -40*day, "+12025557344")
		o.miss(south, 33, "+12025557345")

		from, to := north.Day(nine).AddDays(-30), north.Day(nine)
		got, err := o.Delays(o.t.Context(), sites[:1], from, to)
		o.must(err)
		want := callback.Delays{
			Owed: 7, CalledBack: 1, GotThrough: 1, Closed: 2, Waiting: 1, Expired: 2, Withheld: 1,
			Timed: 2, MedianS: new((10 * time.Minute).Seconds()), P90S: new((30 * time.Minute).Seconds()),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			o.t.Error(diff)
		}
		cases, err := o.Cases(o.t.Context(), sites[:1], to, to)
		o.must(err)
		if ids := cases[0].CallIDs(); len(ids) != 2 || slices.Index(ids, second) != 1 {
			o.t.Errorf("the first case has calls %v", ids)
		}
	})
}
