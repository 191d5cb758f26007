package app_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

func (c *clinic) reader() *report.Reader { return report.NewReader(c.Pool, c.clock.Now) }

func TestFiguresFollowTheirDefinitions(t *testing.T) {
	c := newClinic(t)
	var calls []sim.Call
	add := func(outcome call.Outcome, waits ...int) {
		for _, wait := range waits {
			one := answered(fmt.Sprint("CA", len(calls)), morning.Add(-time.Hour), time.Duration(wait)*time.Second)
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
	if want := []float64{2.0 / 7, 0.5, 105.25, 60}; !slices.Equal(rates, want) {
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
		if got := fmt.Sprint(len(live[c.north.ID].Waiting), live[c.north.ID].Talking, f.Unknown); got != step.want {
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
		number, err := phone.ParseNumber(typed)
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

func TestASiteCountsAsLiveOnlyIfItsWaitingCallersCanBeSeen(t *testing.T) {
	c := newClinic(t)
	coverage := func() report.Coverage {
		c.Settle()
		live, err := c.reader().Live(t.Context())
		c.must(err)
		return live[c.north.ID].Coverage
	}
	if got := coverage(); got != report.NeverHeard {
		t.Errorf("before any call: %v", got)
	}

	c.must(ingestdb.New(c.Pool).FeedsChecked(t.Context(), ingestdb.FeedsCheckedParams{SiteIds: []int32{c.north.ID}, SourceID: 1, ConfirmedAt: new(morning)}))
	if got := coverage(); got != report.NeverHeard {
		t.Errorf("after a probe that found no call: %v", got)
	}

	// The call's end places it, but its phone is mapped to no site, so nobody saw it ring.
	const phone = "+12025550111"
	rung := answered("CA1", morning, time.Second)
	rung.Queue, rung.Phones = "", []string{phone}
	for _, w := range slices.Backward(c.twilio.Webhooks(rung)) {
		c.must(sim.Send(t.Context(), c.twilio, w))
		c.Settle()
	}
	if got := coverage(); got != report.FinishedOnly {
		t.Errorf("with the phone unmapped: %v", got)
	}
	c.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), c.north.ID, call.Place{Kind: call.PlaceNumber, Value: phone}, nil)
	})
	if got := coverage(); got != report.Covered {
		t.Errorf("with the phone mapped: %v", got)
	}
}

func TestSilenceLearnsTheSitesWeek(t *testing.T) {
	c := newClinic(t)
	// On each of the last four Tuesdays: a call a minute from 09:00 to 09:30, and none at night.
	var history []sim.Call
	for n := range 4 * 30 {
		one := answered(fmt.Sprint("CA", n), morning.AddDate(0, 0, -7*(1+n/30)).Add(time.Duration(n%30)*time.Minute), 0)
		one.Outcome, one.Talk, one.Agent = call.Menu, 0, ""
		history = append(history, one)
	}
	c.play(history...)
	c.Settle()
	c.must(c.Trust.Learn(t.Context(), c.Pool))

	for minutes, want := range map[int]bool{11: false, 12: true} {
		c.clock.Set(morning.Add(time.Duration(minutes) * time.Minute))
		if c.raised(trust.Silence) != want {
			t.Errorf("after %d minutes of a rush hour: silence is not %v", minutes, want)
		}
	}
	c.clock.Set(morning.Add(12 * time.Hour))
	c.post(finished(1000))
	c.Settle()
	c.clock.Advance(8 * time.Hour)
	if c.raised(trust.Silence) {
		t.Error("silence in a night that is always silent")
	}
}
