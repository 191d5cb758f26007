package app_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/platform/localpg"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func TestNoLogHoldsANumberWhenStatementsFailAndEventsDie(t *testing.T) {
	dir := t.TempDir()
	ours, err := os.Create(filepath.Join(dir, "callvault.log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ours.Close() })
	c := newClinic(t, func(config *app.Config) {
		cluster, err := localpg.StartThrowaway(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cluster.Close() })
		config.DatabaseURL, config.Log = cluster.URL(), slog.New(slog.NewTextHandler(ours, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	read := func(pattern string) string {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		if err != nil || len(paths) != 1 {
			t.Fatalf("%s is %v: %v", pattern, paths, err)
		}
		text, err := os.ReadFile(paths[0])
		c.must(err)
		return string(text)
	}
	// The database refuses a table's rows in words that quote the caller, as some of its own errors do.
	refuse := func(table, quoted, code string) {
		_, err := c.Pool.Exec(t.Context(), `DROP FUNCTION IF EXISTS refuse CASCADE;
			CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '`+code+` for %', `+quoted+` USING ERRCODE = '`+code+`'; END $$;
			CREATE TRIGGER refuse BEFORE INSERT ON `+table+` FOR EACH ROW EXECUTE FUNCTION refuse()`)
		c.must(err)
	}
	logged := func(code string) {
		apptest.Eventually(t, code+" in the log", func() bool { return strings.Contains(read("callvault.log"), code+" for ") })
	}
	const ringing = "From=%2B12025550143&To=%2B12025550100&CallStatus=ringing&CallbackSource=call-progress-events&CallSid="

	refuse("calls", "NEW.from_number", "53100") // as a full disk, which holds the workers up
	c.post(ringing + "CA1")
	logged("53100")

	refuse("calls", "NEW.from_number", "22000") // as bad data, which kills the event
	c.post("From=%2B12025550143&CallSid=CA2&CallStatus=%2B12025550143&CallbackSource=x&Timestamp=%2B12025550143")
	apptest.Eventually(t, "both events to die", func() bool {
		// Time moves only while every event waits for it: under a worker it would take the lease away.
		var waiting bool
		c.must(c.Pool.QueryRow(t.Context(), `SELECT NOT EXISTS (SELECT FROM pending WHERE lane <> 2 AND (leased OR ready_at <= $1))`, c.clock.Now()).Scan(&waiting))
		if waiting {
			c.clock.Advance(vault.Lease + time.Second)
		}
		return c.Backlog().Dead == 2
	})
	texts := map[string]string{}
	for _, e := range c.events() {
		texts["the dead events' errors"] += e.LastError
	}
	if !strings.Contains(texts["the dead events' errors"], "22000 for ") {
		t.Errorf("the dead events' errors do not say what happened: %v", texts)
	}

	refuse("events", "encode(NEW.body, 'escape')", "58030") // as a broken disk, which sends webhooks to the spool
	c.post(ringing + "CA3")
	logged("58030")
	c.Stop()

	texts["Callvault's log"], texts["PostgreSQL's log"] = read("callvault.log"), read("*/server.log")
	for name, text := range texts {
		if text == "" || apptest.AnySpelling(patient).MatchString(text) {
			t.Errorf("%s: nothing, or the number:\n%s", name, text)
		}
	}
}
