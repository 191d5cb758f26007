package asterisk_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/asterisktest"
	"callvault/internal/testkit/providertest"
)

// clinic is a running Callvault, just after the scenes were played.
type clinic struct {
	*apptest.App
	t     *testing.T
	r     asterisktest.Recording
	clock *apptest.Clock
	hook  string
}

func openClinic(t *testing.T, r asterisktest.Recording) *clinic {
	c := &clinic{t: t, r: r, clock: apptest.NewClock(endOf(r).Add(-24 * time.Hour))}
	c.App = apptest.Start(t, c.clock.Use)
	c.AddSite("north", "Northside", asterisktest.Lines()...)
	c.hook = c.AddSource("main", "asterisk", secretOf(0))
	c.clock.Set(endOf(r))
	return c
}

func (c *clinic) relay(items []batch.Item) {
	for some := range slices.Chunk(items, 150) {
		if status, _, _ := providertest.Send(c.t, sign(c.hook, string(batch.Encode(some)), 0, c.Config.Now())); status/100 != 2 {
			c.t.Fatalf("a batch got %d", status)
		}
	}
	c.finish()
}

func (c *clinic) importLogs() {
	for _, log := range [][]byte{c.r.QueueLog, c.r.Master} {
		directory, err := c.Directory(c.t.Context())
		c.must(err)
		file, err := importer.Check(bytes.NewReader(log), importer.Options{}, directory)
		c.must(err)
		_, err = c.Importer().Store(c.t.Context(), file, "a log", "a test")
		c.must(err)
		c.finish()
	}
}

func (c *clinic) finish() {
	c.Settle()
	c.must(c.FinishImports(c.t.Context()))
}

func (c *clinic) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *clinic) check(from asterisktest.Evidence) {
	c.t.Helper()
	var calls []call.Call
	for _, r := range c.Calls() {
		calls = append(calls, r.Call)
	}
	asterisktest.Check(c.t, c.r.Calls, calls, from)
}

func TestEveryRoadGivesEachCallOnce(t *testing.T) {
	r := asterisktest.Load(t, "scenes")
	t.Run("ImportFirst", func(t *testing.T) {
		t.Parallel()
		c := openClinic(t, r)
		c.importLogs()
		c.check(asterisktest.Logs)
		c.relay(logLines(r))
		c.check(asterisktest.Logs)
		c.relay(heard(r.Items))
		c.check(asterisktest.Events)
	})
	t.Run("EventsFirst", func(t *testing.T) {
		t.Parallel()
		c := openClinic(t, r)
		c.relay(heard(r.Items))
		c.check(asterisktest.Events)
		c.importLogs()
		c.check(asterisktest.Events)
		c.relay(logLines(r))
		c.check(asterisktest.Events)
	})
	t.Run("RelayedLogsFirst", func(t *testing.T) {
		t.Parallel()
		c := openClinic(t, r)
		c.relay(logLines(r))
		c.check(asterisktest.Logs)
		c.importLogs()
		c.check(asterisktest.Logs)
	})
}

// The carrier gives numbers without their country, and a log's line holds one among other digits.
func TestAnErasureLeavesNoTraceAndChangesNoCall(t *testing.T) {
	t.Parallel()
	c := openClinic(t, asterisktest.Load(t, "scenes"))
	c.relay(slices.Concat(heard(c.r.Items), logLines(c.r)))
	erased := map[string]bool{}
	for _, want := range c.r.Calls {
		if want.Scene != "a menu, then a queue of Local channels" && want.Scene != "a call out is answered" {
			continue
		}
		number := call.Call{Direction: want.Direction, From: want.From, To: want.To}.OutsideParty()
		if erased[want.ID] = true; len(c.Traces(apptest.AnySpelling(number))) == 0 {
			t.Fatal("the number was never stored")
		}
		caller, err := privacy.Find(t.Context(), c.Pool, number)
		c.must(err)
		c.clock.Advance(time.Second)
		_, err = c.Eraser().Erase(t.Context(), caller, "a test")
		c.must(err)
		c.Requeue()
		if traces := c.Traces(apptest.AnySpelling(number)); len(traces) > 0 {
			t.Errorf("%s is still in %.300q", number, traces)
		}
	}
	for _, got := range c.Calls() {
		i := slices.IndexFunc(c.r.Calls, func(want asterisktest.Call) bool { return want.ID == got.ProviderCallID })
		switch {
		case !erased[got.ProviderCallID]:
		case phone.IsAlias(got.From):
			c.r.Calls[i].From = got.From
		case phone.IsAlias(got.To):
			c.r.Calls[i].To = got.To
		}
	}
	c.check(asterisktest.Events)
}
