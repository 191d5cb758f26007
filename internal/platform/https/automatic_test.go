package https_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"callvault/internal/platform/https"
	"callvault/internal/platform/wake"
	"callvault/internal/testkit/apptest"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// startAuthority runs Pebble, which finds every name on loopback and validates it at l's port.
func startAuthority(t *testing.T, l net.Listener, lifetimeS uint64) (*httptest.Server, *x509.CertPool) {
	t.Helper()
	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	resolver := &dns.Server{Listener: listen(t), Handler: dns.HandlerFunc(func(w dns.ResponseWriter, q *dns.Msg) {
		reply := new(dns.Msg).SetReply(q)
		if q.Question[0].Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Question[0].Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = resolver.ActivateAndServe() }()

	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: lifetimeS}})
	validator := va.New(quiet, 0, l.Addr().(*net.TCPAddr).Port, false, resolver.Listener.Addr().String(), store)
	front := wfe.New(quiet, store, validator, issuer, []string{"pebble.test"}, false, false, 0, 0)
	authority := httptest.NewTLSServer(front.Handler())
	t.Cleanup(authority.Close)

	roots := x509.NewCertPool()
	roots.AddCert(issuer.GetRootCert(0).Cert)
	return authority, roots
}

// serveAutomatic returns a function that stops it.
func serveAutomatic(t *testing.T, l net.Listener, authority *httptest.Server, dataDir string, logged *journal) func() {
	t.Helper()
	c := https.Config{Automatic: true, Authority: authority.URL + wfe.DirectoryPath, AuthorityRoots: x509.NewCertPool(), RenewCheck: 50 * time.Millisecond}
	c.AuthorityRoots.AddCert(authority.Certificate())
	keeper, err := https.NewCertificates(c, name, dataDir, logged.logger())
	must(t, err)
	server, secured := &http.Server{ErrorLog: log.New(io.Discard, "", 0)}, keeper.Listen(l)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(secured) })
	running.Go(func() { keeper.Run(ctx, wake.Pause) })
	stop := func() {
		cancel()
		_ = server.Close()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// served waits for a certificate from the authority, other than the one given.
func served(t *testing.T, l net.Listener, roots *x509.CertPool, other *x509.Certificate) (leaf *x509.Certificate) {
	t.Helper()
	apptest.Eventually(t, "a certificate", func() bool {
		conn, err := dial(t, l.Addr().String(), roots)
		if err == nil {
			leaf = conn.(*tls.Conn).ConnectionState().PeerCertificates[0]
			_ = conn.Close()
		}
		return err == nil && !leaf.Equal(other)
	})
	return leaf
}

func TestACertificateIsOrderedAndKeptForTheNextStart(t *testing.T) {
	first, second, dataDir := listen(t), listen(t), t.TempDir()
	authority, roots := startAuthority(t, first, 90*24*3600)
	stop := serveAutomatic(t, first, authority, dataDir, new(journal))
	ordered := served(t, first, roots, nil)
	stop()

	authority.Close()
	serveAutomatic(t, second, authority, dataDir, new(journal))
	conn, err := dial(t, second.Addr().String(), roots)
	must(t, err)
	if !conn.(*tls.Conn).ConnectionState().PeerCertificates[0].Equal(ordered) {
		t.Error("the next start serves another certificate")
	}
}

func TestACertificateNearItsEndIsRenewed(t *testing.T) {
	l := listen(t)
	authority, roots := startAuthority(t, l, 4)
	var logged journal
	dataDir, err := os.MkdirTemp("", "renewal") //nolint:usetesting // t.TempDir fails the test if a renewal is written during its removal
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dataDir) })
	serveAutomatic(t, l, authority, dataDir, &logged)
	served(t, l, roots, served(t, l, roots, nil))
	apptest.Eventually(t, "the log to say so", func() bool { return logged.has("renewal=true") })
}

func TestANameThatLeadsElsewhereIsExplained(t *testing.T) {
	elsewhere := httptest.NewServer(nil)
	defer elsewhere.Close()
	authority, _ := startAuthority(t, elsewhere.Listener, 3600)
	var logged journal
	serveAutomatic(t, listen(t), authority, t.TempDir(), &logged)
	apptest.Eventually(t, "the explanation", func() bool { return logged.has("check that the name leads to this machine") })
}
