package callback_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"callvault/internal/callback"
	"callvault/internal/practice"
)

func isClaimed(err error) bool {
	_, claimed := errors.AsType[callback.ClaimedError](err)
	return claimed
}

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
				err := o.Claim(o.t.Context(), who, ids[i%2])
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
		o.must(o.Claim(o.t.Context(), desk1, id))
		o.miss(north, 1, patient)
		o.miss(north, 9, patient)
		o.now = o.now.Add(callback.ClaimLife - time.Second)
		o.expect("north 7341 x3 desk1")
		if err := o.Release(o.t.Context(), desk2, id); !isClaimed(err) {
			o.t.Errorf("releasing another's claim: %v", err)
		}
		o.now = o.now.Add(time.Second)
		o.expect("north 7341 x3")
		o.must(o.Claim(o.t.Context(), desk2, id))
		o.must(o.Release(o.t.Context(), manager, id))
		o.must(o.Claim(o.t.Context(), desk1, id))
		o.call(north, 70, "outbound", patient, "answered")
		o.miss(north, 72, patient)
		o.expect("north 7341 x1")
		if err := o.Claim(o.t.Context(), desk2, id); !errors.Is(err, callback.ErrSettled) {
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
		o.must(o.Claim(o.t.Context(), desk1, id))
		o.record(desk2, id, callback.Retry, "")
		o.expect("north 7341 x1 desk1")
		o.record(desk1, id, callback.Retry, "")
		o.expect("north 7341 x1")
	})

	run("a closing is undone by its author or a manager", func(o *office) {
		id := o.miss(north, 1, patient)
		for _, who := range []callback.Actor{desk1, manager} {
			o.record(desk1, id, callback.GaveUp, "")
			if _, err := o.Reopen(o.t.Context(), desk2, id); !errors.Is(err, callback.ErrNotYours) {
				o.t.Errorf("reopening another's: %v", err)
			}
			o.expect()
			if back, err := o.Reopen(o.t.Context(), who, id); !back || err != nil {
				o.t.Errorf("%s: back %v, %v", who.Name, back, err)
			}
			o.expect("north 7341 x1")
		}
	})

	run("bad input changes nothing", func(o *office) {
		id := o.miss(north, 1, patient)
		outsider := callback.Actor{Name: "south desk", Scope: practice.Scope{Sites: []int32{south.ID}}}
		for i, c := range []struct{ got, want error }{
			{o.Claim(o.t.Context(), outsider, id), callback.ErrNoCase},
			{o.Record(o.t.Context(), outsider, id, callback.Spoke, ""), callback.ErrNoCase},
			{o.Claim(o.t.Context(), desk1, uuid.New()), callback.ErrNoCase},
			{o.Claim(o.t.Context(), desk1, o.call(north, 0, "inbound", other, "answered")), callback.ErrNoCase},
			{o.Record(o.t.Context(), desk1, id, "", ""), callback.ErrBadOutcome},
			{o.Record(o.t.Context(), desk1, id, callback.Spoke, strings.Repeat("é", callback.NoteLimit+1)), callback.ErrBadNote},
			{o.Record(o.t.Context(), desk1, id, callback.Spoke, "a\x00"), callback.ErrBadNote},
			{o.Record(o.t.Context(), desk1, id, callback.Spoke, "\xff"), callback.ErrBadNote},
			{o.Record(o.t.Context(), desk1, id, callback.Retry, strings.Repeat("é", callback.NoteLimit)), nil},
		} {
			if !errors.Is(c.got, c.want) {
				o.t.Errorf("case %d: %v, want %v", i, c.got, c.want)
			}
		}
		o.expect("north 7341 x1")
	})
}
