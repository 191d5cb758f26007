package linking_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/replay"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/vault"
)

func TestAJoinedCallTellsItsDeskAndADryRunLeavesItWhole(t *testing.T) {
	t.Parallel()
	c := newClinic(t, "twilio")
	for _, body := range c.capture("twilio-conference", 0) {
		c.post(body)
	}
	c.Settle()
	calls := c.Calls()
	answered := calls[slices.IndexFunc(calls, func(r report.Record) bool { return r.Outcome == call.Answered })]
	directory, err := c.Directory(t.Context())
	c.must(err)
	story, err := report.NewReader(c.Pool, c.Config.Now).Detail(t.Context(), answered.Call, directory)
	c.must(err)
	if !slices.ContainsFunc(story.Timeline, func(s report.Step) bool { return s.Text == "Answered by Phone ending 0111" && s.EventID != 0 }) {
		t.Errorf("the timeline is %+v", story.Timeline)
	}

	_, differences, err := (&replay.Runner{Workers: c.Workers()}).DryRun(t.Context(), vault.Replay{}, func(replay.Run) {})
	if err != nil || len(differences) > 0 {
		t.Errorf("a dry run found %+v: %v", differences, err)
	}
}

func TestAnOverflowFollowsTheMapping(t *testing.T) {
	t.Parallel()
	const thirdLine = "+12025550102"
	c := newClinic(t, "twilio")
	account := twiliosim.Account{Shapes: twiliosim.Shapes{Overflow: map[string]string{northLine: thirdLine}}}
	for _, hook := range account.Webhooks(sim.Call{
		ID: "CA1", Line: northLine, Patient: "+12025550143", Phones: []string{"+12025550113"},
		Start: midnight, Menu: 5 * time.Second, Wait: 30 * time.Second, Outcome: call.Abandoned,
	}) {
		c.post(hook.Body())
	}
	c.Settle()
	before := len(c.Calls())

	directory, err := c.Directory(t.Context())
	c.must(err)
	south, _ := directory.SiteBySlug("south")
	c.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), south.ID, call.Place{Kind: call.PlaceNumber, Value: thirdLine}, nil)
	})
	c.must(c.Workers().DrainRefolds(t.Context()))
	if after := c.Calls(); before != 2 || len(after) != 1 || after[0].ProviderCallID != "CA1" || after[0].Outcome != call.Abandoned {
		t.Errorf("%d calls while the line was a stranger's, and then %+v", before, after)
	}
}

func TestOrdinaryCallsAreNeverSearchedAround(t *testing.T) {
	t.Parallel()
	phones := []string{"+12025550111", "+12025550112"}
	c := newClinic(t, "twilio", phones...)
	desk := sim.NewDesk(sim.Site{Line: northLine, Staff: []string{"Desk 1", "Desk 2"}, Phones: phones}, 1)
	calls := desk.Calls(midnight, midnight.Add(time.Hour), func(time.Time) float64 { return 20 })
	for _, placed := range calls {
		for _, hook := range (twiliosim.Account{}).Webhooks(placed) {
			c.post(hook.Body())
		}
	}
	c.Settle()
	if rows, held := c.linksAndWatches(), len(c.Calls()); rows > 0 || held != len(calls) || held == 0 {
		t.Errorf("%d of %d calls left %d links and watches", held, len(calls), rows)
	}
}

func (c *clinic) linksAndWatches() (rows int) {
	c.t.Helper()
	c.must(c.Pool.QueryRow(c.t.Context(), "SELECT (SELECT count(*) FROM join_links) + (SELECT count(*) FROM join_watches)").Scan(&rows))
	return rows
}
