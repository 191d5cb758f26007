package app_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

// reason waits for a code to be raised, and checks its words.
func (c *clinic) reason(code trust.Code, words string) {
	c.t.Helper()
	var found trust.Reason
	apptest.Eventually(c.t, string(code), func() bool {
		reasons := c.Trust.Check(c.t.Context()).Reasons
		i := slices.IndexFunc(reasons, func(r trust.Reason) bool { return r.Code == code })
		if i >= 0 {
			found = reasons[i]
		}
		return i >= 0
	})
	if found.Remedy == "" || !strings.Contains(found.Message+" "+found.Remedy, words) {
		c.t.Errorf("want a remedy and the words %q: %+v", words, found)
	}
}

func TestBacklogReasonsClearWhenWorkersCome(t *testing.T) {
	c := newClinic(t, func(c *app.Config) { c.Workers, c.Limits.BacklogDepth = 0, 2 })
	for n := range 3 {
		c.post(finished(n))
	}
	c.reason(trust.BacklogDepth, "More than 2 events")
	c.clock.Advance(time.Minute)
	c.reason(trust.BacklogAge, "CALLVAULT_WORKERS")
	apptest.Start(t, c.Beside)
	c.await(trust.BacklogAge, false)
	c.await(trust.BacklogDepth, false)
}

// impatient is Twilio with a limit that no reply can keep within.
type impatient struct{ twilio.Provider }

func (p impatient) Info() provider.Info {
	info := p.Provider.Info()
	info.ReplyLimit = time.Microsecond
	return info
}

func TestWhatWasSeenAtTheEndpointClearsWithTime(t *testing.T) {
	c := newClinic(t, func(c *app.Config) { c.Providers = provider.NewSet(impatient{}) })
	c.post("CallSid=CA1&CallStatus=ringing&Direction=inbound&To=%2B12025550100")
	c.post(finished(2))
	status(t, http.MethodPost, c.twilio.URL, nil)
	c.reason(trust.Steering, "hangs up")
	c.reason(trust.Rejected, "X-Twilio-Signature header is missing")
	c.post(finished(3))
	c.reason(trust.SlowReplies, "source main")

	c.clock.Advance(15 * time.Minute)
	if !c.raised(trust.SlowReplies) || !c.raised(trust.Rejected) {
		t.Error("a reason cleared early")
	}
	c.clock.Advance(time.Minute)
	c.await(trust.SlowReplies, false)
	c.await(trust.Rejected, false)
	c.clock.Advance(24 * time.Hour)
	c.await(trust.Steering, false)
}

func TestDiskIsRaisedForSpaceAndForDamage(t *testing.T) {
	c := newClinic(t, func(c *app.Config) { c.SpoolLimit = 1 << 60 })
	c.reason(trust.Disk, "low on space")
	c.Stop()

	damaged := filepath.Join(c.Config.DataDir, "spool", "1.spool.damaged")
	c.must(os.MkdirAll(filepath.Dir(damaged), 0o700))
	c.must(os.WriteFile(damaged, nil, 0o600))
	c.App = apptest.Start(t, c.Beside, func(again *app.Config) { again.DataDir, again.SpoolLimit = c.Config.DataDir, 1<<20 })
	c.reason(trust.Disk, "damaged")
	c.must(os.Remove(damaged))
	c.await(trust.Disk, false)
}

func TestClockIsComparedWithTheDatabase(t *testing.T) {
	// A function earlier in the search path stands in for a database whose clock is wrong.
	address := pgtest.URL(t)
	pool := pgtest.PoolOn(t, address)
	setAhead := func(by string) {
		t.Helper()
		_, err := pool.Exec(t.Context(), `CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz
			LANGUAGE sql AS $$ SELECT pg_catalog.clock_timestamp() + interval '`+by+`' $$`)
		if err != nil {
			t.Fatal(err)
		}
	}
	setAhead("4 minutes")
	c := newClinic(t, func(c *app.Config) { c.DatabaseURL = address + "&search_path=public,pg_catalog" })
	c.reason(trust.Clock, "4 min behind the database's")
	setAhead("5 seconds")
	c.await(trust.Clock, false)
}

// serveCertificate serves a new self-signed certificate for an address on loopback, and returns it as a root.
func serveCertificate(t *testing.T, ip string, expires time.Time) (*url.URL, *x509.CertPool) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotBefore: morning.AddDate(-1, 0, 0), NotAfter: expires, IPAddresses: []net.IP{net.ParseIP(ip)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(parsed)
	return &url.URL{Scheme: "https", Host: server.Listener.Addr().String()}, roots
}

func TestCertificateIsJudgedAsAProviderWould(t *testing.T) {
	c := newClinic(t)
	look := func(ip string, expires time.Time, trusted bool) {
		t.Helper()
		address, roots := serveCertificate(t, ip, expires)
		if !trusted {
			roots = x509.NewCertPool()
		}
		c.must(c.Trust.LookAtCertificate(t.Context(), address, roots))
	}
	nextYear := morning.AddDate(1, 0, 0)
	look("127.0.0.1", morning.AddDate(0, 0, 13), true)
	c.reason(trust.Certificate, "expires on 16 March 2026")
	look("127.0.0.1", morning.AddDate(0, 0, -1), true)
	c.reason(trust.Certificate, "expired on 2 March 2026")
	look("127.0.0.2", nextYear, true)
	c.reason(trust.Certificate, "another name")
	look("127.0.0.1", nextYear, false)
	c.reason(trust.Certificate, "not signed by an authority")

	if c.Trust.LookAtCertificate(t.Context(), c.Public, nil) == nil || !c.raised(trust.Certificate) {
		t.Error("an address that speaks no TLS passed for a renewal")
	}
	look("127.0.0.1", morning.AddDate(0, 0, 15), true)
	if c.raised(trust.Certificate) {
		t.Errorf("15 days are enough: %+v", c.Trust.Current().Reasons)
	}
}

func TestAServerWatchesItsCertificateAndARestartKeepsTheIncident(t *testing.T) {
	address, _ := serveCertificate(t, "127.0.0.1", morning.AddDate(0, 0, 3))
	database, began := pgtest.URL(t), morning.Add(-time.Hour)
	err := insightdb.New(pgtest.PoolOn(t, database)).IncidentAdd(t.Context(), insightdb.IncidentAddParams{Code: "certificate", StartedAt: began, Message: "From before."})
	if err != nil {
		t.Fatal(err)
	}
	c := newClinic(t, func(c *app.Config) { c.DatabaseURL, c.PublicURL, c.WatchCertificate = database, address.String(), true })
	apptest.Eventually(t, "the first look", func() bool {
		v := c.Trust.Check(t.Context())
		if !slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.Certificate && r.Since.Equal(began) }) {
			t.Fatalf("the incident was dropped: %+v", v.Reasons)
		}
		return v.Machine.Certificate != nil
	})
	c.reason(trust.Certificate, "expires on 6 March 2026")
}
