package callback_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/accessdb"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

func isClaimed(err error) bool { return errors.Is(err, callback.ErrClaimed) }

func TestWhatStaffDo(t *testing.T) {
	run := offices(t)

	run("a race has one winner, whichever attempt each names", func(o *office) {
		ids := []uuid.UUID{o.miss(north, 1, patient), o.miss(north, 2, patient)}
		var winners []string
		var mu sync.Mutex
		var racers sync.WaitGroup
		for i := range 12 {
			racers.Go(func() {
				who := callback.Actor{Name: fmt.Sprint("desk", i), Scope: everywhere}
				_, err := o.Claim(o.t.Context(), who, ids[i%2])
				mu.Lock()
				defer mu.Unlock()
				if !isClaimed(err) {
					winners = append(winners, who.Name)
				}
			})
		}
		racers.Wait()
		o.expect("north 7341 x2 " + strings.Join(winners, " and "))
	})

	run("a claim outlasts new attempts, lapses, and is not inherited", func(o *office) {
		id := o.miss(north, 5, patient)
		o.must(errOf(o.Claim(o.t.Context(), desk1, id)))
		o.miss(north, 1, patient)
		o.miss(north, 9, patient)
		o.now = o.now.Add(callback.ClaimLife - time.Second)
		o.expect("north 7341 x3 desk1")
		if _, err := o.Release(o.t.Context(), desk2, id); !isClaimed(err) {
			o.t.Errorf("releasing another's claim: %v", err)
		}
		o.now = o.now.Add(time.Second)
		o.expect("north 7341 x3")
		o.must(errOf(o.Claim(o.t.Context(), desk2, id)))
		o.must(errOf(o.Release(o.t.Context(), manager, id)))
		o.must(errOf(o.Claim(o.t.Context(), desk1, id)))
		o.call(north, 70, "outbound", patient, "answered")
		o.miss(north, 72, patient)
		o.expect("north 7341 x1")
		if _, err := o.Claim(o.t.Context(), desk2, id); !errors.Is(err, callback.ErrSettled) {
			o.t.Errorf("claiming a cleared row: %v", err)
		}
	})

	run("a closing covers late events and not new calls", func(o *office) {
		id := o.miss(north, 10, patient)
		o.miss(south, 11, patient)
		o.record(desk1, id, callback.Spoke, " booked\r\nfor Tuesday ")
		o.record(desk1, id, callback.Spoke, "booked\nfor Tuesday") // a double click
		o.miss(north, 5, patient)
		o.miss(north, 30, patient)
		o.expect("south 7341 x1")
		o.miss(north, 60, patient) // was ringing as the row was closed
		o.expect("south 7341 x1", "north 7341 x1")
		if notes := o.list().Rows[1].Notes; len(notes) != 1 || notes[0].Text != "booked\nfor Tuesday" {
			o.t.Errorf("the new row shows %+v", notes)
		}
	})

	run("a closing follows its call to another site or a later end", func(o *office) {
		id := o.miss(north, 10, patient)
		later := o.miss(north, 59, patient)
		o.record(desk1, id, callback.NotNeeded, "")
		o.exec(`UPDATE calls SET site_id = 2, ended_at = ended_at + interval '5 s' WHERE id IN ($1, $2)`, id, later)
		o.expect()
	})

	run("a note on a cleared row is kept and closes no newer one", func(o *office) {
		id := o.miss(north, 1, patient)
		o.call(north, 5, "outbound", patient, "answered")
		o.miss(north, 20, patient)
		o.record(desk1, id, callback.LeftMessage, "answering machine")
		o.expect("north 7341 x1")
		if notes := o.list().Rows[0].Notes; len(notes) != 1 {
			o.t.Errorf("notes: %+v", notes)
		}
	})

	run("trying again later keeps the row and frees it", func(o *office) {
		id := o.miss(north, 1, patient)
		o.must(errOf(o.Claim(o.t.Context(), desk1, id)))
		o.record(desk2, id, callback.Retry, "")
		o.expect("north 7341 x1 desk1")
		o.record(desk1, id, callback.Retry, "")
		o.expect("north 7341 x1")
	})

	run("a closing is undone by its author or a manager", func(o *office) {
		id := o.miss(north, 1, patient)
		for _, who := range []callback.Actor{desk1, manager} {
			o.record(desk1, id, callback.WrongNumber, "")
			if _, err := o.Reopen(o.t.Context(), desk2, id); !errors.Is(err, callback.ErrNotYours) {
				o.t.Errorf("reopening another's: %v", err)
			}
			o.expect()
			if row, err := o.Reopen(o.t.Context(), who, id); row.State != callback.Waiting || err != nil {
				o.t.Errorf("%s: %s, %v", who.Name, row.State, err)
			}
			o.expect("north 7341 x1")
		}
	})

	run("trying again later outranks whatever settled the row", func(o *office) {
		id := o.miss(north, 1, patient)
		o.must(errOf(o.Claim(o.t.Context(), desk1, id)))
		o.call(north, 61, "outbound", patient, "answered") // a machine that nobody reported, by a clock ahead of ours
		o.expect()
		o.record(desk1, id, callback.Retry, "answering machine")
		o.expect("north 7341 x1")
		o.record(desk1, id, callback.Retry, "answering machine")
		o.record(desk2, id, callback.NotNeeded, "")
		o.miss(north, 62, patient)
		o.now = minute(70)
		o.record(desk1, id, callback.Retry, "she does need one")
		o.expect("north 7341 x2")
		if notes := o.list().Rows[0].Notes; len(notes) != 4 || notes[1].ReopenedBy != "desk1" {
			o.t.Errorf("the row's notes are %+v", notes)
		}
		o.call(north, 80, "outbound", patient, "answered")
		o.expect()
		if notes, err := o.Notes(o.t.Context(), sites, 0, 10); err != nil || len(notes) != 4 {
			o.t.Errorf("the recent notes are %+v, %v", notes, err)
		}
	})

	run("a note on a call that turned out to be answered is kept", func(o *office) {
		id := o.set(o.miss(north, 1, patient), "outcome = 'answered'")
		o.record(desk1, id, callback.Spoke, "all done")
		o.expect()
		o.record(desk1, id, callback.Retry, "not after all")
		o.expect("north 7341 x1")
		if notes := o.list().Rows[0].Notes; len(notes) != 2 {
			o.t.Errorf("the row's notes are %+v", notes)
		}
	})

	run("a row stays whole when its first attempt passes a week", func(o *office) {
		id := o.miss(north, 70-7*day, patient)
		o.miss(north, 1, patient)
		o.now = minute(80)
		o.expect("north 7341 x2")
		o.record(desk1, id, callback.Spoke, "")
		o.expect()
	})

	run("a try keeps a row for another week, and brings back one that expired", func(o *office) {
		id := o.miss(north, -20*day, patient)
		o.expect()
		o.record(desk1, id, callback.Retry, "")
		o.now = o.now.Add(callback.Window)
		o.expect("north 7341 x1")
		o.now = o.now.Add(time.Second)
		o.expect()
	})

	run("undoing one of two closings says whose is left", func(o *office) {
		id := o.miss(north, 1, patient)
		o.record(desk1, id, callback.WrongNumber, "")
		o.record(desk2, id, callback.Spoke, "")
		if row, err := o.Reopen(o.t.Context(), desk1, id); err != nil || row.State != callback.Closed || row.ClosedBy != "desk2" || row.Outcome != callback.Spoke {
			o.t.Errorf("the row is %+v, %v", row.Case, err)
		}
		o.must(errOf(o.Reopen(o.t.Context(), desk2, id)))
		o.expect("north 7341 x1")
	})

	run("a closing holds when a replay gives its call another number or id", func(o *office) {
		respelled, renamed := o.miss(north, 1, "2025557341"), o.miss(north, 1, other)
		o.record(desk1, respelled, callback.Spoke, "")
		o.record(desk1, renamed, callback.Spoke, "")
		o.set(respelled, "from_number = '"+patient+"'")
		o.set(renamed, "id = gen_random_uuid()")
		o.expect()
	})

	run("someone who loses a site loses their claims there", func(o *office) {
		for _, site := range sites {
			o.must(errOf(o.Claim(o.t.Context(), desk1, o.miss(site, int(site.ID), patient))))
		}
		taken := o.miss(north, 3, other)
		o.must(errOf(o.Claim(o.t.Context(), desk1, taken)))
		o.must(errOf(o.Release(o.t.Context(), desk1, taken)))
		o.must(errOf(o.Claim(o.t.Context(), desk2, taken)))
		o.must(accessdb.New(o.pool).ClaimsEnd(o.t.Context(), accessdb.ClaimsEndParams{Name: desk1.Name, KeptSites: []int32{south.ID}}))
		o.expect("north 7341 x1", "south 7341 x1 desk1", "north 7342 x1 desk2")
	})

	run("bad input changes nothing", func(o *office) {
		id := o.miss(north, 1, patient)
		outsider := callback.Actor{Name: "south desk", Scope: practice.Scope{Sites: []int32{south.ID}}}
		for i, c := range []struct{ got, want error }{
			{errOf(o.Claim(o.t.Context(), outsider, id)), callback.ErrNoCase},
			{errOf(o.Record(o.t.Context(), outsider, id, callback.Spoke, "")), callback.ErrNoCase},
			{errOf(o.Claim(o.t.Context(), desk1, uuid.New())), callback.ErrNoCase},
			{errOf(o.Claim(o.t.Context(), desk1, o.call(north, 0, "inbound", other, "answered"))), callback.ErrSettled},
			{errOf(o.Record(o.t.Context(), desk1, id, "", "")), callback.ErrBadOutcome},
			{errOf(o.Record(o.t.Context(), desk1, id, callback.Spoke, strings.Repeat("é", callback.NoteLimit+1))), callback.ErrBadNote},
			{errOf(o.Record(o.t.Context(), desk1, id, callback.Spoke, "a\x00")), callback.ErrBadNote},
			{errOf(o.Record(o.t.Context(), desk1, id, callback.Spoke, "\xff")), callback.ErrBadNote},
			{errOf(o.Record(o.t.Context(), desk1, id, callback.Retry, strings.Repeat("é", callback.NoteLimit))), nil},
		} {
			if !errors.Is(c.got, c.want) {
				o.t.Errorf("case %d: %v, want %v", i, c.got, c.want)
			}
		}
		o.expect("north 7341 x1")
	})
}
