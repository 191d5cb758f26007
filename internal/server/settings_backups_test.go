package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/testkit/apptest"
)

func TestTheRecoverySheetIsAskedForUntilConfirmedAndTheFolderCanChange(t *testing.T) {
	t.Parallel()
	c := newClinic(t, func(config *app.Config) { config.NightlyBackups, config.SpoolLimit = true, 1<<20 })
	c.AddUser("it@example.org", auth.Admin)
	it := stranger(t, c.App).signedInAs("it@example.org")
	const page, sheet, asking = "/settings/backups", "/settings/backups/sheet", "nobody could open its backups"

	it.wantText("/settings/sites", "4 of 7 done", "Save the recovery sheet")
	it.wantSaved("/settings/checklist/hide", formOf("confirm", "yes"))
	it.wantText("/status", asking, "None yet")
	for _, path := range []string{sheet, sheet + ".txt"} {
		if r := c.admin.get(path); r.status == http.StatusOK || strings.Contains(r.body, "CALLVAULT_KEY") {
			t.Errorf("a token gets %s: %d", path, r.status)
		}
	}
	lines := strings.Fields(it.get(sheet + ".txt").body)
	identity := lines[len(lines)-1]
	key, err := c.Sources.Keyring.Text()
	if err != nil {
		t.Fatal(err)
	}
	it.wantText(sheet, identity, key)
	if seen, _, err := audit.Search(t.Context(), c.Pool, audit.Filter{Action: "backup.sheet"}, 10); err != nil || len(seen) != 4 {
		t.Errorf("the audit log has %d lines for the sheet: %v", len(seen), err)
	}
	it.wantRefusal(sheet, formOf("proof", ""), "not the last 6")
	it.wantRefusal(sheet, formOf("proof", "BBBBBB"), "not the last 6")
	it.wantSaved(sheet, formOf("proof", strings.ToLower(identity[len(identity)-6:])))
	if strings.Contains(it.wantText("/status", "it@example.org, "), asking) {
		t.Error("the status page still asks for the sheet")
	}

	share := t.TempDir()
	for words, folder := range map[string]string{
		"whole path": "backups", "must exist": filepath.Join(share, "unmounted"), "outside Callvault's data folder": filepath.Join(c.Config.DataDir, "spool"),
	} {
		it.wantRefusal(page, formOf("folder", folder, "days", "7"), words, folder)
	}
	if err := os.Chmod(share, 0o700|os.ModeSticky); err != nil {
		t.Fatal(err)
	}
	it.wantRefusal(page, formOf("folder", share, "days", "7"), "temporary folder")
	share = t.TempDir()
	for _, days := range []string{"", "-1", "366", "a week"} {
		it.wantRefusal(page, formOf("folder", share, "days", days), "from 1 to 365")
	}
	it.wantSaved(page, formOf("folder", share+"/", "days", "30"))
	var status nightly.Status
	apptest.Eventually(t, "a backup in the new folder", func() bool {
		status, _ = nightly.ReadStatus(t.Context(), c.Pool)
		return filepath.Dir(status.Good.Path) == share
	})
	it.wantText(page, filepath.Base(status.Good.Path), "Up to date", "Kept for 30 days")
	// The tests' database may be on any disk.
	if _, err := c.Pool.Exec(t.Context(), "UPDATE backup_state SET good_shares_disk = true"); err != nil {
		t.Fatal(err)
	}
	it.wantText("/status", status.Good.Path, "encrypted and read back", "same disk as the database")

	it.wantSaved(page+"/identity", formOf("confirm", "yes"))
	it.wantText("/status", asking, "Out of date")
	it.wantSaved(page, formOf("folder", share, "days", "0"))
	it.wantText("/status", "Turned off")
	it.wantRefusal(page+"/now", formOf(), "turned off")
}
