package app_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/report"
	"callvault/internal/sim"
)

func (c *clinic) reader() *report.Reader { return report.NewReader(c.Pool, c.clock.Now) }

func TestFiguresFollowTheirDefinitions(t *testing.T) {
	c := newClinic(t)
	var calls []sim.Call
	add := func(outcome call.Outcome, waits ...time.Duration) {
		for _, wait := range waits {
			one := answered(fmt.Sprint("CA", len(calls)), morning.Add(-time.Hour), wait*time.Second)
			if one.Outcome = outcome; outcome != call.Answered {
				one.Talk, one.Agent = 0, ""
			}
			calls = append(calls, one)
		}
	}
	add(call.Answered, 0, 60, 61, 300)
	add(call.Abandoned, 4, 5, 120)
	c.play(calls...)
	c.post(finished(50))                                                                                                 // unknown
	c.post("CallSid=CA51&CallStatus=no-answer&CallbackSource=x&Direction=inbound&To=%2B12025550100")                     // abandoned, wait unknown
	c.post("CallSid=CA52&CallStatus=ringing&CallbackSource=x&Direction=inbound&To=%2B12025550100")                       // in progress
	c.post("CallSid=CA53&CallStatus=busy&CallbackSource=x&Direction=outbound-api&From=%2B12025550100&To=%2B12025550143") // not inbound
	c.Settle()

	f, err := c.reader().Figures(t.Context(), report.Range{Sites: []practice.Site{c.north}})
	c.must(err)
	got := fmt.Sprint(f.Inbound(), f.Offered(), f.Answered, f.Abandoned, f.Unknown, f.InProgress, f.WaitUnknown, f.AnsweredBands, f.AbandonedBands)
	if want := "10 8 4 4 1 1 1 [1 2 0 1] [2 0 1 0]"; got != want {
		t.Errorf("counts %s, want %s", got, want)
	}
	rates := []float64{*f.ServiceLevel(), *f.AbandonRate(), *f.MeanWaitS(), *f.MeanTalkS()}
	if want := []float64{2.0 / 6, 0.5, 105.25, 60}; !slices.Equal(rates, want) {
		t.Errorf("rates %v, want %v", rates, want)
	}

	none, err := c.reader().Figures(t.Context(), report.Range{Sites: []practice.Site{c.north}, To: practice.DateOf(morning).AddDays(-1)})
	if err != nil || none.Inbound() != 0 || none.ServiceLevel() != nil || none.MeanWaitS() != nil {
		t.Errorf("an empty day gave %+v, %v", none, err)
	}
}

func TestACallerWhoseEndWasLostDoesNotHauntTheBoard(t *testing.T) {
	c := newClinic(t)
	waiting, talking := answered("waiting", morning, time.Minute), answered("talking", morning, 0)
	c.must(sim.NewSteps(c.twilio, waiting).Until(t.Context(), waiting.WaitStart()))
	c.must(sim.NewSteps(c.twilio, talking).Until(t.Context(), talking.WaitEnd()))
	c.Settle()
	for _, step := range []struct {
		after time.Duration
		want  string // waiting, talking, unknown
	}{{time.Hour, "1 1 0"}, {time.Hour + time.Minute, "0 1 1"}, {4*time.Hour + time.Minute, "0 0 2"}} {
		c.clock.Set(morning.Add(step.after))
		live, err := c.reader().Live(t.Context())
		c.must(err)
		f, err := c.reader().Figures(t.Context(), report.Range{Sites: []practice.Site{c.north}})
		c.must(err)
		if got := fmt.Sprint(len(live[c.north.ID].Waiting), len(live[c.north.ID].Talking), f.Unknown); got != step.want {
			t.Errorf("after %v: %s, want %s", step.after, got, step.want)
		}
	}
}

func TestPagesOfHistoryMissNothingWhenCallsShareASecond(t *testing.T) {
	c := newClinic(t)
	var calls []sim.Call
	for n := range 10 {
		calls = append(calls, answered(fmt.Sprint("CA", n), morning.Add(time.Duration(n/4)*time.Second), 0))
	}
	c.play(calls...)
	c.Settle()
	for _, typed := range []string{"", "0143", "(202) 555-0143", "+1 202 555 0143", "001 202 555 0143"} {
		number, err := report.ParseNumber(typed)
		c.must(err)
		seen := map[string]bool{}
		for next, pages := (report.Cursor{}), 0; pages == 0 || !next.IsZero(); pages++ {
			page, err := c.reader().Calls(t.Context(), report.Filter{Range: report.Range{Sites: []practice.Site{c.north}}, Number: number}, next, 3)
			c.must(err)
			for _, one := range page.Calls {
				seen[one.ProviderCallID] = true
			}
			next, err = report.ParseCursor(page.Next.String())
			c.must(err)
		}
		if len(seen) != 10 {
			t.Errorf("searching %q found %d calls", typed, len(seen))
		}
	}
}
