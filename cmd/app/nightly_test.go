package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/testkit/apptest"
)

// figures is all that the API says of the calls. It leaves out today, which has a gap if a restore was slow.
func (w *watched) figures(token string) (all string) {
	w.t.Helper()
	days := "?to=" + firstReceipt.UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	for _, path := range []string{"report" + days, "calls.csv" + days} {
		req, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.Address+"/api/v1/"+path, nil)
		w.check(err)
		req.Header.Set("Authorization", "Bearer "+token)
		res, err := http.DefaultClient.Do(req)
		w.check(err)
		body, err := io.ReadAll(res.Body)
		w.check(err)
		if w.check(res.Body.Close()); res.StatusCode != http.StatusOK {
			w.t.Fatalf("%s: %d: %s", path, res.StatusCode, body)
		}
		all += string(body)
	}
	return all
}

func (i install) writeFile(name string, content []byte) string {
	i.t.Helper()
	path := filepath.Join(i.t.TempDir(), name)
	i.check(os.WriteFile(path, content, 0o600))
	return path
}

func TestANewMachineIsRestoredFromLastNightsBackupAndTheSheetAlone(t *testing.T) {
	old := withHistory(t)
	w := old.watch(func(c *app.Config) { c.NightlyBackups, c.SpoolLimit = true, 1<<20 })
	token := old.run("token", "add", "figures", "--role", "manager")
	sheetText := old.run("recovery-sheet")
	sheet := old.writeFile("sheet.txt", []byte(sheetText))
	want := w.figures(token)

	w.ahead.Add(int64(24 * time.Hour))
	var status nightly.Status
	apptest.Eventually(t, "the night's backup", func() bool {
		status, _ = nightly.ReadStatus(t.Context(), w.Pool)
		return !status.Good.TakenAt.IsZero()
	})
	old.says(old.doctorOn(trust.Backup), status.Good.Path, "shares a disk with the database")
	content, err := os.ReadFile(status.Good.Path)
	old.check(err)
	file := old.writeFile("copied.zip.age", content)

	fresh := install{t, filepath.Join(t.TempDir(), "data"), "127.0.0.1:0"}
	altered := bytes.Clone(content)
	altered[len(altered)/2] ^= 1
	calls := old.value(allCalls)
	for _, bad := range []string{old.writeFile("cut", content[:len(content)-1]), old.writeFile("altered", altered)} {
		fresh.mustFail("nothing was changed", "restore", bad, "--identity", "@"+sheet)
		old.mustFail("nothing was changed", "restore", "--replace", bad)
	}
	fresh.mustFail("--identity @FILE", "restore", file)
	if _, err := os.Stat(fresh.data); err == nil || old.value(allCalls) != calls {
		t.Fatal("a refused file made a data folder, or changed the calls")
	}

	fresh.open()
	_, key, _ := strings.Cut(sheetText, "CALLVAULT_KEY=")
	mistyped := old.writeFile("typed.txt", []byte(strings.Replace(sheetText, key[:8], "AAAAAAAA", 1)))
	fresh.says(fresh.run("restore", file, "--identity", "@"+mistyped), "Locked until", "letter by letter")
	fresh.says(fresh.run("restore", "--replace", file, "--identity", "@"+sheet), "Put the recovery sheet's key")
	restored := fresh.watch()
	if got := restored.figures(token); got != want || strings.Count(got, "\n") < storedEvents {
		t.Errorf("restored:\n%s\nwant:\n%s", got, want)
	}
	fresh.check(restored.Sources.Keyring.Check(t.Context(), restored.Pool))
	if _, secrets, _ := strings.Cut(fresh.run("recovery-sheet"), "CALLVAULT_KEY="); secrets != key {
		t.Error("the new machine needs another sheet")
	}
	fresh.says(fresh.doctorOn(trust.Backup), "has not taken one yet")
}

func TestABackupIsEncryptedToARecipientAndItsIdentityRestoresIt(t *testing.T) {
	i := newInstall(t)
	i.open()
	i.run("site", "add", "north")
	identity, err := age.GenerateHybridIdentity()
	i.check(err)
	file := filepath.Join(t.TempDir(), "backup.zip.age")
	i.mustFail("begins with age1", "backup", file, "--encrypt-to", "")
	if out, err := i.command("backup", file, "--encrypt-to", identity.String()).CombinedOutput(); err == nil || strings.Contains(string(out), identity.String()) {
		t.Errorf("the secret half as a recipient: %v: %s", err, out)
	}
	i.says(i.run("backup", file, "--encrypt-to", identity.Recipient().String()), "Only that recipient")
	i.mustFail("is encrypted", "restore", "--replace", file)
	i.says(i.run("restore", "--replace", file, "--identity", "@"+i.writeFile("identity", []byte(identity.String()))), "Restored 0 calls")
}

func TestServeTakesNightlyBackupsAndNothingElseDoes(t *testing.T) {
	var cli commands
	if _, err := newParser(&cli).Parse([]string{"serve", "--data", t.TempDir()}); err != nil {
		t.Fatal(err)
	}
	if c, err := cli.Settings.toConfig(); err != nil || !c.NightlyBackups || app.Defaults().NightlyBackups {
		t.Errorf("serve: %v, the demo and tests: %v: %v", c.NightlyBackups, app.Defaults().NightlyBackups, err)
	}
}
