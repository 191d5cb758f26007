package server_test

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/secret"
	"callvault/internal/testkit/apptest"
)

func TestEveryKindOfSecretWaitsForItsKeyUntilThatIsGivenUp(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t, func(c *app.Config) { c.Key = "" })
	ctx, keyring := t.Context(), u.Sources.Keyring
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	erase := func() error {
		caller, err := privacy.Find(ctx, u.Pool, "+13125550142")
		must(err)
		_, err = u.Eraser().Erase(ctx, caller, "a test")
		return err
	}
	heartbeat := url.Values{"channel": {"heartbeat"}, "action": {"save"}, "url": {u.Address + "/healthz"}}
	enrolment := url.Values{"secret": {u.secret}, "current": {apptest.Password}, "code": {u.code()}}
	must(erase())
	wantWords(t, u.it.post("/settings/alerts", heartbeat), http.StatusOK, "Saved")
	must(keyring.Check(ctx, u.Pool))

	const waiting = "the alert settings, one person's two-step sign-in and one erasure"
	for name, lose := range map[string]func() error{
		"missing": func() error { return os.Remove(keyring.Path()) },
		"another": func() error { return os.WriteFile(keyring.Path(), []byte(strings.Repeat("B", 43)+"="), 0o600) },
	} {
		must(lose())
		if locked, ok := errors.AsType[*secret.LockedError](keyring.Check(ctx, u.Pool)); !ok || locked.What() != waiting {
			t.Fatalf("with the key %s: %v", name, locked)
		}
		if err := erase(); !errors.Is(err, privacy.ErrNoKey) {
			t.Errorf("erasing with the key %s: %v", name, err)
		}
		wantWords(t, u.it.post("/settings/alerts", heartbeat), http.StatusBadRequest, "put the key back")
		wantWords(t, u.it.post("/account/totp", enrolment), http.StatusBadRequest, "put the key back")
		wantWords(t, u.it.get("/settings/sources"), http.StatusOK, "which locks the alert settings")
		if _, err := keyring.Key(); name == "missing" && err == nil {
			t.Error("a new key was made")
		}
	}

	giveUp := url.Values{"confirm": {"yes"}}
	must(os.WriteFile(keyring.Path(), []byte("half a key"), 0o600))
	wantWords(t, u.it.post("/settings/key-lost", giveUp), http.StatusBadRequest, "Nothing was forgotten")
	must(os.Remove(keyring.Path()))
	wantStatus(t, "giving the key up", u.it.post("/settings/key-lost", giveUp), http.StatusSeeOther)
	wantWords(t, u.it.post("/settings/alerts", heartbeat), http.StatusOK, "Saved")
	must(erase())
	must(keyring.Check(ctx, u.Pool))

	halfway := u.nobody.signedInAs(deskEmail)
	wantWords(t, halfway.giveCode(u.nextCode()), http.StatusConflict, "lost its encryption key")
	wantStatus(t, "a recovery code", halfway.giveCode(u.recoveryCodes[0]), http.StatusSeeOther)
	wantWords(t, u.it.get("/settings/people"), http.StatusOK, "key lost")
}

func TestAKeyFileThatCannotBeUsedIsNamedOnTheFormThatFirstNeedsIt(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t, func(c *app.Config) { c.Key = "" })
	if err := os.WriteFile(a.Sources.Keyring.Path(), []byte("half a key"), 0o600); err != nil {
		t.Fatal(err)
	}
	admin := stranger(t, a).bearing(a.AddToken("it", auth.Admin))
	heartbeat := url.Values{"channel": {"heartbeat"}, "action": {"save"}, "url": {a.Address + "/healthz"}}
	wantWords(t, admin.post("/settings/alerts", heartbeat), http.StatusBadRequest, a.Sources.Keyring.Path())
}
