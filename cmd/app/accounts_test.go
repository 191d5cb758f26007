package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
)

// refuses checks that each command fails with one line that holds its cure.
func (i install) refuses(cures map[string][]string) {
	i.t.Helper()
	for cure, args := range cures {
		out, err := i.command(args...).CombinedOutput()
		if text := string(out); err == nil || !strings.Contains(text, cure) || strings.Count(text, "\n") != 1 {
			i.t.Errorf("callvault %v: %v: %q, want one line with %q", args, err, out, cure)
		}
	}
}

func (i install) wantListed(command, want string) {
	i.t.Helper()
	if list := strings.Join(strings.Fields(i.run(command, "list")), " "); !strings.Contains(list, want) {
		i.t.Errorf("%s list: %q, want %q", command, list, want)
	}
}

func (i install) file(name, text string) string {
	i.t.Helper()
	path := filepath.Join(i.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		i.t.Fatal(err)
	}
	return path
}

func TestCommandsManageUsersAndTokens(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "north")
	i.run("site", "add", "south")
	checkUserCommands(i, d)
	checkTokenCommands(i, d)
}

func checkUserCommands(i install, d *app.Data) {
	const email = "desk@example.org"
	t, sessions := i.t, auth.NewSessions(d.Accounts, false)
	signIn := func(password string) (*http.Request, error) {
		reply, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/login", nil)
		err := sessions.SignIn(reply, r, email, password)
		for _, cookie := range reply.Result().Cookies() {
			r.AddCookie(cookie)
		}
		return r, err
	}

	i.run("user", "add", "Desk@Example.org", "--role", "staff", "--site", "north", "--password", "@"+i.file("password", "first password\r\n"))
	i.wantListed("user", email+" staff north ")
	i.says(i.value("SELECT password_hash FROM users"), "$m=19456,t=2,p=1$") // and not what tests' own servers use
	session, err := signIn("first password")
	if err != nil {
		t.Fatalf("sign in with the password from the file: %v", err)
	}
	i.refuses(map[string][]string{
		"user change":       {"user", "add", email, "--role", "staff", "--password", "long enough"},
		"name@example.org":  {"user", "add", "desk", "--role", "staff", "--password", "long enough"},
		"8 to 256":          {"user", "add", "b@example.org", "--role", "staff", "--password", "short"},
		"is for tokens":     {"user", "add", "b@example.org", "--role", "display", "--password", "long enough"},
		"site list":         {"user", "change", email, "--site", ""},
		"nothing to change": {"user", "change", email},
		"empty":             {"user", "change", email, "--password", "@" + i.file("empty", "\n")},
		"user list":         {"user", "remove", "b@example.org"},
	})
	if v, err := sessions.Viewer(t.Context(), session); err != nil || v.Role != auth.Staff || v.Scope.All {
		t.Errorf("after refused changes the session is %+v, %v", v, err)
	}

	i.run("user", "change", email, "--role", "manager", "--all-sites", "--password", "second password")
	i.wantListed("user", email+" manager all sites ")
	if _, err := sessions.Viewer(t.Context(), session); !errors.Is(err, auth.ErrAnonymous) {
		t.Errorf("a session outlived its password: %v", err)
	}
	if session, err = signIn("second password"); err != nil {
		t.Fatalf("sign in with the new password: %v", err)
	}
	i.run("user", "remove", email)
	if _, err := sessions.Viewer(t.Context(), session); !errors.Is(err, auth.ErrAnonymous) {
		t.Errorf("a session outlived its user: %v", err)
	}
}

func checkTokenCommands(i install, d *app.Data) {
	t := i.t
	token := i.run("token", "add", "lobby", "--role", "display", "--site", "north", "--site", "south", "--show", "owed,waiting")
	if v, err := d.Accounts.TokenViewer(t.Context(), token); err != nil || v.Role != auth.Display || auth.JoinFigures(v.Figures) != "waiting,owed" || len(v.Scope.Sites) != 2 {
		t.Errorf("what token add printed is the token of %+v, %v", v, err)
	}
	i.refuses(map[string][]string{
		"already exists":    {"token", "add", "lobby", "--role", "staff"},
		"not a role":        {"token", "add", "other", "--role", "owner"},
		"every site":        {"token", "add", "other", "--role", "admin", "--site", "north"},
		"site list":         {"token", "add", "other", "--role", "staff", "--site", ""},
		"1d to 3650d":       {"token", "add", "other", "--role", "staff", "--expires", "soon"},
		"nothing to change": {"token", "change", "lobby"},
		"token list":        {"token", "remove", "other"},
	})
	i.wantListed("token", " never -")
	i.run("token", "change", "lobby", "--role", "manager", "--site", "south")
	i.wantListed("token", "ADDED EXPIRES LAST USE lobby manager south ")
	i.run("token", "change", "lobby", "--expires", "90d")
	if tokens, err := d.Accounts.Tokens(t.Context()); err != nil || tokens[0].ExpiresAt == nil || time.Until(*tokens[0].ExpiresAt).Round(24*time.Hour) != 90*24*time.Hour {
		t.Errorf("after renewing it the tokens are %+v, %v", tokens, err)
	}
	if v, err := d.Accounts.TokenViewer(t.Context(), token); err != nil || v.Role != auth.Manager || len(v.Scope.Sites) != 1 {
		t.Errorf("after the change the token is that of %+v, %v", v, err)
	}
	i.run("token", "remove", "lobby")
	if _, err := d.Accounts.TokenViewer(t.Context(), token); !errors.Is(err, auth.ErrAnonymous) {
		t.Errorf("a removed token: %v", err)
	}
}
