package backup_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"callvault/internal/platform/backup"
	"callvault/internal/testkit/pgtest"
)

const (
	// Made for these tests.
	testIdentity  = "AGE-SECRET-KEY-129XPCSDAKSH73U6YG9QFQGX96KTVD63TGNWSRJPR8FA2DLHP6SVSDZ67A5"
	testRecipient = "age10gkqt7s9anps6lupldzrayvupelwh03uq7yxftt86sjc74f0f9rs5qpq6v"
	testKey       = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
)

func verify(t *testing.T, path string, identities ...age.Identity) error {
	t.Helper()
	file, err := backup.Open(path, identities...)
	if err != nil {
		return err
	}
	return errors.Join(file.Verify(t.Context()), file.Close())
}

func TestEveryCutOrAlterationOfAnEncryptedBackupIsFound(t *testing.T) {
	pool := pgtest.Pool(t)
	// Several of age's chunks, even when packed.
	_, err := pool.Exec(t.Context(), "INSERT INTO duties SELECT md5(n::text), md5((-n)::text), now(), now() FROM generate_series(1, 5000) n")
	must(t, err)
	recipient, err := backup.ParseRecipient(testRecipient)
	must(t, err)
	secrets, err := backup.ParseSecrets(testIdentity)
	must(t, err)
	path := filepath.Join(t.TempDir(), "backup.zip.age")
	_, err = backup.Save(t.Context(), pool, backup.Target{Path: path, EncryptTo: recipient}, time.Now())
	must(t, err)
	must(t, verify(t, path, secrets.Identities...))
	whole, err := os.ReadFile(path)
	must(t, err)
	const chunk = 64<<10 + 16
	if len(whole) < 2*chunk || bytes.Contains(whole, []byte("duties.copy")) {
		t.Fatalf("%d bytes, or a name in the clear", len(whole))
	}

	other, err := age.GenerateHybridIdentity()
	must(t, err)
	if none, wrong := verify(t, path), verify(t, path, other); !errors.Is(none, backup.ErrNoIdentity) || !errors.Is(wrong, backup.ErrWrongIdentity) {
		t.Errorf("with no identity %v, and with another %v", none, wrong)
	}
	wantRefused := func(what string, at int, content []byte) {
		t.Helper()
		must(t, os.WriteFile(path, content, 0o600))
		if verify(t, path, secrets.Identities...) == nil {
			t.Errorf("a file %s at byte %d of %d passed", what, at, len(whole))
		}
	}
	header, err := age.ExtractHeader(bytes.NewReader(whole))
	must(t, err)
	first := len(header) + 16
	places := []int{0, 30, len(header) - 2, len(header), first, first + chunk, first + 2*chunk, len(whole) - 1}
	for at := 100; at < len(whole); at += 20_011 {
		places = append(places, at)
	}
	for _, at := range places {
		wantRefused("cut", at, whole[:at])
		altered := bytes.Clone(whole)
		altered[at] ^= 1
		wantRefused("altered", at, altered)
	}
	wantRefused("added to", len(whole), append(bytes.Clone(whole), 0))
	wantRefused("missing a chunk", first, slices.Concat(whole[:first], whole[first+chunk:]))
}

func TestABackupThatRunsOutOfRoomOrDoesNotReadBackLeavesNoFile(t *testing.T) {
	pool := pgtest.Pool(t)
	recipient, err := backup.ParseRecipient(testRecipient)
	must(t, err)
	other, err := age.GenerateHybridIdentity()
	must(t, err)
	errFull := errors.New("no room")
	for want, target := range map[error]backup.Target{
		errFull:                 {CheckRoom: func(int64) error { return errFull }},
		backup.ErrWrongIdentity: {EncryptTo: recipient, Identity: other},
	} {
		folder := t.TempDir()
		target.Path = filepath.Join(folder, "backup")
		_, err := backup.Save(t.Context(), pool, target, time.Now())
		if left, _ := os.ReadDir(folder); !errors.Is(err, want) || len(left) > 0 {
			t.Errorf("got %v, want %v, and left %v", err, want, left)
		}
	}
}

func TestASheetIsReadHoweverItWasKept(t *testing.T) {
	sheet := backup.Sheet{Identity: testIdentity, Key: testKey}.Text("https://calls.example.org", time.Now())
	for name, text := range map[string]string{
		"as written":       sheet,
		"from Windows":     "\ufeff" + strings.ReplaceAll(sheet, "\n", "\r\n"),
		"on one line":      strings.ReplaceAll(sheet, "\n", " "),
		"typed from paper": "  " + strings.ToLower(testIdentity) + " \nCALLVAULT_KEY = " + testKey,
	} {
		if got, err := backup.ParseSecrets(text); err != nil || len(got.Identities) != 1 || got.Key != testKey {
			t.Errorf("%s: %d identities, key %q, %v", name, len(got.Identities), got.Key, err)
		}
	}
	if identities, err := age.ParseIdentities(strings.NewReader(sheet)); err != nil || len(identities) != 1 {
		t.Errorf("age does not take the sheet for an identity file: %v", err)
	}
	for want, text := range map[string]string{
		"AGE-SECRET-KEY- has a mistake": strings.Replace(sheet, testIdentity, testIdentity[:30]+testIdentity[31:], 1),
		"CALLVAULT_KEY has a mistake":   strings.Replace(sheet, testKey, testKey[1:], 1),
		"no line begins":                testRecipient,
	} {
		if _, err := backup.ParseSecrets(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
