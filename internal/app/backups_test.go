package app_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

const day = 24 * time.Hour

func withBackups(c *app.Config) { c.NightlyBackups, c.SpoolLimit = true, 1<<20 }

// backedUp returns a clinic whose first backup has been taken, and the sheet that opens it.
func backedUp(t *testing.T) (*clinic, backup.Sheet) {
	t.Helper()
	c := newClinic(t, withBackups)
	c.nextBackup(10 * time.Minute)
	sheet, err := c.Backups.Sheet(t.Context())
	c.must(err)
	return c, sheet
}

func (c *clinic) backupStatus() nightly.Status {
	c.t.Helper()
	status, err := nightly.ReadStatus(c.t.Context(), c.Pool)
	c.must(err)
	return status
}

// awaitBackups does the job's work itself, which spares waiting for its timer.
func (c *clinic) awaitBackups(what string, holds func(nightly.Status) bool) nightly.Status {
	c.t.Helper()
	apptest.Eventually(c.t, what, func() bool {
		_ = c.Backups.Tick(c.t.Context()) // The status has the failure.
		return holds(c.backupStatus())
	})
	return c.backupStatus()
}

func (c *clinic) nextBackup(after time.Duration) nightly.Good {
	c.t.Helper()
	c.clock.Advance(after)
	return c.awaitBackups("a backup", func(s nightly.Status) bool { return s.Good.TakenAt.Equal(c.clock.Now()) }).Good
}

func (c *clinic) backupFiles(of *apptest.App) []nightly.File {
	files, _ := of.Backups.Files(c.backupStatus().Settings)
	return files
}

func opens(sheet backup.Sheet, path string) bool {
	secrets, _ := backup.ParseSecrets(sheet.Text("", time.Time{}))
	file, err := backup.Open(path, secrets.Identities...)
	return err == nil && file.Close() == nil
}

func TestNightlyBackupsAreEncryptedAndTheStatedNumberIsKept(t *testing.T) {
	c, sheet := backedUp(t)
	c.must(c.Backups.Change(t.Context(), "", "2"))
	before, last := c.nextBackup(day), c.nextBackup(day)
	files := c.backupFiles(c.App)
	if len(files) != 2 || files[0].Name != filepath.Base(last.Path) || files[1].Name != filepath.Base(before.Path) {
		t.Errorf("kept %v", files)
	}
	info, err := os.Stat(last.Path)
	c.must(err)
	if opens(backup.Sheet{}, last.Path) || !opens(sheet, last.Path) || info.Mode().Perm() != 0o600 {
		t.Errorf("%+v has mode %v, opens without the sheet, or does not with it", last, info.Mode())
	}
}

func TestRestoringAShorterKeepDeletesNoBackup(t *testing.T) {
	c, _ := backedUp(t)
	c.must(c.Backups.Change(t.Context(), "", "1"))
	old := c.nextBackup(day)
	c.must(c.Backups.Change(t.Context(), "", "30"))
	c.nextBackup(day)
	c.nextBackup(day)
	c.Stop()

	own, err := c.Backups.IdentityFile().Identities()
	c.must(err)
	file, err := backup.Open(old.Path, own...)
	c.must(err)
	d, _, err := app.Restore(t.Context(), c.Config, file, app.RestoreOptions{Replace: true})
	c.must(err)
	c.must(errors.Join(d.Close(), file.Close()))
	was := c.Config
	c.App = apptest.Start(t, func(config *app.Config) { *config = was })
	c.nextBackup(day)
	if files, days := c.backupFiles(c.App), c.backupStatus().KeepDays; len(files) != 4 || days != 4 {
		t.Errorf("kept %v, and keeps %d days", files, days)
	}
}

func TestAFailedBackupIsMailedCostsNoOlderOneAndIsTriedAgain(t *testing.T) {
	c, _ := backedUp(t)
	mailbox := alerttest.NewMailbox(t, mail.NoTLS, "")
	c.must(c.Alerts.Change(t.Context(), func(s *alert.Settings) error {
		s.Mail = mailbox.Settings
		return nil
	}))
	share := t.TempDir()
	c.must(c.Backups.Change(t.Context(), share, "1"))
	good := c.awaitBackups("one in the new folder", func(s nightly.Status) bool { return filepath.Dir(s.Good.Path) == share }).Good

	c.must(os.Rename(share, share+".unmounted"))
	c.clock.Advance(day)
	c.awaitBackups("a failure", nightly.Status.Failing)
	c.await(trust.Backup, true)
	apptest.Eventually(t, "the alert", func() bool {
		c.clock.Advance(time.Second)
		return slices.ContainsFunc(mailbox.Letters(), func(l alerttest.Letter) bool { return strings.Contains(l.Body, "The last backup failed") })
	})
	if _, err := os.Stat(filepath.Join(share+".unmounted", filepath.Base(good.Path))); err != nil {
		t.Error(err)
	}
	c.must(os.Rename(share+".unmounted", share)) // which fails if a folder was made in its place
	c.awaitBackups("another try", func(s nightly.Status) bool {
		c.clock.Advance(10 * time.Minute)
		return s.Good.TakenAt.After(good.TakenAt)
	})
	c.await(trust.Backup, false)
}

func TestABackupLeavesTheSpaceThatCustodyNeeds(t *testing.T) {
	c := newClinic(t, withBackups, func(config *app.Config) { config.SpoolLimit = 1 << 60 })
	c.must(c.Backups.Ask(t.Context()))
	status := c.awaitBackups("a failure", nightly.Status.Failing)
	if left, _ := os.ReadDir(c.Backups.DefaultFolder()); len(left) > 0 || !strings.Contains(status.Failure, "must stay free for calls") {
		t.Errorf("left %v, and said %q", left, status.Failure)
	}
}

func TestANightMissedInDowntimeIsRaisedAndMadeUp(t *testing.T) {
	c, _ := backedUp(t)
	c.Stop()
	c.clock.Advance(3 * day)
	was := c.Config
	c.App = apptest.Start(t, func(config *app.Config) { *config = was })
	c.await(trust.Backup, true)
	c.nextBackup(5 * time.Minute)
	c.await(trust.Backup, false)
}

func TestInstancesTakeOneBackupANightThatOneSheetOpens(t *testing.T) {
	c, sheet := backedUp(t)
	first, second := c.App, apptest.Start(t, c.Beside, withBackups)
	c.clock.Advance(day)
	var ticks sync.WaitGroup
	for _, each := range []*apptest.App{first, second, first, second} {
		ticks.Go(func() { _ = each.Backups.Tick(t.Context()) })
	}
	ticks.Wait()
	c.nextBackup(0)
	if taken := len(c.backupFiles(first)) + len(c.backupFiles(second)); taken != 2 {
		t.Errorf("%d backups in two nights", taken)
	}

	first.Stop()
	c.App = second
	good := c.nextBackup(day)
	same, err := second.Backups.Sheet(t.Context())
	if !strings.HasPrefix(good.Path, second.Config.DataDir) || !opens(sheet, good.Path) || same != sheet {
		t.Errorf("the other instance's backup %s, or its sheet, is not the first's: %v", good.Path, err)
	}
}

func TestTheSheetStillOpensBackupsAfterTheIdentityOrTheKeyIsLost(t *testing.T) {
	c, sheet := backedUp(t)
	file := string(c.Backups.IdentityFile())
	confirmed := func() bool {
		got, err := nightly.ReadConfirmation(t.Context(), c.Pool, c.Sources.Keyring)
		c.must(err)
		return got.Current
	}
	c.must(c.Backups.Confirm(t.Context(), sheet.Identity[len(sheet.Identity)-nightly.ProofLength:], "it@example.org"))

	c.must(os.WriteFile(file, []byte("AGE-SECRET-KEY-1DAMAGED"), 0o600))
	good := c.nextBackup(day)
	if mended, _ := os.ReadFile(file); !opens(sheet, good.Path) || !strings.Contains(string(mended), sheet.Identity) || !confirmed() {
		t.Error("the identity did not come back from its sealed copy")
	}

	c.must(os.Rename(c.Sources.Keyring.Path(), c.Sources.Keyring.Path()+".away"))
	c.must(os.Remove(file))
	if !opens(sheet, c.nextBackup(day).Path) {
		t.Error("with both lost, the sheet does not open the backup")
	}
	if _, err := c.Backups.Sheet(t.Context()); err == nil {
		t.Error("a sheet was made without the key")
	}
	c.must(os.Rename(c.Sources.Keyring.Path()+".away", c.Sources.Keyring.Path()))

	c.must(c.Backups.CopyIdentity(t.Context()))
	c.clock.Advance(time.Minute)
	c.must(c.Backups.Renew(t.Context()))
	renewed, err := c.Backups.Sheet(t.Context())
	c.must(err)
	c.awaitBackups("a backup for the new sheet, before the night", func(s nightly.Status) bool { return opens(renewed, s.Good.Path) })
	if path := c.nextBackup(day).Path; opens(sheet, path) || !opens(renewed, path) || confirmed() {
		t.Error("the sheet that was given up still counts")
	}
	own, err := c.Backups.IdentityFile().Identities()
	c.must(err)
	older, err := backup.Open(good.Path, own...)
	c.must(err)
	d, _, err := app.Restore(t.Context(), c.Config, older, app.RestoreOptions{Replace: true})
	c.must(err)
	_, err = d.KeepSecrets(t.Context(), backup.Secrets{})
	c.must(err)
	if after, err := d.BackupStore().Sheet(t.Context()); after != renewed {
		t.Errorf("a restore brought back the sheet that was given up: %v", err)
	}
	c.must(older.Close())
	c.must(d.Close())
}

func TestANewInstallationMakesNoKeyIdentityOrBackupBeforeItsRestore(t *testing.T) {
	t.Parallel()
	clock := apptest.NewClock(morning)
	a := apptest.Start(t, clock.Use, withBackups)
	for range 3 {
		clock.Advance(day)
		if err := a.Backups.Tick(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{a.Sources.Keyring.Path(), string(a.Backups.IdentityFile()), a.Backups.DefaultFolder()} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s was made", path)
		}
	}
	if reasons := a.Trust.Check(t.Context()).Reasons; slices.ContainsFunc(reasons, func(r trust.Reason) bool { return r.Code == trust.Backup }) {
		t.Errorf("reasons: %v", reasons)
	}
}
