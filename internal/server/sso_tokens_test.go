package server_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
)

const failedChecks = "did not pass"

func TestSSORefusesBadTokens(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	now, d := o.clock.Now(), o.newDesk()
	for _, bad := range []struct {
		claims idClaims
		words  string
	}{
		{idClaims{"iss": "https://id.example.org"}, failedChecks},
		{idClaims{"aud": "another client"}, failedChecks},
		{idClaims{"aud": []string{idpClient, "another client"}}, failedChecks},
		{idClaims{"azp": "another client"}, failedChecks},
		{idClaims{"exp": now.Add(-time.Second).Unix()}, failedChecks},
		{idClaims{"exp": nil}, failedChecks},
		{idClaims{"nbf": now.Add(time.Hour).Unix()}, failedChecks},
		{idClaims{"nonce": "another sign-in's"}, failedChecks},
		{idClaims{"nonce": nil}, failedChecks},
		{idClaims{"oid": nil}, failedChecks},
		{idClaims{"oid": "oid-it\x00"}, failedChecks},
		{idClaims{"tid": "99999999-2222-4333-8444-555555555555"}, "does not belong to your organisation"},
		{idClaims{"tid": nil}, "does not belong to your organisation"},
		{idClaims{"auth_time": nil}, "add the claim auth_time"},
		{idClaims{"auth_time": now.Add(-time.Minute).Unix()}, "did not ask you to sign in afresh"},
		// It has the admin's address and sub, but is another person.
		{idClaims{"oid": "oid-other"}, "has no access to Callvault"},
	} {
		t.Log(bad.claims)
		d.wantOut(d.signOn("/login/sso", "it", bad.claims), bad.words)
	}
	encode := base64.RawURLEncoding.EncodeToString
	for name, sign := range map[string]func(string) string{
		"another key": func(claims string) string { return oidctest.SignIDToken(newSigningKey(), "key", oidc.ES256, claims) },
		"no signature": func(claims string) string {
			return encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + "."
		},
		"no token": func(string) string { return "" },
	} {
		t.Log(name)
		o.idp.set(func() { o.idp.sign = sign })
		d.wantOut(d.signOn("/login/sso", "it", nil), failedChecks)
	}
	o.idp.set(func() { o.idp.sign = nil })
	o.wantAudited("", "session.sso", "refused", failedChecks)

	// A new address or sub does not make them someone else.
	d.wantIn(d.signOn("/login/sso", "it", idClaims{"email": "renamed@example.org", "sub": "new"}))
	o.wantAudited("it@example.org", "session.sso", "done", "renamed@example.org")
}

func TestSSOTakesAnAnswerOnlyOnceAndOnlyInTheBrowserThatAsked(t *testing.T) {
	t.Parallel()
	const startAgain = "start again"
	o := newSSOOffice(t, sso.Other)
	d, other := o.newDesk(), o.newDesk()
	begun := d.get("/login/sso?next=//elsewhere.example")
	_, query, _ := strings.Cut(d.toProvider(begun), "?")
	asked, _ := url.ParseQuery(query)
	if asked.Get("code_challenge_method") != "S256" || asked.Get("prompt") != "login" || asked.Get("max_age") != "0" {
		t.Errorf("the provider was asked for %v", asked)
	}
	if cookie := begun.header.Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly; SameSite=Lax") {
		t.Errorf("the cookie is %q", cookie)
	}
	back := o.idp.authorize(d.toProvider(begun), "it", nil)
	other.wantOut(other.get(back), startAgain)
	othersBack := o.idp.authorize(other.toProvider(other.get("/login/sso")), "it", nil)
	other.wantOut(other.get(back), startAgain)

	// With its own state, a stolen code still lacks the verifier.
	code := regexp.MustCompile(`code=\w+`)
	stolen := code.FindString(o.idp.authorize(d.toProvider(begun), "it", nil))
	other.wantOut(other.get(code.ReplaceAllString(othersBack, stolen)), "invalid_grant")
	other.wantOut(other.get(o.idp.authorize(other.toProvider(other.get("/login/sso")), "it", nil)+"&iss=https://elsewhere.example"), failedChecks)
	other.wantOut(other.get(o.idp.authorize(other.toProvider(other.get("/login/sso")), "it", nil)+"&error=access_denied"), "or you cancelled")

	got := d.get(back)
	if d.wantIn(got); got.header.Get("Location") != "/" {
		t.Errorf("it led on to %q", got.header.Get("Location"))
	}
	d.post("/logout")
	d.wantOut(d.get(back), startAgain)

	late := d.get("/login/sso")
	o.pass(11 * time.Minute)
	d.wantOut(d.goOn(late, "it", nil), startAgain)
}

func TestSSODetailsAreUsedOnlyAfterAnAdminHasSignedInWithThem(t *testing.T) {
	t.Parallel()
	o := newSSODraft(t, sso.Entra)
	for words, pairs := range map[string][]string{
		"five groups":          {"entra", "organisation", "common"},
		"Workspace domain,":    {"google", "organisation", "gmail.com"},
		"that starts with htt": {"other", "issuer", "http://id.example.org"},
		"use the page for":     {"other", "issuer", idpIssuers[sso.Google]},
		"cannot reach":         {"other", "issuer", "https://id.example.org"},
		"one line":             {"entra", "organisation", "a\x00"},
	} {
		got := o.it.post("/settings/sso/provider/"+pairs[0], append(pairs[1:], "name", "ID", "client_id", idpClient, "client_secret", idpSecret)...)
		if got.status/100 != 4 || !strings.Contains(got.body, words) || strings.Contains(got.body, idpSecret) {
			t.Errorf("%q: status %d, want %q and no secret: %s", pairs, got.status, words, got.body)
		}
	}
	d := o.newDesk()
	d.wantOut(d.get("/login/sso"), "not set up")
	o.it.wantStatus(o.it.post("/settings/sso/require", "required", "true"), http.StatusConflict)

	o.idp.set(func() { o.idp.noRefresh = true })
	if got := o.it.signOn("/settings/sso/try", "it", nil); !strings.Contains(got.body, "no refresh token") || !o.it.isIn() {
		t.Errorf("a provider that cannot tell of leavers: %s", got.body)
	}
	d.wantOut(d.get("/login/sso"), "not set up")
	d.wantIn(d.givePassword("/login", "it"))

	o.idp.set(func() { o.idp.noRefresh = false })
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	d.wantOut(d.givePassword("/login", "it"), "do not match")
	o.require("true")

	// A wrong secret replaces nothing, and a right one keeps the people and the requirement.
	colleague := o.connected("pat", auth.Staff)
	o.enterDetails(o.it, "mistyped")
	if got := o.it.signOn("/settings/sso/try", "it", nil); !strings.Contains(got.body, "client ID and secret") {
		t.Errorf("a wrong secret: %s", got.body)
	}
	d.wantIn(d.signOn("/login/sso", "pat", nil))
	o.enterDetails(o.it, "")
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	if o.pass(sso.CheckEvery); !colleague.isIn() || o.count("sso_providers") != 1 || o.count("sso_providers WHERE required") != 1 {
		t.Error("new details for the same provider changed more than the details")
	}
}

func TestSSOSecretsAreEncryptedAndALostKeyIsNoticed(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Other)
	// Binary columns are dumped in hexadecimal.
	if traces := o.Traces(regexp.MustCompile(idpSecret + "|refresh-|" + hex.EncodeToString([]byte(idpSecret)) + "|" + hex.EncodeToString([]byte("refresh-")))); len(traces) > 0 {
		t.Errorf("stored in the clear: %q", traces)
	}
	keys := o.Sources.Keyring
	if err := keys.Check(t.Context(), o.Pool); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(keys.Path()); err != nil {
		t.Fatal(err)
	}
	if _, err := keys.ForSealing(t.Context(), o.Pool); err == nil || !strings.Contains(err.Error(), "the secret for single sign-on and one person's single sign-on") {
		t.Errorf("without the key: %v", err)
	}
	d := o.newDesk()
	d.wantOut(d.get("/login/sso"), "encryption key")

	if err := keys.ForgetLocked(t.Context(), o.Pool); err != nil {
		t.Fatal(err)
	}
	o.enterDetails(o.it, idpSecret)
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	d.wantIn(d.signOn("/login/sso", "it", nil))
}
