package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"callvault/internal/access/audit"
	"callvault/internal/app"
	"callvault/internal/ingest/relay"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/https"
	"callvault/internal/practice"
)

// settings are the flags that every command takes. Each is also a variable.
type settings struct {
	config app.Config  // made from the flags, for every command but demo
	line   audit.Entry // the command being run, for the audit log

	DatabaseURL  string        `group:"Settings" env:"DATABASE_URL" placeholder:"URL" help:"PostgreSQL to use. Without it, a private one runs in the data folder."`
	Data         string        `group:"Settings" env:"CALLVAULT_DATA" placeholder:"FOLDER" help:"Folder for the private database, the spool and the key."`
	Key          string        `group:"Settings" env:"CALLVAULT_KEY" placeholder:"BASE64" help:"32 bytes that encrypt providers' secrets, or @FILE. Without it, one is made in the data folder."`
	Listen       string        `group:"Settings" env:"CALLVAULT_LISTEN" default:"${listen}" help:"Address to listen on."`
	PublicURL    string        `group:"Settings" env:"CALLVAULT_PUBLIC_URL" placeholder:"URL" help:"Address that providers call and sign. Default: http:// and the listen address."`
	Workers      int           `group:"Settings" env:"CALLVAULT_WORKERS" default:"${workers}" help:"Workers that turn events into calls. 0 only stores events."`
	SilenceAfter time.Duration `group:"Settings" env:"CALLVAULT_SILENCE_AFTER" default:"${silence_after}" help:"Opening time without a webhook that makes a site stale."`
	BacklogAfter time.Duration `group:"Settings" env:"CALLVAULT_BACKLOG_AFTER" default:"${backlog_after}" help:"Wait for a worker that makes the board stale."`
	BacklogDepth int64         `group:"Settings" env:"CALLVAULT_BACKLOG_DEPTH" default:"${backlog_depth}" help:"Waiting events that admins are told of."`
	IdleLock     time.Duration `group:"Settings" env:"CALLVAULT_IDLE_LOCK" default:"${idle_lock}" help:"Time without a key or the pointer after which a signed-in screen locks. 0 turns the lock off."`

	AutoHTTPS      bool   `name:"auto-https" group:"HTTPS" env:"CALLVAULT_AUTO_HTTPS" help:"Get and renew a certificate for the public URL's name. This accepts the authority's terms."`
	ACMEEmail      string `name:"acme-email" group:"HTTPS" env:"CALLVAULT_ACME_EMAIL" placeholder:"ADDRESS" help:"Contact to give the authority."`
	ACMEURL        string `name:"acme-url" group:"HTTPS" env:"CALLVAULT_ACME_URL" placeholder:"URL" help:"The authority's ACME directory. Default: Let's Encrypt."`
	TLSCert        string `name:"tls-cert" group:"HTTPS" env:"CALLVAULT_TLS_CERT" placeholder:"FILE" help:"Your own certificate and its chain, as PEM. A renewed one is picked up."`
	TLSKey         string `name:"tls-key" group:"HTTPS" env:"CALLVAULT_TLS_KEY" placeholder:"FILE" help:"That certificate's key, as PEM."`
	TrustedProxies string `group:"HTTPS" env:"CALLVAULT_TRUSTED_PROXIES" placeholder:"LIST" help:"Addresses or networks, besides loopback, whose X-Forwarded-For is believed."`

	DirectDatabaseURL string `group:"Settings" env:"CALLVAULT_DIRECT_DATABASE_URL" placeholder:"URL" help:"The same database without a pooler in between, if DATABASE_URL goes through one."`
	SpoolMiB          int32  `name:"spool-mib" group:"Settings" env:"CALLVAULT_SPOOL_MIB" default:"${spool_mib}" help:"Most disk space for webhooks while the database is away."`

	ProbeEvery     time.Duration `group:"Settings" env:"CALLVAULT_PROBE_EVERY" default:"${probe_every}" help:"How often to compare the provider's recent calls with ours, if its rate limit allows."`
	ReconcileEvery time.Duration `group:"Settings" env:"CALLVAULT_RECONCILE_EVERY" default:"${reconcile_every}" help:"How often to sweep the provider's record."`
}

func settingDefaults() kong.Vars {
	d := app.Defaults()
	return kong.Vars{
		"providers":       strings.Join(slices.Sorted(maps.Keys(d.Providers)), ", "),
		"listen":          d.Listen,
		"workers":         strconv.Itoa(d.Workers),
		"silence_after":   d.Limits.SilenceAfter.String(),
		"backlog_after":   d.Limits.BacklogAfter.String(),
		"backlog_depth":   strconv.FormatInt(d.Limits.BacklogDepth, 10),
		"idle_lock":       d.IdleLock.String(),
		"probe_every":     d.ProbeEvery.String(),
		"reconcile_every": d.ReconcileEvery.String(),
		"spool_mib":       strconv.FormatInt(d.SpoolLimit>>20, 10),
		"relay_spool_mib": strconv.Itoa(relay.SpoolMiBDefault),
		"target":          strconv.Itoa(practice.TargetDefault),
		"short":           strconv.Itoa(practice.ShortDefault),
	}
}

func (s *settings) toConfig() (app.Config, error) {
	c := app.Defaults()
	c.DatabaseURL, c.DataDir, c.Listen, c.PublicURL, c.Workers = s.DatabaseURL, s.Data, s.Listen, s.PublicURL, s.Workers
	c.Limits = trust.Limits{SilenceAfter: s.SilenceAfter, BacklogAfter: s.BacklogAfter, BacklogDepth: s.BacklogDepth}
	c.DirectURL, c.SpoolLimit = s.DirectDatabaseURL, int64(s.SpoolMiB)<<20
	c.ProbeEvery, c.ReconcileEvery = s.ProbeEvery, s.ReconcileEvery
	c.IdleLock, c.Grace = s.IdleLock, grace
	c.WatchCertificate, c.NightlyBackups = true, true
	c.HTTPS = https.Config{Automatic: s.AutoHTTPS, Email: s.ACMEEmail, Authority: s.ACMEURL, CertFile: s.TLSCert, KeyFile: s.TLSKey}
	var err error
	if c.Proxies, err = https.ParseProxies(s.TrustedProxies); err != nil {
		return c, err
	}
	if c.Key, err = readSecret(s.Key); err != nil {
		return c, err
	}
	if c.DataDir == "" {
		if c.DataDir, err = app.DefaultDataDir(); err != nil {
			return c, err
		}
	}
	return c, c.Check()
}

// readSecret reads "@FILE", which keeps a secret out of the shell's history and the process list.
func readSecret(text string) (string, error) {
	path, isFile := strings.CutPrefix(text, "@")
	if !isFile {
		return text, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		// The path is left out: it may be a secret that happens to begin with @.
		return "", fmt.Errorf("a secret that begins with @ names a file, and that file cannot be read: %w", errors.Unwrap(err))
	}
	return strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n"), nil
}

// printTable writes aligned columns. The first row is the heading.
func printTable(rows [][]string) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := fmt.Fprintln(w, strings.Join(row, "\t")); err != nil {
			return err
		}
	}
	return w.Flush()
}

// parseSince reads "now", a length of time before now, a date in the given zone, or an exact time.
func parseSince(text string, zone *time.Location, now time.Time) (time.Time, error) {
	if text == "now" {
		return now, nil
	}
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(n)), nil
		}
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return now.Add(-d), nil
	}
	if date, err := practice.ParseDate(text); err == nil {
		return date.Start(zone), nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	return time.Time{}, fmt.Errorf("--since %q is not a time; write it like 24h, 30d, 2026-03-02 or 2026-03-02T09:00:00Z", text)
}
