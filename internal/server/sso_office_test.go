package server_test

import (
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/app"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

var idpIssuers = map[sso.Kind]string{
	sso.Entra: "https://login.microsoftonline.com/" + idpTenant + "/v2.0", sso.Google: "https://accounts.google.com", sso.Other: "https://id.example.org",
}

// ssoOffice is a Callvault with two sites, and an admin who has entered a provider's details.
type ssoOffice struct {
	*apptest.App
	t            *testing.T
	kind         sso.Kind
	clock        *apptest.Clock
	idp          *fakeIdP
	north, south practice.Site
	it           desk
}

func newSSODraft(t *testing.T, kind sso.Kind, tweaks ...func(*app.Config)) *ssoOffice {
	t.Helper()
	o := &ssoOffice{t: t, kind: kind, clock: apptest.NewClock(clinicNoon)}
	o.idp = newFakeIdP(idpIssuers[kind], o.clock.Now)
	o.App = apptest.Start(t, append([]func(*app.Config){o.clock.Use, o.useIdP}, tweaks...)...)
	o.north, o.south = o.AddSite("north", "Northside"), o.AddSite("south", "Southgate")
	o.it = o.withPassword("it", auth.Admin)
	o.it.wantStatus(o.enterDetails(o.it, idpSecret), http.StatusSeeOther)
	o.employ("it")
	return o
}

// newSSOOffice has the provider in use, with the admin signed in through it.
func newSSOOffice(t *testing.T, kind sso.Kind, tweaks ...func(*app.Config)) *ssoOffice {
	t.Helper()
	o := newSSODraft(t, kind, tweaks...)
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	return o
}

func (o *ssoOffice) useIdP(c *app.Config) { c.SSOTransport = o.idp }

func withIdleLock(c *app.Config) { c.IdleLock = auth.IdleLockDefault }

func (o *ssoOffice) enterDetails(d desk, secret string) reply {
	organisation := map[sso.Kind]string{sso.Entra: idpTenant, sso.Google: "example.org"}[o.kind]
	return d.post("/settings/sso/provider/"+string(o.kind), "name", "Practice ID", "issuer", o.idp.issuer, "organisation", organisation, "client_id", idpClient, "client_secret", secret)
}

// employ gives someone an account at the provider, or new roles there.
func (o *ssoOffice) employ(name string, roles ...string) {
	o.idp.set(func() {
		o.idp.people[name] = idClaims{"oid": "oid-" + name, "tid": idpTenant, "hd": "example.org", "email": name + "@example.org", "roles": roles}
	})
}

func (o *ssoOffice) disable(name string) { o.idp.set(func() { delete(o.idp.people, name) }) }

func (o *ssoOffice) withPassword(name string, role auth.Role, sites ...practice.Site) desk {
	o.t.Helper()
	o.AddUser(name+"@example.org", role, sites...)
	d := o.newDesk()
	d.wantIn(d.givePassword("/login", name))
	return d
}

func (o *ssoOffice) invite(name string, role auth.Role) (path string) {
	o.t.Helper()
	link, err := o.Accounts.Invite(o.t.Context(), name+"@example.org", "", role, practice.Scope{All: true})
	if err != nil {
		o.t.Fatal(err)
	}
	return link.Path()
}

// connected invites someone, who signs in through the provider.
func (o *ssoOffice) connected(name string, role auth.Role) desk {
	o.t.Helper()
	o.employ(name)
	d := o.newDesk()
	d.wantIn(d.signOn(o.invite(name, role)+"/sso", name, nil))
	return d
}

func (o *ssoOffice) require(required string) {
	o.t.Helper()
	o.it.wantStatus(o.it.post("/settings/sso/require", "required", required), http.StatusSeeOther)
}

// pass moves the clock on, and waits until the provider has answered for everyone who is then due.
func (o *ssoOffice) pass(d time.Duration) {
	o.t.Helper()
	o.clock.Advance(d)
	apptest.Eventually(o.t, "the checks end", func() bool {
		if err := o.SSO.CheckDue(o.t.Context()); err != nil {
			o.t.Fatal(err)
		}
		return o.count("sso_identities JOIN users ON id = user_id WHERE signed_in_at IS NOT NULL AND refresh_sealed IS NOT NULL AND check_at <= $1", o.clock.Now().Add(2*time.Minute)) == 0
	})
}

func (o *ssoOffice) count(from string, args ...any) (n int) {
	o.t.Helper()
	if err := o.Pool.QueryRow(o.t.Context(), "SELECT count(*) FROM "+from, args...).Scan(&n); err != nil {
		o.t.Fatal(err)
	}
	return n
}

func (o *ssoOffice) wantAudited(actor, action, outcome, detail string) {
	o.t.Helper()
	if o.count("audit_log WHERE actor = $1 AND action = $2 AND outcome = $3 AND strpos(detail, $4) > 0", actor, action, outcome, detail) == 0 {
		o.t.Errorf("the audit log has no line for %q, %s, %s, with %q", actor, action, outcome, detail)
	}
}

// desk is a client that keeps its cookies.
type desk struct {
	o   *ssoOffice
	jar http.CookieJar
}

func (o *ssoOffice) newDesk() desk {
	jar, _ := cookiejar.New(nil) // It never fails.
	return desk{o, jar}
}

func (d desk) do(method, path string, form url.Values) reply {
	d.o.t.Helper()
	path = strings.TrimPrefix(path, d.o.Address)
	var cookies []string
	for _, cookie := range d.jar.Cookies(d.o.Public) {
		cookies = append(cookies, cookie.String())
	}
	got := stranger(d.o.t, d.o.App).with("Cookie", strings.Join(cookies, "; ")).do(method, path, form.Encode())
	d.jar.SetCookies(d.o.Public, (&http.Response{Header: got.header}).Cookies())
	return got
}

func (d desk) get(path string) reply { return d.do(http.MethodGet, path, nil) }

func (d desk) post(path string, pairs ...string) reply {
	return d.do(http.MethodPost, path, formOf(pairs...))
}

func (d desk) givePassword(path, name string, more ...string) reply {
	return d.post(path, append(more, "email", name+"@example.org", "password", apptest.Password)...)
}

var signOnLink = regexp.MustCompile(`id="sign-on"[^>]* href="([^"]+)"`)

// toProvider is the provider's address that a reply redirects or links to.
func (d desk) toProvider(from reply) string {
	d.o.t.Helper()
	address := from.header.Get("Location")
	if link := signOnLink.FindStringSubmatch(from.body); link != nil {
		address = html.UnescapeString(link[1])
	}
	if !strings.HasPrefix(address, d.o.idp.issuer+"/auth?") {
		d.o.t.Fatalf("status %d does not lead to the provider: %s", from.status, from.body)
	}
	return address
}

// goOn follows a reply to the provider, signs in there, and returns what Callvault then says.
func (d desk) goOn(from reply, subject string, claims idClaims) reply {
	d.o.t.Helper()
	return d.get(d.o.idp.authorize(d.toProvider(from), subject, claims))
}

func (d desk) signOn(path, subject string, claims idClaims) reply {
	d.o.t.Helper()
	return d.goOn(d.get(path), subject, claims)
}

func (d desk) isIn() bool { return d.get("/api/v1/live").status == http.StatusOK }

func (d desk) wantStatus(got reply, status int) {
	d.o.t.Helper()
	if got.status != status {
		d.o.t.Fatalf("status %d, want %d: %s", got.status, status, got.body)
	}
}

func (d desk) wantIn(got reply) {
	d.o.t.Helper()
	if !d.isIn() {
		d.o.t.Fatalf("not signed in after status %d to %q: %s", got.status, got.header.Get("Location"), got.body)
	}
}

// wantOut checks that a reply is a refusal with these words, and has opened nothing.
func (d desk) wantOut(got reply, words string) {
	d.o.t.Helper()
	if in := d.isIn(); in || got.status/100 != 4 || !strings.Contains(got.body, words) {
		d.o.t.Errorf("signed in: %t, status %d, want a refusal with %q: %s", in, got.status, words, got.body)
	}
}
