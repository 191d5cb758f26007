// Package app wires Callvault's parts into a running service, and opens the
// database for commands.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/https"
	"callvault/internal/platform/wake"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
	"callvault/internal/server/board"
	"callvault/internal/vault"
)

// Config is everything that an operator, the demo or a test can set.
type Config struct {
	DatabaseURL string // empty for the private PostgreSQL in DataDir
	DirectURL   string // past any pooler, for LISTEN and migrations; empty for DatabaseURL
	DataDir     string
	SpoolLimit  int64  // in bytes
	Key         string // base64; empty for the key in DataDir
	Listen      string
	PublicURL   string // empty for the listen address
	Workers     int
	Limits      trust.Limits
	IdleLock    time.Duration // 0 for never

	HTTPS   https.Config
	Proxies https.Proxies // besides loopback
	// WatchCertificate lets the server connect to its own public URL, to read the certificate there.
	WatchCertificate bool
	// NightlyBackups is set by serve. Left off, as in the demo, a server writes no backup and misses none.
	NightlyBackups bool

	ProbeEvery, ReconcileEvery time.Duration
	// ProbePaceMax is for the demo. See reconcile.Reconciler.
	ProbePaceMax time.Duration
	// ReconcileByHand leaves it to a test to call App.Reconciling.Tick.
	ReconcileByHand bool

	// MicrosoftMail is where mail through Microsoft 365 goes. Only tests change it.
	MicrosoftMail mail.MicrosoftURLs

	// OpenFiles is the limit that connections and boards' sockets share.
	OpenFiles int
	// Clock is the machine's own, which measures how fresh proof is and shows leaps.
	// Moving Now alone says that time has really passed, and makes no proof old.
	Clock clock.Source

	// Grace is added to the few seconds that the database gets before a webhook goes to the spool, a page
	// is refused or the banner is raised. Only tests set it, so that a loaded machine does not pass for an outage.
	Grace time.Duration

	// SSOTransport lets a test stand in for an identity provider. It is nil otherwise.
	SSOTransport http.RoundTripper

	Providers provider.Set
	Now       func() time.Time
	Sleep     func(context.Context, time.Duration) bool // by the same clock
	Log       *slog.Logger
	Demo      board.Demo
}

// Defaults returns the documented defaults, with no data folder.
func Defaults() Config {
	return Config{
		Listen:         "127.0.0.1:8080",
		SpoolLimit:     vault.SpoolLimitDefault,
		Workers:        4,
		IdleLock:       auth.IdleLockDefault,
		Limits:         trust.Limits{SilenceAfter: time.Hour, BacklogAfter: 30 * time.Second, BacklogDepth: 1000},
		Providers:      provider.NewSet(providers.List...),
		ProbeEvery:     30 * time.Second,
		ReconcileEvery: 5 * time.Minute,
		MicrosoftMail:  mail.MicrosoftWorldwide,
		OpenFiles:      https.OpenFiles(),
		Clock:          clock.Machine(),
		Now:            time.Now,
		Sleep:          wake.Pause,
		Log:            slog.Default(),
	}
}

// Check refuses settings that could not work, before anything starts.
func (c Config) Check() error {
	switch {
	case c.Workers < 0 || c.Workers > 64:
		return errors.New("CALLVAULT_WORKERS must be between 0 and 64")
	case c.Limits.SilenceAfter < time.Second:
		return errors.New("CALLVAULT_SILENCE_AFTER must be at least 1s")
	case c.Limits.BacklogAfter < time.Second:
		return errors.New("CALLVAULT_BACKLOG_AFTER must be at least 1s")
	case c.ProbeEvery < time.Second || c.ReconcileEvery < time.Second:
		return errors.New("CALLVAULT_PROBE_EVERY and CALLVAULT_RECONCILE_EVERY must be at least 1s")
	case c.IdleLock != 0 && c.IdleLock < time.Second:
		return errors.New("CALLVAULT_IDLE_LOCK must be at least 1s, or 0 for no lock")
	case c.SpoolLimit < 0:
		return errors.New("CALLVAULT_SPOOL_MIB must be 0 or more")
	case c.Limits.BacklogDepth < 1:
		return errors.New("CALLVAULT_BACKLOG_DEPTH must be at least 1")
	}
	public, err := c.Public()
	if err != nil {
		return err
	}
	if c.HTTPS.Automatic && c.Listen == Defaults().Listen {
		return errors.New("CALLVAULT_AUTO_HTTPS must be reachable from the internet; set CALLVAULT_LISTEN to :443")
	}
	return c.HTTPS.Check(public)
}

// Public returns the address that providers call and sign, without a trailing slash.
func (c Config) Public() (*url.URL, error) {
	text := c.PublicURL
	if text == "" {
		if text = "http://" + c.Listen; strings.HasPrefix(c.Listen, ":") {
			text = "http://localhost" + c.Listen
		}
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("CALLVAULT_PUBLIC_URL, or else CALLVAULT_LISTEN, does not give an address; write them like https://calls.example.org and 127.0.0.1:8080")
	}
	return u, nil
}

// ServiceDataDir is where an installed service keeps its data.
const ServiceDataDir = "/var/lib/callvault"

// DefaultDataDir is the installed service's folder if there is one, and otherwise the user's own.
func DefaultDataDir() (string, error) {
	if _, err := os.Stat(ServiceDataDir); err == nil {
		return ServiceDataDir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "callvault"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot choose a data folder, so set CALLVAULT_DATA: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "callvault"), nil
	}
	return filepath.Join(home, ".local", "share", "callvault"), nil
}
