package auth

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"callvault/internal/practice"
)

func TestSignInIgnoresTheCaseOfTheAddress(t *testing.T) {
	f := newFixture(t)
	b := f.browser("192.0.2.1")
	f.must(b.signIn(" Ann@EXAMPLE.org ", password))
	v, err := b.viewer()
	f.must(err)
	if v.Name != ann || v.Role != Manager {
		t.Errorf("signed in as %+v", v)
	}
}

func TestSessionCookies(t *testing.T) {
	f := newFixture(t)
	for name, secure := range map[string]bool{"callvault_session": false, "__Host-callvault_session": true} {
		f.sessions = NewSessions(f.Accounts, secure)
		b := f.signedIn()
		for _, cookie := range b.cookies {
			if !cookie.HttpOnly || cookie.Secure != secure || cookie.SameSite < http.SameSiteLaxMode {
				t.Errorf("weak cookie %s", cookie)
			}
		}
		if n := f.count(`SELECT count(*) FROM sessions WHERE token_hash = $1`, b.cookies[name].Value); n != 0 {
			t.Error("the cookie's own value is in the database")
		}
	}
}

func TestWhatEndsASession(t *testing.T) {
	for name, end := range map[string]func(*fixture, *browser) error{
		"sign-out": func(f *fixture, b *browser) error {
			return f.sessions.SignOut(httptest.NewRecorder(), b.request())
		},
		"signing in again": func(_ *fixture, b *browser) error { return b.signIn(ann, password) },
		"a new password": func(f *fixture, _ *browser) error {
			return f.ChangeUser(f.t.Context(), ann, "another password", Grant{})
		},
		"a new role": func(f *fixture, _ *browser) error {
			return f.ChangeUser(f.t.Context(), ann, "", Grant{Role: Staff})
		},
		"removal, though the address comes back": func(f *fixture, _ *browser) error {
			f.must(f.RemoveUser(f.t.Context(), ann))
			return f.AddUser(f.t.Context(), ann, password, Manager, allSites)
		},
		"time": func(f *fixture, _ *browser) error {
			f.advance(SessionLifetime)
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			b := f.signedIn()
			inFlight := b.request()
			_, err := f.sessions.Viewer(t.Context(), inFlight)
			f.must(err)

			f.must(end(f, b))

			_, err = f.sessions.Viewer(t.Context(), inFlight)
			f.want(err, ErrAnonymous)
		})
	}
}

func TestAPasswordChangedDuringSignInWins(t *testing.T) {
	f := newFixture(t)
	checked, err := f.sessions.userOrDecoy(t.Context(), ann)
	f.must(err)
	f.must(f.ChangeUser(t.Context(), ann, "another password", Grant{}))

	b, w := f.browser("192.0.2.1"), httptest.NewRecorder()
	f.must(f.sessions.start(w, b.request(), checked, f.now().Add(SessionLifetime)))
	b.keep(w)

	_, err = b.viewer()
	f.want(err, ErrAnonymous)
	f.want(b.signIn(ann, password), ErrWrongPassword)
	f.must(b.signIn(ann, "another password"))
}

func TestNewSitesApplyWithoutSigningOut(t *testing.T) {
	f := newFixture(t)
	north, south := f.addSite("north"), f.addSite("south")
	b := f.signedIn()
	f.must(f.ChangeUser(t.Context(), ann, "", Grant{Role: Manager, Scope: &practice.Scope{Sites: []int32{north}}}))
	v, err := b.viewer()
	f.must(err)
	if !v.Scope.Allows(north) || v.Scope.Allows(south) {
		t.Errorf("scope is %+v, want only north", v.Scope)
	}
}

func TestExpiredSessionsAreCleared(t *testing.T) {
	f := newFixture(t)
	f.signedIn()
	f.advance(time.Hour)
	stays := f.signedIn()
	f.advance(SessionLifetime - time.Minute)
	f.signedIn()
	if n := f.count(`SELECT count(*) FROM sessions`); n != 2 {
		t.Errorf("%d sessions, want the 2 that have not expired", n)
	}
	_, err := stays.viewer()
	f.must(err)
}
