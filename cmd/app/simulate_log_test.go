package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func TestSimulatePlaysOneDayOfALog(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "north", "--tz", "America/New_York", "--number", "+12025550100")
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
	log := i.file("calls.csv", `started_at,site,queue,from,outcome,wait_s,talk_s
03/04/2026 09:00:00,north,Reception,(312) 555-0141,answered,20,90
03/04/2026 23:30:00,north,Reception,(312) 555-0142,abandoned,75,
03/05/2026 09:00:00,north,Reception,(312) 555-0143,answered,5,30
`)
	simulate := func(flags ...string) []string { return append([]string{"simulate", "--source", "main"}, flags...) }
	i.refuses(map[string][]string{
		"source list":     {"simulate", "--source", "other"},
		"at least 0.01":   simulate("--speed", "NaN"),
		"between 0 and 1": simulate("--repeat", "2"),
		"--calls":         simulate("--day", "2026-03-04"),
		"only for Telnyx": simulate("--private-key", "x"),
		"--date-order":    simulate("--calls", log, "--tz", "America/New_York", "--region", "US"),
	})

	server := i.serve()
	defer func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}()
	day := simulate("--calls", log, "--tz", "America/New_York", "--region", "US", "--date-order", "mdy", "--day", "2026-03-04")
	for _, args := range [][]string{append(day, "--shuffle", "--repeat", "0.5"), day} {
		if out := i.run(args...); !strings.HasPrefix(out, "Playing 2 calls") {
			t.Errorf("simulate said %q", out)
		}
	}
	apptest.Eventually(t, "the workers to finish", func() bool {
		backlog, err := vault.ReadBacklog(t.Context(), d.Pool)
		return err == nil && backlog.Depth == 0
	})

	directory, err := d.Directory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	all := report.Filter{Range: report.Range{Sites: directory.InScope(practice.Scope{All: true})}}
	page, err := report.NewReader(d.Pool, time.Now).Calls(t.Context(), all, report.Cursor{}, 10)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range page.Calls {
		got = append(got, fmt.Sprint(c.StartedAt.UTC().Format(time.DateTime), " ", c.From, " ", c.Outcome, " ", *c.WaitS))
	}
	if want := []string{"2026-03-05 04:30:00 +13125550142 abandoned 75", "2026-03-04 14:00:00 +13125550141 answered 20"}; !slices.Equal(got, want) {
		t.Errorf("playing the day twice gave %q, want %q", got, want)
	}
}
