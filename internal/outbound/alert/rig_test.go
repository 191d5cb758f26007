package alert_test

import (
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// rig is notifiers on one database, with a verdict and a clock that the test sets. Its webhook takes JSON.
type rig struct {
	*alert.Notifier // the first

	t         *testing.T
	pool      *pgxpool.Pool
	now       time.Time
	verdict   trust.Verdict
	directory *practice.Directory
	instances []*alert.Notifier
	hook      *alerttest.Receiver
	microsoft mail.MicrosoftURLs
	read      int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, pool: pgtest.Pool(t), now: time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC), directory: &practice.Directory{}, hook: alerttest.NewReceiver(t)}
	r.Notifier = r.start(t.TempDir())
	r.useFormat(alert.JSON)
	return r
}

func (r *rig) start(dataDir string) *alert.Notifier {
	key := base64.StdEncoding.EncodeToString(make([]byte, 32))
	n := alert.New(alert.Deps{
		DB: r.pool, Pool: r.pool, Sources: source.Registry{Keyring: secret.Keyring{Given: key, DataDir: dataDir}},
		Verdict: func() trust.Verdict { return r.verdict }, Directory: func() *practice.Directory { return r.directory },
		Attempted: func(alert.Channel, bool) {}, PublicURL: "https://calls.clinic.example", Now: func() time.Time { return r.now },
		Log: slog.New(slog.DiscardHandler), Mail: &mail.Sender{PublicURL: "https://calls.clinic.example", Microsoft: r.microsoft, Now: func() time.Time { return r.now }},
	})
	r.instances = append(r.instances, n)
	return n
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) change(edit func(*alert.Settings) error) {
	r.t.Helper()
	r.must(r.Change(r.t.Context(), edit))
}

func (r *rig) useFormat(format alert.Format) {
	r.change(func(s *alert.Settings) error { return s.SetWebhook(alert.Webhook{URL: r.hook.URL, Format: format}) })
}

func (r *rig) useMail(m alert.Mail) { r.change(func(s *alert.Settings) error { return s.SetMail(m) }) }

// silenceAt adds a site, and returns the reason that it is silent.
func (r *rig) silenceAt(slug, name, hours string) trust.Reason {
	r.t.Helper()
	week, err := practice.ParseHours(hours)
	r.must(err)
	site := practice.Site{Slug: slug, Name: name, Zone: time.UTC, Hours: week, TargetS: practice.TargetDefault, CreatedAt: r.now}
	r.must(practice.Edit(r.t.Context(), r.pool, func(e *practice.Editor) error {
		site.ID, err = e.AddSite(r.t.Context(), site)
		return err
	}))
	r.directory, err = practice.Load(r.t.Context(), r.DB)
	r.must(err)
	return trust.Reason{Code: trust.Silence, SiteID: site.ID, Since: r.now, Message: "No call data for " + name + ".", Remedy: "Ring the site."}
}

var (
	held   = trust.Reason{Code: trust.BacklogAge, Message: "Updates are held up."}
	outage = trust.Reason{Code: trust.Database, Message: "The database is away."}
)

// pass lets time go by with just these reasons, in steps that keep a lease alive.
func (r *rig) pass(d time.Duration, reasons ...trust.Reason) {
	r.t.Helper()
	r.verdict.Reasons = reasons
	for end := r.now.Add(d); ; r.now = r.now.Add(min(20*time.Second, end.Sub(r.now))) {
		for _, n := range r.instances {
			r.must(n.Tick(r.t.Context()))
			r.must(n.Heartbeat(r.t.Context()))
		}
		if r.now.Equal(end) {
			return
		}
	}
}

// want checks the titles that have arrived since it was last called, and returns the last message.
func (r *rig) want(titles ...string) string {
	r.t.Helper()
	var got []string
	var notice struct{ Title, Message string }
	bodies := r.hook.Bodies()
	for _, body := range bodies[r.read:] {
		r.must(json.Unmarshal([]byte(body), &notice))
		got = append(got, strings.TrimPrefix(notice.Title, "Callvault "))
	}
	r.read = len(bodies)
	if diff := cmp.Diff(titles, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Fatalf("notices by %s (-want +got):\n%s", r.now.Format(time.TimeOnly), diff)
	}
	return notice.Message
}

func (r *rig) overview() alert.Overview {
	r.t.Helper()
	o, err := r.Overview(r.t.Context())
	r.must(err)
	return o
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

const (
	heldOpened   = "alert: Call updates are held up"
	heldEnded    = "alert ended: Call updates are held up"
	outageOpened = "alert: Database trouble"
	outageEnded  = "alert ended: Database trouble"
)
