package callback_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"callvault/internal/insight/callback"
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

	run("a conversation clears what came before it", func(o *office) {
		o.miss(north, 1, patient)
		o.miss(north, 2, other)
		o.call(south, 10, "inbound", patient, "answered")
		o.expect("north 7342 x1")
		talking := o.call(north, 59, "outbound", other, "")
		o.set(talking, "state = 'talking', answered_at = started_at + interval '31 s', ended_at = NULL, expires_at = started_at + interval '4 h'")
		o.expect("north 7342 x1")
		o.now = o.now.Add(time.Second)
		o.expect()
		o.miss(north, 5, patient) // late
		o.expect()
		o.miss(north, 20, patient)
		o.expect("north 7341 x1")
	})

	for name, c := range map[string]struct {
		site               practice.Site
		direction, columns string
		want               callback.Result
	}{
		"a pick-up of two seconds":           {north, "outbound", "talk_s = 2", callback.TooShort},
		"a pick-up of 29 seconds":            {north, "outbound", "talk_s = 29", callback.TooShort},
		"a pick-up of unknown length":        {north, "outbound", "talk_s = NULL", callback.TooShort},
		"an answering machine":               {north, "outbound", "machine = true", callback.Machine},
		"another site's call":                {south, "outbound", "talk_s = 600", callback.SpokeElsewhere},
		"getting through to some other site": {south, "inbound", "talk_s = 600", callback.RangElsewhere},
	} {
		run(name+" shows on a voicemail's row and does not clear it", func(o *office) {
			o.call(north, 1, "inbound", patient, "voicemail")
			o.set(o.call(c.site, 5, c.direction, patient, "answered"), c.columns)
			if rows := o.list().Rows; len(rows) != 1 || len(rows[0].Contacts) != 1 || rows[0].Contacts[0].Result != c.want {
				o.t.Fatalf("the list is %+v", rows)
			}
			o.set(o.call(north, 9, "outbound", patient, "answered"), "talk_s = 30")
			o.expect()
		})
	}

	run("a blocked caller is not owed, and one lost on park is", func(o *office) {
		o.set(o.call(north, 1, "inbound", other, "missed"), "blocked = true")
		o.miss(north, 2, patient)
		o.set(o.call(north, 5, "inbound", patient, "answered"), "stranded = true")
		o.set(o.call(south, 6, "inbound", other, "answered"), "stranded = true")
		o.expect("north 7341 x2", "south 7342 x1")
	})

	run("a page holds the viewer's claims and kept rows, wherever they are", func(o *office) {
		claimed, closed, kept := o.miss(north, 1, patient), o.miss(north, 2, other), o.miss(north, 3, "+12025557343")
		last := o.miss(north, 4, "+12025557344")
		o.must(errOf(o.Claim(o.t.Context(), desk1, claimed)))
		o.record(desk2, closed, callback.Spoke, "")
		view, err := o.View(o.t.Context(), callback.Query{Scope: everywhere, Sites: sites, Skip: 2, Limit: 2, Holder: desk1.Name, Keep: []uuid.UUID{closed, kept}})
		o.must(err)
		var got []uuid.UUID
		for _, row := range view.Rows {
			got = append(got, row.ID())
		}
		if !slices.Equal(got, []uuid.UUID{claimed, closed, kept, last}) || view.Rows[1].ClosedBy != "desk2" || view.Owed != 3 || view.Claimed != 1 || view.Next != nil {
			o.t.Errorf("the view is %+v", view)
		}
	})

	run("however the days are cut, each row counts once and whole", func(o *office) {
		rng := rand.New(rand.NewPCG(3, 4))
		const days = 60
		for i := range 90 {
			at, number := (i*days/90-days)*day+rng.IntN(600), []string{patient, other, "+12025557343", "+12025557344"}[rng.IntN(4)]
			id := o.call(sites[rng.IntN(2)], at, []string{"inbound", "inbound", "inbound", "outbound"}[rng.IntN(4)], number,
				[]string{"answered", "missed", "abandoned", "voicemail"}[rng.IntN(4)])
			if o.now = minute(min(at+rng.IntN(20*day), 0)); rng.IntN(4) == 0 {
				if _, err := o.Record(o.t.Context(), desk1, id, []callback.Outcome{callback.Retry, callback.Spoke}[rng.IntN(2)], ""); !errors.Is(err, callback.ErrNoCase) {
					o.must(err)
				}
			}
		}
		o.now = minute(day)
		whole, err := o.Cases(o.t.Context(), sites, practice.Date{}, practice.Date{})
		o.must(err)
		var pieces, waiting []callback.Case
		for ago := days + 1; ago >= 0; ago -= 2 {
			from := north.Day(nine).AddDays(-ago)
			piece, err := o.Cases(o.t.Context(), sites, from, from.AddDays(1))
			o.must(err)
			pieces = append(pieces, piece...)
		}
		if diff := cmp.Diff(whole, pieces); diff != "" || len(whole) < 15 {
			o.t.Errorf("%d rows: %s", len(whole), diff)
		}
		for _, row := range o.list().Rows {
			waiting = append(waiting, row.Case)
		}
		if diff := cmp.Diff(slices.DeleteFunc(whole, func(c callback.Case) bool { return c.State != callback.Waiting }), waiting); diff != "" || len(waiting) == 0 {
			o.t.Errorf("the list's %d rows differ from the report's: %s", len(waiting), diff)
		}
	})

	run("an unanswered try is shown and clears nothing", func(o *office) {
		o.call(north, 0, "outbound", patient, "missed")
		o.miss(north, 1, patient)
		o.call(south, 5, "outbound", patient, "voicemail")
		o.expect("north 7341 x1")
		if tries := o.list().Rows[0].Contacts; len(tries) != 1 || !tries[0].At.Equal(minute(5)) {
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
		if list := o.list(); list.WithheldToday != 2 || len(list.Rows[0].Notes) != 0 {
			o.t.Errorf("%d withheld, and notes %v", list.WithheldToday, list.Rows[0].Notes)
		}
	})

	run("history and imports make no rows", func(o *office) {
		o.miss(north, 59-7*day, patient)
		o.miss(north, 61-7*day, patient)
		o.exec(`UPDATE calls SET source_id = 102 WHERE id = $1`, o.miss(south, 1, patient))
		o.exec(`UPDATE calls SET recovered = true WHERE id IN ($1, $2)`, o.miss(north, -2*day, other), o.miss(north, -60, other))
		o.expect("north 7341 x2", "north 7342 x1")
	})

	run("a viewer learns nothing of other sites", func(o *office) {
		o.miss(north, 1, patient)
		o.miss(south, 2, "")
		o.record(desk1, o.miss(south, 2, patient), callback.Retry, "south's note")
		o.call(south, 5, "outbound", patient, "missed")
		narrow, err := o.View(o.t.Context(), callback.Query{Scope: practice.Scope{Sites: []int32{north.ID}}, Sites: sites})
		o.must(err)
		if len(narrow.Rows) != 1 || len(narrow.Rows[0].Notes)+len(narrow.Rows[0].Contacts)+len(narrow.Rows[0].Elsewhere)+narrow.WithheldToday != 0 {
			o.t.Errorf("north sees %+v", narrow)
		}
		if row := o.list().Rows[0]; len(row.Notes) != 1 || row.Notes[0].Text != "south's note" || len(row.Contacts) != 1 || len(row.Elsewhere) != 1 {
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
			want, message, writes := map[owed]int{}, map[owed]bool{}, []func(){}
			for at := range 25 {
				site, number := sites[rng.IntN(2)], []string{patient, other, "+12025557343"}[rng.IntN(3)]
				direction, outcome := []string{"inbound", "inbound", "outbound"}[rng.IntN(3)], []string{"answered", "missed", "abandoned", "voicemail"}[rng.IntN(4)]
				writes = append(writes, func() { o.call(site, at, direction, number, outcome) })
				if outcome == "answered" {
					for _, at := range sites {
						if row := (owed{at.ID, number}); at.ID == site.ID || direction == "inbound" && !message[row] {
							delete(want, row)
							delete(message, row)
						}
					}
				} else if direction == "inbound" {
					row := owed{site.ID, number}
					want[row], message[row] = want[row]+1, message[row] || outcome == "voicemail"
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
		o.call(north, 11, "outbound", patient, "answered")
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
		cases, err := o.Cases(o.t.Context(), sites[:1], from, to)
		got := callback.Summarize(cases)
		o.must(err)
		want := callback.Delays{
			Owed: 7, CalledBack: 1, GotThrough: 1, Closed: 2, Waiting: 1, Expired: 2, Withheld: 1,
			Timed: 2, MedianS: new((10 * time.Minute).Seconds()), P90S: new((30 * time.Minute).Seconds()),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			o.t.Error(diff)
		}
		cases, err = o.Cases(o.t.Context(), sites[:1], to, to)
		o.must(err)
		if ids := cases[0].CallIDs(); len(ids) != 2 || slices.Index(ids, second) != 1 {
			o.t.Errorf("the first case has calls %v", ids)
		}
	})
}
