package server_test

import (
	"crypto/rand"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

// startWithAdmin leaves providers alone until a test asks for them.
func startWithAdmin(t *testing.T) (*apptest.App, client) {
	t.Helper()
	a := apptest.Start(t, func(c *app.Config) { c.ReconcileByHand = true })
	return a, stranger(t, a).bearing(a.AddToken("admin", auth.Admin))
}

// shown returns what follows a piece of markup on a page, up to the next quote or tag.
func (c client) shown(path, markup string) string {
	c.t.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(markup) + `([^<"]*)`).FindStringSubmatch(c.get(path).body)
	if match == nil {
		c.t.Fatalf("%s has no %s", path, markup)
	}
	return html.UnescapeString(match[1])
}

// accepts reports whether a new event that the account signs is taken.
func accepts(t *testing.T, from twiliosim.Account) bool {
	body := "CallStatus=completed&CallbackSource=call-progress-events&CallSid=CA" + rand.Text()
	return sim.Send(t.Context(), from, sim.Webhook{Body: func() []byte { return []byte(body) }}) == nil
}

func TestASecretIsRotatedWithOverlapAndNeverShown(t *testing.T) {
	t.Parallel()
	const page = "/settings/sources/main"
	c := newClinic(t)
	old, fresh := c.twilio, twiliosim.Account{URL: c.twilio.URL, Token: "the-new-token"}
	retirement := func() url.Values {
		return formOf("confirm", "yes", "position", "0", "revision", c.admin.shown(page, `name="revision" value="`))
	}
	c.admin.wantSaved(page+"/secrets", formOf("secret", " the-new-token\n"))
	seen := c.admin.wantRefusal(page+"/secrets", formOf("secret", fresh.Token), "has that secret already")
	if !accepts(t, old) || !accepts(t, fresh) {
		t.Error("both secrets must be accepted during the overlap")
	}
	seen += c.admin.wantText(page, "Secret 2 Newest Signed the latest delivery")

	stale := retirement()
	c.admin.wantSaved(page+"/secrets", formOf("secret", "a-third-token"))
	c.admin.wantRefusal(page+"/secrets/retire", stale, "nothing was retired")
	c.admin.wantSaved(page+"/secrets/retire", retirement())
	if accepts(t, old) || !accepts(t, fresh) {
		t.Error("only the retired secret must be refused")
	}
	seen += c.admin.get(page).body + c.admin.get("/settings/audit").body
	for _, secret := range []string{old.Token, fresh.Token, "a-third-token"} {
		if strings.Contains(seen, secret) {
			t.Errorf("%q was shown", secret)
		}
	}

	c.admin.wantSaved(page+"/remove", formOf("confirm", "yes"))
	wantStatus(t, "a removed source's hook", c.admin.post("/hooks/twilio/main", nil), http.StatusNotFound)
	c.wantPlaced(c.northAnswered, c.north)
}

func TestEveryProviderCanBeAddedAndRefusalsUseTheFormsWords(t *testing.T) {
	t.Parallel()
	a, admin := startWithAdmin(t)
	for name, p := range a.Sources.Providers {
		// A sender that the practice runs may well be on this machine.
		page := admin.get("/settings/add-source/" + name)
		if warned := strings.Contains(page.body, "A provider cannot reach "+a.Address); page.status != http.StatusOK || warned == p.Info().SelfHosted {
			t.Errorf("%s: status %d, and warned of the address: %v", name, page.status, warned)
		}
	}
	for _, bad := range []struct {
		provider string
		form     url.Values
		want     string
	}{
		{"twilio", formOf("name", "main"), "Fill in “Auth token”"},
		{"twilio", formOf("name", "my phones", "secret", "hush-hush"), "cannot be a short name"},
		{"twilio", formOf("name", "main", "secret", "hush-hush", "api-account", "12"), "“Account SID” must be"},
		{"twilio", formOf("name", "main", "secret", "hush-hush", "poll", "1"), "Fill in the API credentials"},
		{"twilio", formOf("name", "main", "secret", "hush-hush", "site", "gone"), "has been removed"},
		{"telnyx", formOf("name", "main", "secret", "hush-hush"), "not a Telnyx public key"},
		{"ringcentral", formOf("name", "main", "api-user", "id", "api-secret", "hush-hush"), "“JWT” must be"},
		{"stripe", formOf("name", "main", "secret", "hush-hush"), "begins whsec_"},
	} {
		page := admin.wantRefusal("/settings/add-source/"+bad.provider, bad.form, bad.want, `value="`+bad.form.Get("name")+`"`)
		if strings.Contains(page, "hush-hush") {
			t.Errorf("%s: the secret came back with %q", bad.provider, bad.want)
		}
	}
	for _, name := range []string{"stripe", "standard"} {
		admin.wantSaved("/settings/add-source/"+name, formOf("name", name, "secret", "whsec_"+strings.Repeat("A", 32)))
		admin.wantText("/settings/sources/"+name, a.Address+"/hooks/"+name+"/"+name, "Waiting for the first event")
	}
	admin.wantRefusal("/settings/add-source/twilio", formOf("name", "stripe", "secret", "x"), "Another source has that name")
}

func TestBothOfTelnyxsAddressesTakeACall(t *testing.T) {
	t.Parallel()
	const page = "/settings/sources/trunk"
	a, admin := startWithAdmin(t)
	c := &clinic{App: a, admin: admin, south: a.AddSite("south", "Southgate")}
	telnyx := telnyxsim.Account{PrivateKey: telnyxsim.Key("a key")}
	c.admin.wantSaved("/settings/add-source/telnyx", formOf("name", "trunk", "secret", telnyxsim.PublicKey(telnyx.PrivateKey), "site", "south"))
	c.admin.wantText(page, "Waiting for your first call")
	for _, id := range []string{"hook-url", "failover-url"} {
		scripted := sim.Call{ID: id, Line: "+12025550120", Patient: "+13125550142", Start: a.Config.Now(), Wait: time.Second, Outcome: call.Abandoned}
		telnyx.URL = c.admin.shown(page, `id="`+id+`" class="command">`)
		if err := sim.NewSteps(telnyx, scripted).Finish(t.Context()); err != nil {
			t.Fatal(err)
		}
		c.wantPlaced(scripted, c.south)
	}
	c.admin.wantText(page+"/arrivals", "Calls are arriving", "Southgate")
}

func TestWhoeverWaitsForTheFirstCallIsToldOfAWrongSecret(t *testing.T) {
	t.Parallel()
	a, admin := startWithAdmin(t)
	if accepts(t, twiliosim.Account{URL: a.AddSource("main", "twilio", "mistyped"), Token: "token"}) {
		t.Fatal("the delivery was taken")
	}
	apptest.Eventually(t, "the rejection to be counted", func() bool {
		return slices.ContainsFunc(a.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.Rejected })
	})
	admin.wantText("/settings/sources/main/arrivals", "Waiting for your first call", "Needs attention", "secret")
}

func TestAStoredAPISecretStaysWithItsAddress(t *testing.T) {
	t.Parallel()
	const page = "/settings/sources/main"
	_, admin := startWithAdmin(t)
	api := httptest.NewServer(twiliosim.NewCarrier(twiliosim.Options{Token: "token", Now: app.Defaults().Now}))
	defer api.Close()
	account := formOf("api-account", twiliosim.AccountSID(), "api-url", api.URL)
	admin.wantSaved("/settings/add-source/twilio", formOf("name", "main", "poll", "1", "secret", "token", "api-account", twiliosim.AccountSID(), "api-url", api.URL))
	admin.wantSaved(page+"/credentials", account)
	wantStatus(t, "the test with the secret kept", admin.post(page+"/test", nil), http.StatusOK)

	account.Set("api-url", api.URL+"/moved")
	admin.wantRefusal(page+"/credentials", account, "is missing", api.URL+"/moved")
	admin.wantRefusal(page+"/credentials/remove", formOf("confirm", "yes"), "no way to learn of anything")
	api.Close()
	admin.wantRefusal(page+"/test", nil, "The test failed")
}

func TestSecretsAreEnteredAgainAfterTheKeyIsLost(t *testing.T) {
	t.Parallel()
	const page = "/settings/sources/main"
	a, admin := startWithAdmin(t)
	twilio := twiliosim.Account{URL: a.AddSource("main", "twilio", "token"), Token: "token"}
	if err := os.Remove(a.Sources.Keyring.Path()); err != nil {
		t.Fatal(err)
	}
	admin.wantText("/settings/sources", "The stored secrets cannot be read", "Locked")
	admin.wantRefusal(page+"/reenter", formOf("secret", "token"), "until the encryption key is back")
	admin.wantSaved("/settings/key-lost", formOf("confirm", "yes"))
	admin.wantText(page, "Enter its secrets again")
	admin.wantSaved(page+"/reenter", formOf("secret", "token"))
	if !accepts(t, twilio) {
		t.Error("a delivery is still refused")
	}
}
