// Package doctor examines an installation from outside its server, which need not be running.
package doctor

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// Result is how a check came out.
type Result string

// The results, as they are printed.
const (
	OK      Result = "ok"
	Failed  Result = "FAIL"
	Skipped Result = "skip" // it could not be made, or does not apply
)

// Finding is one line of the report.
type Finding struct {
	Check  string
	Result Result
	Text   string // with the cure, if it failed
}

func found(check string, result Result, sentences ...string) Finding {
	return Finding{check, result, strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")}
}

// Examine makes every check. It creates no folder, key or database.
func Examine(ctx context.Context, c app.Config) ([]Finding, error) {
	public, err := c.Public()
	if err != nil {
		return nil, err
	}
	db := openDatabase(ctx, c)
	spool := vault.NewSpool(filepath.Join(c.DataDir, "spool"), c.SpoolLimit).State()
	keyring := secret.Keyring{Given: c.Key, DataDir: c.DataDir}
	monitor := &trust.Monitor{
		DB: db.migrated, Practice: &practice.Cache{}, Limits: c.Limits, DataDir: c.DataDir,
		Sources:      &source.Cache{Registry: source.Registry{Providers: c.Providers, Keyring: keyring}},
		Custody:      func() vault.Custody { return vault.Custody{Spool: spool} },
		DatabaseLost: db.lost, Changed: func() {}, Now: c.Now, Log: slog.New(slog.DiscardHandler),
	}
	monitor.Mail = alert.New(alert.Deps{DB: db.migrated, Sources: monitor.Sources.Registry}).MailReasons
	var certificateErr error
	if public.Scheme == "https" {
		certificateErr = monitor.LookAtCertificate(ctx, public, nil)
	}
	var verdict trust.Verdict
	if db.migrated == nil {
		monitor.Sources.LoadCopy()
		verdict = monitor.CheckMachine()
	} else if verdict = monitor.Check(ctx); !verdict.CannotRead {
		// Silence is judged by the usual week, which is learnt for the sites that the first check read.
		if err := monitor.Learn(ctx, db.migrated); err != nil {
			db.lost(err)
		}
		verdict = monitor.Check(ctx)
	}

	var directory *practice.Directory
	if db.migrated != nil && !verdict.CannotRead {
		directory = monitor.Practice.Current()
	}
	return slices.Concat([]Finding{
		checkFolder(c), db.reached, db.schema, checkKey(ctx, keyring, db.migrated, monitor.Sources.Current()), checkSpool(c.DataDir, spool),
		checkLoopback(ctx, checkAddress(ctx, public, verdict.Installation, db), public, db.migrated, monitor.Sources.Current()),
	}, checkStorage(ctx, c, db), checkBackups(ctx, db.migrated, keyring, directory, c.Now()),
		checkZones(directory), checkMachine(verdict, certificateErr), checkInstances(verdict.WithoutProvisional()), checkReasons(verdict)), db.close()
}
