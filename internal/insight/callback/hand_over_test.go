package callback_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

func onlyAt(site practice.Site) callback.Actor {
	return callback.Actor{Name: site.Slug + "@example.org", Scope: practice.Scope{Sites: []int32{site.ID}}}
}

func (o *office) handOver(who callback.Actor, id uuid.UUID, to callback.Recipient, note string) callback.Row {
	o.t.Helper()
	row, err := o.HandOver(o.t.Context(), who, id, to, note)
	o.must(err)
	return row
}

func (o *office) listOf(who callback.Actor, part callback.Part, keep ...uuid.UUID) []callback.Row {
	o.t.Helper()
	view, err := o.View(o.t.Context(), callback.Query{Scope: who.Scope, Sites: sites, Part: part, Holder: who.Name, Keep: keep, Limit: 100})
	o.must(err)
	return view.Rows
}

func TestHandingOver(t *testing.T) {
	t.Parallel()
	run := offices(t)
	atNorth, atSouth, toSouth := onlyAt(north), onlyAt(south), callback.Recipient{SiteID: south.ID}

	run("a colleague has the row until they give it back, lose it or leave", func(o *office) {
		ctx, accounts, toColleague := o.t.Context(), auth.NewAccounts(o.pool, nine.UTC), callback.Recipient{Person: atNorth.Name}
		for _, who := range []callback.Actor{atNorth, atSouth} {
			o.must(accounts.AddUser(ctx, who.Name, "a long enough password", auth.Staff, who.Scope))
		}
		id := o.miss(north, 1, patient)
		o.miss(north, 2, other)
		for _, to := range []callback.Recipient{{Person: atSouth.Name}, {Person: "nobody@example.org"}, {SiteID: north.ID}, {SiteID: 9}, {}} {
			if _, err := o.HandOver(ctx, desk1, id, to, ""); !errors.Is(err, callback.ErrBadRecipient) {
				o.t.Errorf("handing it to %+v: %v", to, err)
			}
		}
		for _, end := range []func() error{
			func() error { return errOf(o.GiveBack(ctx, atNorth, id)) },
			func() error { return accounts.ChangeUser(ctx, atNorth.Name, "", auth.Grant{Scope: &atSouth.Scope}) },
			func() error { return accounts.RemoveUser(ctx, atNorth.Name) },
		} {
			o.must(accounts.ChangeUser(ctx, atNorth.Name, "", auth.Grant{Scope: &atNorth.Scope}))
			o.handOver(desk1, id, toColleague, "yours")
			o.must(accounts.ChangeUser(ctx, atNorth.Name, "", auth.Grant{Scope: &atNorth.Scope}))
			if _, err := o.Claim(ctx, desk2, id); !errors.Is(err, callback.ErrHandedOver) || len(o.listOf(atNorth, callback.Handed)) != 1 {
				o.t.Errorf("claiming a colleague's row: %v", err)
			}
			o.must(end())
			o.must(errOf(o.Claim(ctx, desk2, id)))
			o.must(errOf(o.Release(ctx, desk2, id)))
		}
	})

	run("another site gets the row with its notes, and only that site's call clears it", func(o *office) {
		id := o.miss(north, 1, patient)
		o.record(atNorth, id, callback.NoAnswer, "rang out")
		o.handOver(atNorth, id, toSouth, "registered with you")
		o.handOver(atNorth, id, toSouth, "registered with you") // after a lost reply
		if rows := o.listOf(atSouth, callback.Due); len(rows) != 1 || len(rows[0].Notes) != 2 || rows[0].Tries() != 1 {
			o.t.Fatalf("the south sees %+v", rows)
		}
		o.call(north, 61, "outbound", patient, "answered")
		o.expect("south 7341 x1")
		o.now = minute(6 * day)
		o.record(atSouth, id, callback.Retry, "")
		o.now = minute(12 * day)
		o.expect("south 7341 x1")
		o.call(south, 12*day, "outbound", patient, "answered")
		o.expect()
		for site, want := range map[int32]int{north.ID: 0, south.ID: 1} {
			cases, err := o.Cases(o.t.Context(), sites[site-1:site], north.Day(nine), north.Day(nine))
			if got := callback.Summarize(cases); err != nil || got.Owed != want || got.CalledBack != want {
				o.t.Errorf("site %d reports %+v, %v", site, got, err)
			}
		}
	})

	run("the sender learns nothing more, and a note in hand is not lost", func(o *office) {
		id, theirs := o.miss(north, 2, patient), o.miss(south, 1, patient)
		o.record(atSouth, theirs, callback.Retry, "the south's own")
		o.handOver(atNorth, id, toSouth, "")
		o.must(errOf(o.Claim(o.t.Context(), atSouth, id)))
		o.record(atNorth, id, callback.Spoke, "typed meanwhile")
		o.expect("south 7341 x2 " + atSouth.Name)
		if notes := o.listOf(atSouth, callback.Due)[0].Notes; len(notes) != 3 || notes[0].Text != "typed meanwhile" {
			o.t.Errorf("the south has the notes %+v", notes)
		}
		o.record(atSouth, id, callback.Spoke, "booked")
		found, err := o.Find(o.t.Context(), atNorth, id)
		o.must(err)
		for _, row := range []callback.Row{found, o.listOf(atNorth, callback.Due, id)[0]} {
			if row.State != callback.Moved || row.SiteID != north.ID || len(row.Attempts) != 1 || len(row.Notes) != 2 || row.ClosedBy+row.Claim.By != "" {
				o.t.Errorf("the north sees %+v", row)
			}
		}
		if _, err := o.Find(o.t.Context(), atNorth, theirs); !errors.Is(err, callback.ErrNoCase) || len(o.listOf(atNorth, callback.Due, theirs)) != 0 {
			o.t.Errorf("the south's own call opens the row to the north: %v", err)
		}
	})

	run("a new attempt makes a new row, which the old one joins when it is handed back", func(o *office) {
		id := o.miss(north, 1, patient)
		o.handOver(atNorth, id, toSouth, "")
		o.miss(north, 61, patient)
		o.now = minute(70)
		o.expect("south 7341 x1", "north 7341 x1")
		o.handOver(atSouth, id, callback.Recipient{SiteID: north.ID}, "not ours")
		o.expect("north 7341 x2")
	})
}
