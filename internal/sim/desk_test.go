package sim_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/sim"
)

var (
	monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	queued = sim.Site{Line: "+12025550100", Queue: "North", Staff: []string{"Ada", "Ben"}}
	ringed = sim.Site{Line: "+12025550110", Staff: []string{"Cy", "Di"}, Phones: []string{"+12025550111", "+12025550112"}}
)

func week(site sim.Site, seed uint64) []sim.Call {
	return sim.NewDesk(site, seed).Calls(monday, monday.AddDate(0, 0, 7), sim.PracticeWeek(200, time.UTC))
}

func TestTheSeedDecidesTheCalls(t *testing.T) {
	if !cmp.Equal(week(queued, 1), week(queued, 1)) {
		t.Error("one seed gave two weeks")
	}
	if cmp.Equal(week(queued, 1), week(queued, 2)) {
		t.Error("two seeds gave one week")
	}
}

func TestAWeekLooksLikeAPractice(t *testing.T) {
	fictional := regexp.MustCompile(`^(\+1\d{3}55501\d\d)?$`)
	var (
		byDay    [7]int
		byHour   [24]int
		kinds    = map[string]int{}
		busyTill = map[string]time.Time{}
		gaveUp   = map[string]time.Time{}
	)
	for _, c := range append(week(queued, 1), week(ringed, 1)...) {
		byDay[c.Start.Weekday()]++
		byHour[c.Start.Hour()]++
		kinds[string(c.Outcome)]++
		switch since := c.Start.Sub(gaveUp[c.Patient]); {
		case !fictional.MatchString(c.Patient):
			t.Fatalf("%s is not a fictional number", c.Patient)
		case c.Outbound:
			kinds["outbound"]++
		case c.Patient == "":
			kinds["withheld"]++
		case since > 0 && since < 10*time.Minute:
			kinds["redial"]++
		}
		if c.Outcome == call.Abandoned {
			gaveUp[c.Patient] = c.End()
		}
		if c.Agent != "" {
			if c.WaitEnd().Before(busyTill[c.Agent]) {
				t.Fatalf("%s took two calls at once at %s", c.Agent, c.WaitEnd())
			}
			busyTill[c.Agent] = c.End()
		}
	}
	for _, kind := range []string{"answered", "abandoned", "voicemail", "missed", "menu", "outbound", "withheld", "redial"} {
		if kinds[kind] < 10 {
			t.Errorf("only %d %s calls in %v", kinds[kind], kind, kinds)
		}
	}
	if kinds["answered"] < 3*kinds["abandoned"] {
		t.Errorf("too many callers give up: %v", kinds)
	}
	if byDay[time.Monday] <= byDay[time.Wednesday] || byHour[8] <= byHour[10] || byHour[13] >= byHour[14] {
		t.Errorf("no Monday peak, morning peak or lunch dip: by day %v, by hour %v", byDay, byHour)
	}
}

func TestARushIsFortyCallsInFiveMinutes(t *testing.T) {
	calls := sim.Rush([]sim.Site{queued, ringed}, monday, 1)
	byLine, ids := map[string]int{}, map[string]bool{}
	for _, c := range calls {
		byLine[c.Line]++
		ids[c.ID] = true
		if c.Outbound || c.Start.Before(monday) || !c.Start.Before(monday.Add(5*time.Minute)) {
			t.Errorf("not part of the rush: %+v", c)
		}
	}
	if len(ids) != 40 || byLine[queued.Line] != 20 {
		t.Errorf("%d calls, by line %v; want 20 on each", len(ids), byLine)
	}
}
