package importer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/replay"
	"callvault/internal/ingest/simulated"
	"callvault/internal/sim"
	"callvault/internal/vault"
)

func TestARowAndAProvidersDifferentCallWithItsIDAreBothKeptInEitherOrder(t *testing.T) {
	t.Parallel()
	const file = "provider_call_id,site,started_at,from,outcome\n" +
		"CA1,south,2026-03-02T09:00:00Z,+13125550141,answered\n" + // another day
		"CA2,south,2026-03-10T10:00:00Z,+13125550142,answered\n" + // another caller
		"CA3,south,2026-03-10T07:00:00Z,,answered\n" + // hours apart, under an id that is only a counter
		"CA4,north,2026-03-10T08:00:00Z,+13125550141,answered\n" // the provider's call
	for _, fileFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("fileFirst=", fileFirst), func(t *testing.T) {
			t.Parallel()
			c := openClinic(t)
			want := func(when string, want ...string) {
				t.Helper()
				c.finish()
				var got []string
				for _, r := range c.Calls() {
					got = append(got, fmt.Sprint(r.ProviderCallID, " ", r.Outcome))
				}
				if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
					t.Fatalf("%s: got %q, want %q", when, got, want)
				}
			}
			ring := func() {
				for n := 1; n <= 4; n++ {
					c.ring(fmt.Sprint("CA", n), noon.Add(-time.Duration(n)*time.Hour), func(s *sim.Call) { s.Outcome, s.Talk = call.Abandoned, 0 })
				}
			}
			if !fileFirst {
				ring()
			}
			first := c.load(file, newYork)
			if fileFirst {
				ring()
			}
			theirs := []string{"CA1 abandoned", "CA2 abandoned", "CA3 abandoned", "CA4 abandoned"}
			both := append([]string{"CA1@2026-03-02T09:00:00Z answered", "CA2@2026-03-10T10:00:00Z answered", "CA3@2026-03-10T07:00:00Z answered"}, theirs...)
			want("at first", both...)

			_, differences, err := (&replay.Runner{Workers: c.Workers()}).DryRun(t.Context(), vault.Replay{}, func(replay.Run) {})
			if err != nil || len(differences) > 0 {
				t.Errorf("a dry run gave %+v, %v", differences, err)
			}
			again := c.load(file, newYork)
			if again.Held != 4 {
				t.Errorf("the file again gave %+v", again.Summary)
			}
			c.Requeue()
			want("after the file again and a replay", both...)
			c.undo(again)

			caller, err := privacy.Find(t.Context(), c.Pool, "+13125550142")
			if err == nil {
				_, err = c.Eraser().Erase(t.Context(), caller, "a test")
			}
			if err != nil {
				t.Fatal(err)
			}
			c.Requeue()
			want("after an erasure and a replay", both...)
			c.wantCalls("2026-03-10 10:00:00 north", "2026-03-10 10:00:00 north inbound +13125550141>+12025550100 abandoned 20/0/25")

			c.undo(first)
			want("after an undo", theirs...)
		})
	}
}

func TestARowCountsOnceWhenTheCallThatTookItsIDIsRemoved(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	// The second row already has the id that the first would be given.
	c.load("provider_call_id,site,started_at,from,outcome\n"+
		"CA1,south,2026-03-02T09:00:00Z,+13125550142,answered\nCA1,north,2026-03-02T09:00:00Z,+13125550143,missed\n", newYork)
	c.ring("CA1", noon.Add(-time.Hour), nil)
	c.finish()
	beside := len(c.Calls())
	if _, err := simulated.Remove(t.Context(), c.Pool, 0); err != nil {
		t.Fatal(err)
	}
	if c.finish(); beside != 3 || len(c.Calls()) != 2 {
		t.Errorf("%d calls with the provider's and %d without, want 3 and 2", beside, len(c.Calls()))
	}
}
