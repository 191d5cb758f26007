//go:build asterisk

package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/provider/standard"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/asterisktest"
	"callvault/internal/vault"
)

// Every part is the real program in a process of its own, on the real clock.
func TestRealAsteriskLosesNothingWhenAnyPartIsKilled(t *testing.T) {
	i, secret, spool := newInstall(t), standard.NewSecret(), t.TempDir()
	d, pbx := i.open(), asterisktest.Start(t)
	site := []string{"site", "add", "north", "--name", "Northside", "--tz", "UTC", "--hours", "always"}
	for _, line := range asterisktest.Lines() {
		site = append(site, "--number", line)
	}
	i.run(site...)
	hookURL := i.run("source", "add", "pbx", "--provider", "asterisk", "--secret", secret, "--site", "north")
	token := i.run("token", "add", "test", "--role", "admin")
	startRelay := func() *exec.Cmd {
		cmd := i.command("relay", "--to", hookURL, "--ami", pbx.AMI, "--ami-user", pbx.User, "--logs", pbx.Logs, "--data", spool)
		cmd.Env = append(cmd.Env, "CALLVAULT_RELAY_SECRET="+secret, "CALLVAULT_RELAY_AMI_SECRET="+pbx.Secret)
		cmd.Stderr = t.Output()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	kill := func(cmd *exec.Cmd) time.Time {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return time.Now()
	}
	await := func(trust, after string, since time.Time) time.Duration {
		apptest.Eventually(t, "a "+trust+" board after "+after, func() bool {
			time.Sleep(100 * time.Millisecond)
			status := readStatus(t, "http://"+i.listen, token)
			return status.Trust == trust && (trust == "live" || slices.ContainsFunc(status.Reasons, func(r statusReason) bool { return r.Code == "relay" }))
		})
		t.Logf("%s %.1f s after %s", trust, time.Since(since).Seconds(), after)
		return time.Since(since)
	}
	server, relay := i.serve(), startRelay()
	defer func() { kill(server); kill(relay) }()
	apptest.Eventually(t, "the first heartbeat", func() bool {
		beats, err := vault.ReadHeartbeats(t.Context(), d.Pool)
		return err == nil && len(beats) > 0
	})

	rush := make(chan []asterisktest.Call)
	go func() { rush <- pbx.Rush(400) }()
	const calm = 8 * time.Second // of calls between faults
	time.Sleep(calm)
	died := kill(relay)
	if await("stale", "the relay's death", died) > 30*time.Second {
		t.Error("the banner was late")
	}
	relay = startRelay()
	await("live", "the relay's return", time.Now())
	unheard := practice.Periods{{From: died, To: time.Now()}}

	time.Sleep(calm)
	kill(server)
	time.Sleep(2 * calm)
	server = i.serve()
	await("live", "Callvault's return", time.Now())

	time.Sleep(calm)
	died = time.Now()
	pbx.Kill()
	if await("stale", "Asterisk's death", died) > 30*time.Second {
		t.Error("the banner was late")
	}
	pbx.Restart()
	t.Logf("Asterisk was away from %s to %s", died.Format(time.StampMilli), time.Now().Format(time.StampMilli))
	await("live", "Asterisk's return", time.Now())
	unheard = append(unheard, practice.Period{From: died, To: time.Now()})

	truth := <-rush
	// Asterisk may have died between the script's hanging up and its own telling of that.
	for n, c := range truth {
		ended := c.StartedAt.Add(time.Duration(c.Total * float64(time.Second)))
		if c.Broken == "" && ended.Sub(died).Abs() < time.Second {
			truth[n].Broken = "it ended as Asterisk was killed"
		}
	}
	time.Sleep(calm) // for the last records to be written
	var records []call.Call
	apptest.Eventually(t, "every call to end", func() bool {
		directory, err := d.Directory(t.Context())
		spooled, globErr := filepath.Glob(filepath.Join(spool, "relay", "*.batch"))
		backlog, backlogErr := vault.ReadBacklog(t.Context(), d.Pool)
		if err := errors.Join(err, globErr, backlogErr); err != nil {
			t.Fatal(err)
		}
		all := report.Filter{Range: report.Range{Sites: directory.InScope(practice.Scope{All: true})}}
		page, err := report.NewReader(d.Pool, time.Now).Calls(t.Context(), all, report.Cursor{}, 1000)
		records = nil
		for _, c := range page.Calls {
			records = append(records, c.Call)
		}
		return err == nil && len(spooled) == 0 && backlog.Depth == 0 && !slices.ContainsFunc(records, func(c call.Call) bool { return c.State != call.StateEnded })
	})
	asterisktest.CheckAcross(t, truth, records, unheard)
	broken := map[string]int{}
	for _, c := range truth {
		broken[c.Broken]++
	}
	if t.Logf("why calls were not finished: %v", broken); broken[""] < len(truth)/2 {
		t.Errorf("only %d calls were finished", broken[""])
	}
}

type statusReason struct{ Code string }

func readStatus(t *testing.T, address, token string) (status struct {
	Trust   string
	Reasons []statusReason
}) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/api/v1/status", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if err := json.NewDecoder(resp.Body).Decode(&status); err != nil {
		t.Fatal(err)
	}
	return status
}
