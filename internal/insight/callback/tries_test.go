package callback_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

// row is the row that has a call, as someone with every site sees it.
func (o *office) row(id uuid.UUID) callback.Row {
	o.t.Helper()
	row, err := o.Find(o.t.Context(), manager, id)
	o.must(err)
	return row
}

func (o *office) expectTries(id uuid.UUID, tries int, state callback.State) {
	o.t.Helper()
	if row := o.row(id); row.Tries() != tries || row.State != state {
		o.t.Errorf("the row is %s after %d tries, want %s after %d", row.State, row.Tries(), state, tries)
	}
}

func (o *office) expectParts(due, later int) {
	o.t.Helper()
	for part, want := range map[callback.Part]int{callback.Due: due, callback.Later: later, callback.Whole: due + later} {
		view, err := o.View(o.t.Context(), callback.Query{Scope: everywhere, Sites: sites, Part: part, Limit: 100})
		if o.must(err); len(view.Rows) != want || view.PutOff != later || view.Owed != due+later {
			o.t.Errorf("part %q has %d rows, want %d; %d of %d are put off", part, len(view.Rows), want, view.PutOff, view.Owed)
		}
	}
}

func (o *office) putOff(id uuid.UUID, when callback.When) callback.Row {
	o.t.Helper()
	row, err := o.PutOff(o.t.Context(), desk1, id, when, "")
	o.must(err)
	return row
}

func TestTries(t *testing.T) {
	t.Parallel()
	run := offices(t)

	run("no answer puts the row off twice, and closes it the third time", func(o *office) {
		id := o.miss(north, 1, patient)
		for try := 1; try <= 2; try++ {
			o.record(desk1, id, callback.NoAnswer, "")
			o.record(desk1, id, callback.NoAnswer, "") // after a lost reply
			o.expectTries(id, try, callback.Waiting)
			o.now = o.now.Add(callback.RetryAfter - time.Second)
			o.expectParts(0, 1)
			o.now = o.now.Add(time.Second)
			o.expectParts(1, 0)
		}
		o.record(desk2, id, callback.NoAnswer, "")
		o.record(desk2, id, callback.NoAnswer, "")
		o.expectTries(id, 3, callback.Closed)
		o.must(errOf(o.Reopen(o.t.Context(), desk2, id)))
		o.expectParts(1, 0)
	})

	for _, tries := range []int{1, 3} {
		for name, c := range map[string]struct {
			begin func(*office, uuid.UUID)
			shown int
		}{
			"dial":  {func(o *office, _ uuid.UUID) { o.call(north, 60, "outbound", patient, "missed") }, 2},
			"claim": {func(o *office, id uuid.UUID) { o.must(errOf(o.Claim(o.t.Context(), desk1, id))) }, 2},
			"page":  {func(*office, uuid.UUID) {}, 1},
		} {
			run(fmt.Sprintf("a voicemail since the %s stays in view at try 1 of %d", name, tries), func(o *office) {
				o.exec(`UPDATE sites SET callback_tries = $1`, tries)
				id := o.miss(north, 1, patient)
				c.begin(o, id)
				o.call(north, 61, "inbound", patient, "voicemail")
				o.now = minute(63)
				for range 2 { // The first reply is lost.
					o.must(errOf(o.RecordNoAnswer(o.t.Context(), desk1, id, "", c.shown)))
					o.expectTries(id, 1, callback.Waiting)
					o.expectParts(1, 0)
				}
				o.call(north, 65, "outbound", patient, "missed")
				o.now = minute(67)
				o.must(errOf(o.RecordNoAnswer(o.t.Context(), desk1, id, "", c.shown)))
				o.expectParts(0, tries/3)
			})
		}
		run(fmt.Sprintf("so does one that is reported late, or follows a long greeting, at try 1 of %d", tries), func(o *office) {
			o.exec(`UPDATE sites SET callback_tries = $1`, tries)
			late, greeted := o.miss(north, 1, patient), o.miss(north, 2, other)
			o.call(north, 55, "outbound", patient, "missed")
			o.call(north, 55, "outbound", other, "answered")
			o.call(north, 57, "inbound", other, "voicemail")
			o.record(desk1, late, callback.NoAnswer, "")
			o.record(desk1, greeted, callback.NoAnswer, "")
			o.call(north, 57, "inbound", patient, "voicemail")
			o.expectParts(2, 0)
		})
	}

	run("changing the number of tries changes no past row", func(o *office) {
		closed, open := o.miss(north, 1, patient), o.miss(north, 2, other)
		o.record(desk1, open, callback.NoAnswer, "")
		o.exec(`UPDATE sites SET callback_tries = 1`)
		o.record(desk1, closed, callback.NoAnswer, "")
		for _, tries := range []int{1, 5} {
			o.exec(`UPDATE sites SET callback_tries = $1`, tries)
			o.expectTries(closed, 1, callback.Closed)
			o.expectTries(open, 1, callback.Waiting)
		}
	})

	run("a call and the note about it are one try, whichever is known first", func(o *office) {
		id := o.miss(north, 1, patient)
		o.set(o.call(north, 58, "outbound", patient, "answered"), "talk_s = 4")
		o.call(south, 59, "outbound", patient, "missed")
		o.expectTries(id, 1, callback.Waiting)
		o.record(desk1, id, callback.NoAnswer, "")
		o.expectTries(id, 1, callback.Waiting)
		o.now = minute(130)
		o.record(desk1, id, callback.NoAnswer, "")
		o.call(north, 131, "outbound", patient, "missed") // by a clock ahead of ours
		o.expectTries(id, 2, callback.Waiting)
		o.call(north, 200, "outbound", patient, "missed")
		o.now = minute(202)
		o.expectTries(id, 3, callback.Waiting) // Only a person closes a row.
		o.record(desk1, id, callback.NoAnswer, "")
		o.expectTries(id, 3, callback.Closed)
	})

	run("no answer outranks a long pick-up, and not a colleague's conversation", func(o *office) {
		machine, reached := o.miss(north, 1, patient), o.miss(north, 2, other)
		o.call(north, 50, "outbound", patient, "answered")
		o.record(desk1, machine, callback.NoAnswer, "a long greeting")
		o.expectTries(machine, 1, callback.Waiting)
		o.record(desk2, reached, callback.Spoke, "")
		o.record(desk1, reached, callback.NoAnswer, "engaged")
		if row := o.row(reached); row.Outcome != callback.Spoke || len(row.Notes) != 2 {
			o.t.Errorf("the row is %+v", row)
		}
	})

	run("a row that is put off returns for a new attempt or a claim", func(o *office) {
		id := o.miss(north, 1, patient)
		o.putOff(id, callback.When{Pause: callback.FourHours})
		o.miss(north, 30, patient) // an earlier call whose events were late
		o.expectParts(0, 1)
		o.miss(north, 60, patient) // ringing as it was put off
		o.expectParts(1, 0)
		o.now = minute(62)
		o.putOff(id, callback.When{Pause: callback.FourHours})
		o.miss(north, 70, patient)
		o.now = minute(72)
		o.expectParts(1, 0)
		o.putOff(id, callback.When{Pause: callback.FourHours})
		o.must(errOf(o.Claim(o.t.Context(), desk2, id)))
		o.expectParts(1, 0)
		o.expectTries(id, 0, callback.Waiting)
	})

	run("a row that is put off for long has its whole week in view afterwards", func(o *office) {
		id := o.miss(north, 1, patient)
		back := o.putOff(id, callback.When{Clock: "2026-03-16T09:00"}).PutOffUntil
		for at, want := range map[time.Time][2]int{
			back.Add(-time.Second): {0, 1}, back: {1, 0}, back.Add(callback.Window): {1, 0}, back.Add(callback.Window + time.Second): {0, 0},
		} {
			o.now = at
			o.expectParts(want[0], want[1])
		}
		o.call(north, 20*day, "outbound", patient, "answered")
		o.now = minute(60 * day)
		if cases, err := o.Cases(o.t.Context(), sites, north.Day(nine), north.Day(nine)); err != nil || len(cases) != 1 || cases[0].State != callback.CalledBack {
			o.t.Errorf("that day's report has %+v, %v", cases, err)
		}
	})

	run("times are on the site's clock, and within bounds", func(o *office) {
		o.exec(`UPDATE sites SET zone = 'America/New_York', hours = 'mon 08:30-18:00, thu 09:15-12:00'`)
		id := o.miss(north, 1, patient)
		for when, want := range map[callback.When]string{
			{Pause: callback.HalfHour}:                           "2026-03-02T10:30:00Z",
			{Pause: callback.NextWorkingDay}:                     "2026-03-05T14:15:00Z",
			{Pause: callback.OneHour, Clock: "2026-03-02T09:00"}: "2026-03-02T14:00:00Z",
			{Clock: "2026-03-09T09:00"}:                          "2026-03-09T13:00:00Z",
			{}:                                                   "0001-01-01T00:00:00Z",
		} {
			if got := o.putOff(id, when).PutOffUntil.UTC().Format(time.RFC3339); got != want {
				o.t.Errorf("%+v is %s, want %s", when, got, want)
			}
		}
		for _, when := range []callback.When{{Pause: "soon"}, {Clock: "2026-03-02T04:59"}, {Clock: "2026-03-17T09:00"}, {Clock: "noon"}} {
			if _, err := o.PutOff(o.t.Context(), desk1, id, when, ""); !errors.Is(err, callback.ErrBadTime) {
				o.t.Errorf("%+v: %v", when, err)
			}
		}
		directory, err := practice.Load(o.t.Context(), o.pool)
		o.must(err)
		mondayAt1740, thursday := time.Date(2026, 3, 2, 22, 40, 0, 0, time.UTC), time.Date(2026, 3, 5, 14, 55, 0, 0, time.UTC)
		if site := directory.Site(north.ID); site.PastCallbackTarget(mondayAt1740, thursday.Add(-time.Second)) || !site.PastCallbackTarget(mondayAt1740, thursday) {
			o.t.Error("the target is not an hour of opening time")
		}
	})
}
