package e2e

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

// watchedClinic has a database that can be cut, and an admin's token.
type watchedClinic struct {
	*clinic
	database *pgtest.Proxy
	token    string
	mailbox  *alerttest.Mailbox
	chat     *alerttest.Receiver
}

func openWatchedClinic(t *testing.T) *watchedClinic {
	t.Parallel()
	c := &watchedClinic{database: pgtest.NewProxy(t, pgtest.URL(t)), mailbox: alerttest.NewMailbox(t, mail.NoTLS, ""), chat: alerttest.NewReceiver(t)}
	c.clinic = openClinic(t, func(config *app.Config) { config.DatabaseURL = patientURL(c.database) })
	c.token = c.AddToken("it", auth.Admin)
	m := c.mailbox.Settings
	c.ask(http.MethodPost, "/settings/alerts", url.Values{
		"channel": {"mail"}, "action": {"save"}, "host": {m.Host}, "port": {strconv.Itoa(m.Port)}, "security": {"none"}, "from": {m.From}, "to": m.To,
	})
	c.ask(http.MethodPost, "/settings/alerts", url.Values{"channel": {"webhook"}, "action": {"save"}, "format": {"slack"}, "url": {c.chat.URL}})
	return c
}

func (c *watchedClinic) ask(method, path string, form url.Values) string {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.Address+path, strings.NewReader(form.Encode()))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		c.t.Fatalf("%s %s: status %d, %v", method, path, resp.StatusCode, err)
	}
	return string(body)
}

// ownRecord and sharedRecord show when the notifier has seen a change, after which the clock may move.
func (c *watchedClinic) ownRecord() string {
	text, _ := os.ReadFile(filepath.Join(c.Config.DataDir, "alerts.json"))
	return string(text)
}

func (c *watchedClinic) sharedRecord() string {
	row, _ := outbounddb.New(c.Pool).AlertLedgerGet(c.t.Context(), "shared")
	return string(row.Body)
}

func (c *watchedClinic) waitFor(record func() string, text string, times int) {
	c.t.Helper()
	apptest.Eventually(c.t, text, func() bool { return strings.Count(record(), text) >= times })
}

// wantNotices waits for the last of the titles, and checks that both channels got these and no more.
func (c *watchedClinic) wantNotices(titles ...string) {
	c.t.Helper()
	apptest.Eventually(c.t, titles[len(titles)-1], func() bool {
		return len(c.mailbox.Letters()) >= len(titles) && len(c.chat.Bodies()) >= len(titles)
	})
	var mailed, posted []string
	for _, letter := range c.mailbox.Letters() {
		mailed = append(mailed, letter.Subject)
	}
	for _, body := range c.chat.Bodies() {
		title, _, _ := strings.Cut(strings.TrimPrefix(body, `{"text":"`), `\n`)
		posted = append(posted, title)
	}
	if diff := cmp.Diff([][]string{titles, titles}, [][]string{mailed, posted}); diff != "" {
		c.t.Fatalf("notices by mail and webhook (-want +got):\n%s", diff)
	}
}

// leap moves the clock on once the notifiers know that all is well with their own instances.
// Otherwise one slow commit on a busy machine would seem to last, and be told of.
func (c *watchedClinic) leap(d time.Duration, others ...*apptest.App) {
	c.t.Helper()
	c.Settle()
	for _, a := range append(others, c.App) {
		apptest.Eventually(c.t, "the notifier to look", func() bool {
			soundVerdict(c.t, a)
			return a.Alerts.Tick(c.t.Context()) == nil
		})
	}
	c.clock.Advance(d)
}

const alertCaller = "+12025550143"

func TestSilenceReachesITOnceFromTwoInstances(t *testing.T) {
	c := openWatchedClinic(t)
	other := apptest.Start(t, c.Beside)
	// A leap of the clock from the very moment of starting would be recorded as an outage.
	c.clock.Advance(time.Second)
	apptest.Eventually(t, "incidents to be attended to", func() bool {
		return c.Pool.QueryRow(t.Context(), "SELECT FROM duties WHERE name = 'incidents' AND renewed_at = $1", c.clock.Now()).Scan() == nil
	})
	c.leap(30*time.Minute, other)
	c.ring(c.script(clinicSouthLine, alertCaller))()
	c.leap(31*time.Minute, other)
	c.waitFor(c.sharedRecord, `"silence"`, 1)
	c.leap(20*time.Second, other)
	const opened, ended = "Callvault alert: No call data (Northside)", "Callvault alert ended: No call data (Northside)"
	c.wantNotices(opened)
	if body := c.mailbox.Letters()[0].Body; !strings.Contains(body, "No call data for Northside since 09:00") || !strings.Contains(body, "What to do:") {
		t.Errorf("the letter reads:\n%s", body)
	}

	c.ring(c.script(clinicNorthLine, alertCaller))()
	c.waitFor(c.sharedRecord, `"gone_at"`, 1)
	c.waitFor(c.sharedRecord, `"sent"`, 2)
	c.leap(time.Minute, other)
	c.wantNotices(opened, ended)
	c.waitFor(func() string { return c.ask(http.MethodGet, "/settings/alerts", nil) }, ">Sent<", 4)
	other.Stop()
	c.Stop()
	c.wantNotices(opened, ended)
}

func TestAnOutageReachesITThroughRestarts(t *testing.T) {
	c := openWatchedClinic(t)
	restart := func() {
		c.Stop()
		before := c.Config
		c.App = apptest.Start(t, func(config *app.Config) { *config = before })
	}
	const opened, ended = "Callvault alert: Database trouble", "Callvault alert ended: Database trouble"
	c.Stop()
	c.database.Cut()
	restart()
	c.waitFor(c.ownRecord, `"code":"database"`, 1)
	c.clock.Advance(20 * time.Second)
	c.wantNotices(opened)
	c.waitFor(c.ownRecord, `"sent"`, 2) // A notice that a stop cuts off is rightly sent again.

	restart()
	c.clock.Advance(time.Minute)
	c.database.Restore()
	c.waitFor(c.ownRecord, `"gone_at"`, 1)
	c.leap(time.Minute)
	c.wantNotices(opened, ended)
}

func TestMetricsMatchTheRulesAndOutliveTheDatabase(t *testing.T) {
	c := openWatchedClinic(t)
	scrape := func() string { return c.ask(http.MethodGet, "/metrics", nil) }
	wantLines := func(output string, lines ...string) {
		t.Helper()
		for _, line := range lines {
			if !strings.Contains(output, "\n"+line+"\n") {
				t.Errorf("no line %q", line)
			}
		}
	}
	hook := c.twilio.Webhooks(c.script(clinicNorthLine, alertCaller))[0]
	c.send(hook)
	// One that a busy machine sends to the spool is not known for a repeat.
	apptest.Eventually(t, "a repeat to be counted", func() bool {
		c.Settle()
		c.send(hook)
		return regexp.MustCompile(`result="repeated",source="main"} [1-9]`).MatchString(scrape())
	})
	c.ring(c.script(clinicNorthLine, alertCaller))
	c.leap(2 * time.Hour)
	soundVerdict(t, c.App)
	output := scrape()
	wantLines(output, `callvault_deliveries_total{result="repeated",source="main"} 1`, `callvault_reason{code="silence",site="north",source=""} 1`,
		`callvault_site_last_event_age_seconds{site="north"} 7200`, `callvault_backlog_events{lane="live"} 0`, "callvault_database_up 1", "callvault_trusted 0")
	if strings.Contains(output, "2025550143") {
		t.Error("a caller's number is in the metrics")
	}

	rules, err := os.ReadFile("../../../docs/admins/prometheus-rules.yml")
	selectors := regexp.MustCompile(`(callvault_\w+)(?:\{(\w+="\w+")\})?`).FindAllStringSubmatch(string(rules), -1)
	if len(selectors) == 0 {
		t.Fatalf("no metric in the rules: %v", err)
	}
	for _, s := range selectors {
		if !regexp.MustCompile(`(?m)^` + s[1] + `\b.*` + s[2]).MatchString(output) {
			t.Errorf("the rules use %s, which is not in the output", s[0])
		}
	}
	manual, err := os.ReadFile("../../../docs/admins/alerts.md")
	for _, m := range regexp.MustCompile(`# TYPE (callvault_\w+)`).FindAllStringSubmatch(output, -1) {
		if !strings.Contains(string(manual), "`"+m[1]+"`") {
			t.Errorf("the manual does not list %s (%v)", m[1], err)
		}
	}

	c.database.Cut()
	c.send(hook)
	c.waitFor(scrape, "\ncallvault_database_up 0\n", 1)
	output = scrape()
	if wantLines(output, "callvault_spool_events 1", "callvault_custody_up 1"); strings.Contains(output, "callvault_backlog_events") {
		t.Error("a backlog that cannot be known is given")
	}
	c.waitFor(c.ownRecord, `"code":"database"`, 1)
	c.clock.Advance(20 * time.Second)
	c.wantNotices("Callvault alert: Database trouble")
	c.waitFor(scrape, `callvault_alert_attempts_total{channel="mail",result="sent"} 1`, 1)
}
