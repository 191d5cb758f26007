package callback_test

import (
	"strings"
	"testing"
	"time"

	"callvault/db"
	"callvault/internal/insight/callback"
	"callvault/internal/testkit/pgtest"
)

func TestAnUpgradeKeepsNotesClaimsAndWhatWasClosed(t *testing.T) {
	t.Parallel()
	o := &office{t: t, pool: pgtest.PoolOn(t, pgtest.EmptyURL(t)), now: minute(60)}
	o.Service = callback.NewService(o.pool, func() time.Time { return o.now })
	for _, m := range db.Schema {
		if strings.Contains(m.SQL, "CREATE TABLE callback_actions") {
			o.writeAsTheEarlierRelease()
		}
		o.exec(m.SQL)
	}

	o.expect("north 7344 x1", "north 7345 x1 desk2", "north 7341 x1")
	rows := o.list().Rows
	if notes := rows[0].Notes; len(notes) != 1 || notes[0].Text != "by mistake" || notes[0].ReopenedBy != "manager" || notes[0].By != "desk1" {
		t.Errorf("the reopened row's notes are %+v", notes)
	}
	if notes := rows[2].Notes; len(notes) != 1 || notes[0].Outcome != callback.Retry || notes[0].Text != "a machine" || !notes[0].At.Equal(minute(12)) {
		t.Errorf("the new row's notes are %+v", notes)
	}
	day := north.Day(nine)
	cases, err := o.Cases(t.Context(), sites, day, day)
	got := callback.Summarize(cases)
	if err != nil || got.CalledBack != 2 || got.GotThrough != 1 || got.Closed != 1 || got.Waiting != 3 {
		t.Errorf("the figures are %+v, %v", got, err)
	}

	for _, c := range cases {
		if c.Number == "+12025557343" && (c.State != callback.Closed || c.Outcome != callback.NoAnswer || len(c.Attempts) != 2) {
			t.Errorf("the row that was closed at its first try with no answer is now %+v", c)
		}
	}

	o.set(o.call(north, 61, "outbound", patient, "answered"), "talk_s = 2")
	o.record(desk1, rows[0].ID(), callback.Spoke, "")
	o.expect("north 7345 x1 desk2", "north 7341 x1")
}

func (o *office) writeAsTheEarlierRelease() {
	o.exec(`INSERT INTO sources (id, name, provider, created_at) OVERRIDING SYSTEM VALUE VALUES (101, 'main', 'twilio', $1)`, nine)
	const note = `INSERT INTO callback_notes (site_id, number, call_id, call_ids, owed_since, covers_to, outcome, note, written_by, written_at, reopened_by)
		SELECT site_id, from_number, id, ARRAY[id], ended_at, $2, $3, $4, 'desk1', $5, $6 FROM calls WHERE id = $1`

	brief := o.miss(north, 1, patient)
	o.set(o.call(north, 10, "outbound", patient, "answered"), "talk_s = 2")
	o.exec(note, brief, nil, "retry", "a machine", minute(12), "")
	o.miss(north, 30, patient)

	o.miss(north, 2, other)
	o.call(south, 10, "outbound", other, "answered")
	o.call(north, 2, "inbound", "+12025557346", "voicemail")
	o.call(south, 10, "inbound", "+12025557346", "answered")

	o.exec(note, o.miss(north, 3, "+12025557343"), minute(20), "no_answer", "", minute(20), "")
	o.miss(north, 9, "+12025557343") // Its events came after the closing.
	o.exec(note, o.miss(north, 4, "+12025557344"), nil, "spoke", "by mistake", minute(20), "manager")
	o.exec(`INSERT INTO callback_claims VALUES ($1, 'desk2', $2)`, o.miss(north, 5, "+12025557345"), minute(70))
}
