package app_test

import (
	"regexp"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/privacy"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

func TestErasingANumberLeavesNoTraceOfItsPatients(t *testing.T) {
	const home = "+13125550161"
	c := newClinic(t)
	upload := func() {
		c.ListPatients("Ada Quillfeather,"+home+" / 312 555 0162,", "Bo Quillfeather,(312) 555-0161,north", "Cy Thistlewood,312 555 0162,")
		_, err := c.Pool.Exec(t.Context(), "ANALYZE")
		c.must(err)
	}
	wantRows := func(when, pattern string, want int) {
		t.Helper()
		if traces := c.Traces(regexp.MustCompile(pattern)); len(traces) != want {
			t.Errorf("%s: %s is in %q", when, pattern, traces)
		}
	}
	wantErased := func(when string) {
		t.Helper()
		wantRows(when, `(?i)quillfeather|3125550161`, 0)
		wantRows(when, "Thistlewood", 1)
		wantRows(when, `Rang for \[erased\] and \[erased\]'s results`, 1)
	}
	upload()
	wantRows("at first", "Quillfeather", 3)
	c.noteOnMissedCall("CA1", "+13125550177", "Rang for quillfeather, Ada and BO QUILLFEATHER's results")
	_, err := c.Pool.Exec(t.Context(), "INSERT INTO day_notes (site_id, day, note, written_by, written_at) VALUES ($1, '2026-03-02', 'Ada Quillfeather fell', '', $2)", c.north.ID, morning)
	c.must(err)
	file := c.backUpNow()

	caller, err := privacy.Find(t.Context(), c.Pool, home)
	c.must(err)
	done, err := c.Eraser().Erase(t.Context(), caller, "a test")
	if c.must(err); done.Patients != 2 || done.Notes != 2 {
		t.Errorf("it said: %s", privacy.Summary(done))
	}
	wantErased("after the erasure")
	upload()
	wantErased("after the same file again")
	c.restoreBehindItsBack(file)
	_, err = c.Reapply(t.Context())
	c.must(err)
	wantErased("after a restore")
}

func (c *clinic) noteOnMissedCall(id, from, note string) {
	c.t.Helper()
	missed := answered(id, morning.Add(-time.Hour), time.Minute)
	missed.Patient, missed.Outcome, missed.Talk = from, call.Abandoned, 0
	c.play(missed)
	c.Settle()
	desk := callback.Actor{Name: "desk@example.org", Scope: practice.Scope{All: true}}
	_, err := callback.NewService(c.Pool, c.clock.Now).Record(c.t.Context(), desk, call.ID("twilio", id), callback.Retry, note)
	c.must(err)
}

func TestAnErasedPatientsNamesakeKeepsTheirOwnNote(t *testing.T) {
	c := newClinic(t)
	c.ListPatients("Ada Quill,+13125550161,", "Ada Quill,+13125550177,")
	c.noteOnMissedCall("CA1", "+13125550177", "Ada Quill will ring back")
	c.erase("+13125550161")
	if traces := c.Traces(regexp.MustCompile("Ada Quill will ring back")); len(traces) != 1 {
		t.Errorf("it is in %q", traces)
	}
}
