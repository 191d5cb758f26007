package relay_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/relay"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/asterisktest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// With this argument the test binary is a relay, so that it can be killed.
const asRelay = "as-relay"

func TestMain(m *testing.M) {
	if len(os.Args) == 7 && os.Args[1] == asRelay {
		c := config(os.Args[2], os.Args[3], os.Args[4], os.Args[5], os.Stderr)
		// Its clock is the time of a file, which the test sets.
		c.Second, c.Now = 500*time.Millisecond, func() time.Time {
			info, err := os.Stat(os.Args[6])
			if err != nil {
				os.Exit(1)
			}
			return info.ModTime()
		}
		fmt.Fprintln(os.Stderr, relay.Run(context.Background(), c))
		os.Exit(1)
	}
	os.Exit(pgtest.Main(m))
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// practiceRig is a recorded phone system, a relay in a process of its own, and Callvault, all on the recording's clock.
type practiceRig struct {
	*replay
	clock     *apptest.Clock
	clockFile string
	app       atomic.Pointer[apptest.App]
	siteID    int32
	hookURL   string
	dataDir   string
	relay     *exec.Cmd
}

func newPracticeRig(t *testing.T, recording asterisktest.Recording) *practiceRig {
	r := &practiceRig{replay: newReplay(t, recording), dataDir: t.TempDir(), clockFile: filepath.Join(t.TempDir(), "clock")}
	must(t, os.WriteFile(r.clockFile, nil, 0o600))
	r.clock = apptest.NewClock(r.now)
	a := apptest.Start(t, r.clock.Use)
	r.app.Store(a)
	r.siteID = a.AddSite("north", "Northside", asterisktest.Lines()...).ID
	a.AddSource("pbx", "asterisk", signingSecret)

	// Some replies are lost on the way back, as when Callvault is killed just after it commits.
	var replies atomic.Int64
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(r.app.Load().Public) },
		ModifyResponse: func(*http.Response) error {
			if replies.Add(1)%6 == 0 {
				return errors.New("lost")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(proxy.Close)
	r.hookURL = proxy.URL + "/hooks/asterisk/pbx"
	return r
}

func (r *practiceRig) play(steps int) {
	for ; steps > 0 && len(r.items) > 0; steps-- {
		r.step(func(now time.Time) {
			r.clock.Set(now)
			must(r.t, os.Chtimes(r.clockFile, now, now))
		})
	}
}

func (r *practiceRig) startRelay() {
	r.relay = exec.CommandContext(r.t.Context(), os.Args[0], asRelay, r.hookURL, r.pbx.Address, r.dataDir, r.logDir, r.clockFile)
	r.relay.Env, r.relay.Stderr = append(os.Environ(), "TZ="+asterisktest.Zone), r.t.Output()
	must(r.t, r.relay.Start())
	started := r.relay
	r.t.Cleanup(func() { _ = started.Wait() })
}

func (r *practiceRig) killRelay() {
	must(r.t, r.relay.Process.Kill())
	_ = r.relay.Wait()
}

func (r *practiceRig) blamesRelay() bool {
	reasons := r.app.Load().Trust.Check(r.t.Context()).Banner(practice.Scope{Sites: []int32{r.siteID}})
	return slices.ContainsFunc(reasons, func(reason trust.Reason) bool { return reason.Code == trust.Relay })
}

// awaitSaved returns once the relay's checkpoint has every channel that is now listed.
func (r *practiceRig) awaitSaved() {
	apptest.Eventually(r.t, "the relay to save what it heard", func() bool {
		saved, _ := os.ReadFile(filepath.Join(r.dataDir, "relay", "checkpoint.json"))
		return !slices.ContainsFunc(r.lists["CoreShowChannels"], func(m ami.Message) bool {
			return m["Uniqueid"] != "" && !strings.Contains(string(saved), `"`+m["Uniqueid"]+`"`)
		})
	})
}

// awaitLive waits for the banner to go, and for the board to have just the callers whom Asterisk lists as waiting.
func (r *practiceRig) awaitLive(after string) {
	r.t.Helper()
	a := r.app.Load()
	apptest.Eventually(r.t, "the banner to go after "+after, func() bool {
		beats, err := vault.ReadHeartbeats(r.t.Context(), a.Pool)
		must(r.t, err)
		for _, beat := range beats {
			return beat.At.Equal(r.now) && !a.Trust.Check(r.t.Context()).Stale(r.siteID)
		}
		return false
	})
	var want, got []string
	for _, m := range r.lists["QueueStatus"] {
		if m["Event"] == "QueueEntry" {
			want = append(want, m["Uniqueid"])
		}
	}
	slices.Sort(want)
	defer func() {
		if !slices.Equal(got, want) {
			r.t.Logf("Asterisk has %v waiting, and the board %v", want, got)
		}
	}()
	apptest.Eventually(r.t, "the board to agree with Asterisk after "+after, func() bool {
		got = nil
		for _, c := range a.Calls() {
			if c.State == call.StateWaiting {
				got = append(got, c.ProviderCallID)
			}
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}

func TestKillingAnyPartInMidRushLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	recording := asterisktest.Load(t, "rush")
	r := newPracticeRig(t, recording)
	r.play(1)
	r.startRelay()
	r.awaitLive("the start")
	r.play(1)
	r.awaitLive("the first calls")

	// The relay dies as events pour in, and the logs are rotated while it is dead.
	unheard := practice.Periods{{From: r.now}}
	r.play(1)
	r.killRelay()
	died := r.now
	r.play(1)
	r.rotateLogs()
	if r.play(2); r.now.Sub(died) > 30*time.Second || !r.blamesRelay() {
		t.Errorf("no banner within 30 s of the relay's death, %s on", r.now.Sub(died))
	}
	unheard[0].To = r.now
	r.startRelay()
	r.awaitLive("the relay's return")

	// Callvault goes, and the relay is killed while only its spool has the calls since.
	before := r.app.Load()
	before.Stop()
	r.play(1)
	r.awaitSaved()
	r.killRelay()
	r.startRelay()
	unheard = append(unheard, practice.Period{From: r.now.Add(-time.Second), To: r.now})
	r.app.Store(apptest.Start(t, r.clock.Use, func(c *app.Config) { c.DatabaseURL, c.DataDir = before.Config.DatabaseURL, before.Config.DataDir }))
	r.awaitLive("Callvault's return")

	r.play(1)
	r.awaitLive("more calls")
	r.crash()
	apptest.Eventually(t, "the banner for Asterisk", r.blamesRelay)
	r.pbx.SetDown(false)
	r.awaitLive("Asterisk's return")
	r.play(len(r.items))
	r.awaitLive("the rush")

	a := r.app.Load()
	apptest.Eventually(t, "every call to end", func() bool {
		spooled, err := filepath.Glob(filepath.Join(r.dataDir, "relay", "*.batch"))
		must(t, err)
		return len(spooled) == 0 && a.Backlog().Depth == 0 && !slices.ContainsFunc(a.Calls(), func(c report.Record) bool { return c.State != call.StateEnded })
	})
	var records []call.Call
	for _, c := range a.Calls() {
		records = append(records, c.Call)
	}
	truth := slices.Clone(recording.Calls)
	for i, c := range truth {
		if r.cut[c.ID] {
			truth[i].Broken = "Asterisk was killed"
		}
	}
	asterisktest.CheckAcross(t, truth, records, unheard)
	if len(records) != len(truth) || len(r.cut) == 0 {
		t.Errorf("%d records of %d calls, of which the crash cut %d", len(records), len(truth), len(r.cut))
	}
	entries, _, err := vault.List(t.Context(), a.Pool, vault.Listing{Limit: 10_000})
	must(t, err)
	for _, entry := range entries {
		if e, err := vault.Get(t.Context(), a.Pool, entry.ID); err != nil || vault.ParseHeartbeat(e.Body) != nil {
			t.Fatalf("the vault holds a heartbeat: %v", err)
		}
	}
}
