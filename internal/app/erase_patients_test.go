package app_test

import (
	"regexp"
	"testing"

	"callvault/internal/ingest/privacy"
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
	}
	upload()
	wantRows("at first", "Quillfeather", 3)
	file := c.backUpNow()

	caller, err := privacy.Find(t.Context(), c.Pool, home)
	c.must(err)
	done, err := c.Eraser().Erase(t.Context(), caller, "a test")
	if c.must(err); done.Patients != 2 {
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
