package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const northLine, southLine = "+12025550100", "+12025550110"

var noon = time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)

// clinic is a running Callvault with two sites, stopped at noon.
type clinic struct {
	*apptest.App
	t      *testing.T
	twilio twiliosim.Account
}

func openClinic(t *testing.T, tweaks ...func(*app.Config)) *clinic {
	t.Helper()
	c := &clinic{App: apptest.Start(t, append(tweaks, apptest.NewClock(noon).Use)...), t: t}
	c.AddSite("north", "Northside", northLine)
	c.AddSite("south", "Southgate", southLine)
	return c
}

// ring sends the webhooks of a call that is answered after 20 seconds, unless it is given another outcome.
func (c *clinic) ring(id string, start time.Time, change func(*sim.Call)) {
	c.t.Helper()
	if c.twilio.URL == "" {
		c.twilio = twiliosim.Account{URL: c.AddSource("main", "twilio", "a token"), Token: "a token"}
	}
	script := sim.Call{
		ID: id, Line: northLine, Patient: "+13125550141", Queue: "Reception", Agent: "Desk 1",
		Start: start, Menu: 5 * time.Second, Wait: 20 * time.Second, Talk: time.Minute, Outcome: call.Answered,
	}
	if change != nil {
		change(&script)
	}
	if err := sim.NewSteps(c.twilio, script).Until(c.t.Context(), noon); err != nil {
		c.t.Fatal(err)
	}
	c.Settle()
}

func (c *clinic) check(text string, opts importer.Options) (*importer.File, error) {
	directory, err := c.Directory(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	return importer.Check(strings.NewReader(text), opts, directory)
}

// load imports a file and waits for its calls.
func (c *clinic) load(text string, opts importer.Options) importer.Import {
	c.t.Helper()
	file, err := c.check(text, opts)
	if err != nil {
		c.t.Fatal(err)
	}
	done, err := c.Importer().Store(c.t.Context(), file, "a file", "a test")
	if err == nil {
		err = c.FinishImports(c.t.Context())
	}
	if err != nil {
		c.t.Fatal(err)
	}
	if sum := done.Added + done.Held + done.Repeated + done.Live + done.Covered; sum != done.Calls {
		c.t.Errorf("the summary accounts for %d of %d calls", sum, done.Calls)
	}
	return done
}

// wantCalls compares the calls that began on days with that prefix, oldest first.
func (c *clinic) wantCalls(days string, want ...string) {
	c.t.Helper()
	directory, err := c.Directory(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, r := range slices.Backward(c.Calls()) {
		line := fmt.Sprintf("%s %s %s %s>%s %s %s/%s/%s %s", r.StartedAt.UTC().Format(time.DateTime), directory.Site(r.SiteID).Slug,
			r.Direction, r.From, r.To, r.Outcome, seconds(r.WaitS), seconds(r.TalkS), seconds(r.TotalS), r.Agent)
		if strings.HasPrefix(line, days) {
			got = append(got, strings.TrimSpace(line))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("calls of %s (-want +got):\n%s", days, diff)
	}
}

func seconds(s *int32) string {
	if s == nil {
		return "-"
	}
	return fmt.Sprint(*s)
}

func sample(t testing.TB, name string) string {
	t.Helper()
	folder := "../../provider/" + name
	if name == "callvault" {
		folder = "."
	}
	text, err := os.ReadFile(folder + "/testdata/" + name + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
