package https_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/platform/https"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const name = "calls.test"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// journal is a log that a test can read while it is being written.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) has(words string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Contains(j.text.String(), words)
}

func (j *journal) logger() *slog.Logger { return slog.New(slog.NewTextHandler(j, nil)) }

// selfSign writes a new certificate and key, and returns roots that trust only it.
func selfSign(t *testing.T, certFile, keyFile string) *x509.CertPool {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().AddDate(1, 0, 0)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	must(t, os.WriteFile(certFile, certPEM, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return roots
}

func dial(t *testing.T, address string, roots *x509.CertPool) (net.Conn, error) {
	dialer := tls.Dialer{Config: &tls.Config{ServerName: name, RootCAs: roots, NextProtos: []string{"h2", "http/1.1"}}}
	conn, err := dialer.DialContext(t.Context(), "tcp", address)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close() })
	}
	return conn, err
}

func TestOwnCertificateIsServedAndItsRenewalPickedUp(t *testing.T) {
	dir := t.TempDir()
	files := https.Config{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	roots := selfSign(t, files.CertFile, files.KeyFile)
	clock := apptest.NewClock(time.Now())
	var logged journal
	a := apptest.Start(t, clock.Use, func(c *app.Config) { c.HTTPS, c.PublicURL, c.Log = files, "https://"+name, logged.logger() })
	a.AddSite("north", "Northside")
	address := strings.TrimPrefix(a.Address, "https://")

	dialer := websocket.Dialer{TLSClientConfig: &tls.Config{ServerName: name, RootCAs: roots}}
	socket, resp, err := dialer.DialContext(t.Context(), "wss://"+address+"/ws",
		http.Header{"Authorization": {"Bearer " + a.AddToken("wall", auth.Display)}, "Origin": {"https://" + name}})
	must(t, err)
	defer func() { _, _ = resp.Body.Close(), socket.Close() }()

	// Halfway through a renewal, the certificate and the key do not match.
	selfSign(t, files.CertFile, filepath.Join(dir, "not yet in place"))
	apptest.Eventually(t, "the keeper to notice", func() bool {
		clock.Advance(10 * time.Second)
		return logged.has("the last good certificate stays")
	})
	if _, err := dial(t, address, roots); err != nil {
		t.Errorf("halfway through a renewal: %v", err)
	}
	renewed := selfSign(t, files.CertFile, files.KeyFile)
	var conn net.Conn
	apptest.Eventually(t, "the renewed certificate", func() bool {
		clock.Advance(10 * time.Second)
		conn, err = dial(t, address, renewed)
		return err == nil
	})
	if got := conn.(*tls.Conn).ConnectionState().NegotiatedProtocol; got != "http/1.1" {
		t.Errorf("agreed on %q", got)
	}

	// The socket outlives the renewal.
	a.AddSite("south", "Southgate")
	must(t, socket.SetReadDeadline(time.Now().Add(time.Minute)))
	for message := []byte{}; !strings.Contains(string(message), "Southgate"); {
		clock.Advance(time.Second)
		_, message, err = socket.ReadMessage()
		must(t, err)
	}
}

func TestSettingsThatCouldNotWork(t *testing.T) {
	for _, c := range []struct {
		config       https.Config
		public, want string
	}{
		{https.Config{}, "https://" + name, "<nil>"},
		{https.Config{Automatic: true}, "https://" + name, "<nil>"},
		{https.Config{Automatic: true}, "http://" + name, "an https address"},
		{https.Config{Automatic: true}, "https://127.0.0.1", "a public name"},
		{https.Config{Automatic: true}, "https://localhost", "a public name"},
		{https.Config{Automatic: true, CertFile: "c", KeyFile: "k"}, "https://" + name, "not both"},
		{https.Config{Automatic: true, Authority: "ca.test/directory"}, "https://" + name, "ACME directory"},
		{https.Config{CertFile: "c"}, "https://" + name, "set both"},
	} {
		public, err := url.Parse(c.public)
		must(t, err)
		if got := fmt.Sprint(c.config.Check(public)); !strings.Contains(got, c.want) {
			t.Errorf("%+v at %s: got %s, want %s", c.config, c.public, got, c.want)
		}
	}
	missing := filepath.Join(t.TempDir(), "missing")
	if _, err := https.NewCertificates(https.Config{CertFile: missing, KeyFile: missing}, name, "", nil); err == nil {
		t.Error("started without its files")
	}
}
