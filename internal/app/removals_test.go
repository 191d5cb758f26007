package app_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/access/removal"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/backup"
	"callvault/internal/practice"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func (c *clinic) backUpNow() *backup.File {
	c.t.Helper()
	path := filepath.Join(c.t.TempDir(), "backup.zip")
	out, err := os.Create(path)
	c.must(err)
	_, err = backup.Write(c.t.Context(), c.Pool, out, time.Now())
	c.must(err)
	c.must(out.Close())
	file, err := backup.Open(path)
	c.must(err)
	c.t.Cleanup(func() { c.must(file.Close()) })
	return file
}

// restoreBehindItsBack puts a backup in the database as PostgreSQL's own tools would: nothing consults any data folder.
func (c *clinic) restoreBehindItsBack(file *backup.File) {
	c.t.Helper()
	config := c.Config
	config.DataDir = c.t.TempDir()
	d, _, err := app.Restore(c.t.Context(), config, file, app.RestoreOptions{Adopt: true, Replace: true})
	c.must(err)
	c.must(d.Close())
}

func (c *clinic) requestPage(method, path, token string, form url.Values) (status int, body string) {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.Address+path, strings.NewReader(form.Encode()))
	c.must(err)
	if req.Header.Set("Content-Type", "application/x-www-form-urlencoded"); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	c.must(err)
	text, err := io.ReadAll(res.Body)
	c.must(err)
	c.must(res.Body.Close())
	return res.StatusCode, string(text)
}

func (c *clinic) signsIn(email, password string) bool {
	c.t.Helper()
	status, _ := c.requestPage(http.MethodPost, "/login", "", url.Values{"email": {email}, "password": {password}})
	return status == http.StatusSeeOther
}

func (c *clinic) access() (lines []string) {
	c.t.Helper()
	users, err := c.Accounts.Users(c.t.Context())
	c.must(err)
	tokens, err := c.Accounts.Tokens(c.t.Context())
	c.must(err)
	directory, err := c.Directory(c.t.Context())
	c.must(err)
	for _, a := range slices.Concat(users, tokens) {
		line := a.Name + " " + string(a.Role)
		for _, id := range a.Scope.Sites {
			line += " " + directory.Site(id).Slug
		}
		if a.Scope.All {
			line += " all"
		}
		lines = append(lines, line)
	}
	return lines
}

func (c *clinic) recordHas(text string) bool {
	record, _ := os.ReadFile(filepath.Join(c.Config.DataDir, removal.FileName)) // It may be yet to come.
	return strings.Contains(string(record), text)
}

func TestARestoreByAnyMeansBringsNothingBack(t *testing.T) {
	t.Parallel()
	for _, stopped := range []bool{false, true} {
		t.Run(map[bool]string{false: "under a running server", true: "before another instance starts"}[stopped], func(t *testing.T) {
			c := newClinic(t)
			ctx, south := t.Context(), c.AddSite("south", "Southside", southLine)
			const newPassword = "another password for tests"
			c.AddUser("gone@example.org", auth.Staff)
			c.AddUser("less@example.org", auth.Manager, c.north, south)
			reader, revoked, wall := c.AddToken("reader", auth.Admin), c.AddToken("revoked", auth.Manager), c.AddToken("wall", auth.Display)
			c.AddToken("less", auth.Admin)
			c.AddToken("more", auth.Staff, south)
			missed := answered("CA1", morning.Add(-time.Hour), time.Minute)
			missed.Outcome, missed.Talk = call.Abandoned, 0
			c.play(missed)
			c.post("CallSid=CA1&TranscriptionSid=TR1&TranscriptionText=PRIVATE")
			c.importLog(unnamedCalls)
			c.Settle()
			desk := callback.Actor{Name: "less@example.org", Scope: practice.Scope{All: true}}
			if _, err := callback.NewService(c.Pool, c.clock.Now).Record(ctx, desk, call.ID("twilio", "CA1"), callback.Retry, "PRIVATE"); err != nil {
				t.Fatal(err)
			}
			file := c.backUpNow()

			var other *clinic
			if stopped {
				other = &clinic{t: t, App: apptest.Start(t, c.Beside)}
			}
			// A new address does not make a new account.
			c.must(c.Accounts.ChangeUser(ctx, "gone@example.org", "", auth.Grant{Email: new("renamed@example.org")}))
			c.must(c.Accounts.RemoveUser(ctx, "renamed@example.org"))
			c.must(c.Accounts.RemoveToken(ctx, "revoked"))
			c.must(c.Accounts.RemoveToken(ctx, "wall"))
			onlyNorth := auth.Grant{Role: auth.Staff, Scope: &practice.Scope{Sites: []int32{c.north.ID}}}
			c.must(c.Accounts.ChangeUser(ctx, "less@example.org", newPassword, onlyNorth))
			c.must(c.Accounts.ChangeToken(ctx, "less", onlyNorth))
			c.must(c.Accounts.ChangeToken(ctx, "more", auth.Grant{Role: auth.Manager, Scope: &practice.Scope{All: true}}))
			alias := c.erase(patient).Alias
			c.play(answered("CA2", c.clock.Now(), time.Second))
			c.Settle()
			calls := c.Calls()
			if !c.recordHas(alias) || c.recordHas("2025550143") || c.recordHas("example.org") {
				t.Error("the record lacks the erasure, or names a caller or a person")
			}

			if stopped {
				apptest.Eventually(t, "the other instance's copy", func() bool { return other.recordHas(alias) })
				other.Stop()
				c.Stop()
			}
			if c.restoreBehindItsBack(file); stopped {
				c.App = apptest.Start(t, func(to *app.Config) { *to = other.Config })
			}
			// The very first requests already find it all gone. A 503 says only to come back.
			first := func(path, token string) (status int, body string) {
				apptest.Eventually(t, "an answer from "+path, func() bool {
					status, body = c.requestPage(http.MethodGet, path, token, nil)
					return status != http.StatusServiceUnavailable
				})
				return status, body
			}
			if status, _ := first("/api/v1/calls", revoked); status != http.StatusUnauthorized {
				t.Errorf("the revoked token gets %d", status)
			}
			if status, _ := first("/wall/"+wall, ""); status == http.StatusOK {
				t.Error("the revoked wallboard link works")
			}
			if _, body := first("/api/v1/calls?provider_call_id=CA1", reader); !strings.Contains(body, alias) {
				t.Errorf("the erased call is %s", body)
			}
			if status, body := first("/api/v1/events?source=main", reader); status != http.StatusOK || len(c.Traces(private)) > 0 {
				t.Errorf("events are shown (%d) while these are back: %v\n%s", status, c.Traces(private), body)
			}
			if c.signsIn("gone@example.org", apptest.Password) || c.signsIn("less@example.org", apptest.Password) || !c.signsIn("less@example.org", newPassword) {
				t.Error("a removed person or a former password signs in, or the new password does not")
			}
			want := []string{"less@example.org staff north", "less staff north", "more staff south", "reader admin all"}
			if diff := cmp.Diff(want, c.access()); diff != "" {
				t.Errorf("access:\n%s", diff)
			}
			// The call that they made after the erasure keeps its number.
			c.Settle()
			if diff := cmp.Diff(calls, c.Calls()); diff != "" || calls[0].From != patient {
				t.Errorf("the calls changed:\n%s", diff)
			}
		})
	}
}

func TestANewAccountUnderAnOldNameSurvivesRestores(t *testing.T) {
	c := newClinic(t)
	ctx := t.Context()
	add := func() {
		c.AddUser("desk@example.org", auth.Staff)
		c.AddToken("reports", auth.Manager)
	}
	want := func(when string, want ...string) {
		t.Helper()
		_, err := c.Reapply(ctx)
		c.must(err)
		if diff := cmp.Diff(want, c.access()); diff != "" {
			t.Errorf("%s:\n%s", when, diff)
		}
	}
	add()
	withOld := c.backUpNow()
	c.must(c.Accounts.RemoveUser(ctx, "desk@example.org"))
	c.must(c.Accounts.RemoveToken(ctx, "reports"))
	add()
	withNew := c.backUpNow()
	c.must(c.SaveRemovals(ctx))

	c.restoreBehindItsBack(withOld)
	want("with the accounts that were removed")
	// Another tool's restore can hand out the same ids again.
	_, err := c.Pool.Exec(ctx, "ALTER TABLE users ALTER id RESTART; ALTER TABLE tokens ALTER id RESTART")
	c.must(err)
	c.clock.Advance(time.Second)
	add()
	want("added again after the restore", "desk@example.org staff all", "reports manager all")
	c.restoreBehindItsBack(withNew)
	want("with the new accounts", "desk@example.org staff all", "reports manager all")
}

func TestARemovalOnAPageIsInTheDataFolderWhenItIsAnswered(t *testing.T) {
	c := newClinic(t)
	admin := c.AddToken("admin", auth.Admin)
	c.AddToken("leaked", auth.Manager)
	if status, body := c.requestPage(http.MethodPost, "/settings/tokens/2/remove", admin, url.Values{"confirm": {"yes"}}); status != http.StatusSeeOther || !c.recordHas("token:") {
		t.Errorf("%d, and the record has it: %v\n%s", status, c.recordHas("token:"), body)
	}
}

func TestAnAdoptedDatabaseKeepsItsPeopleAndTheSpoolItsErasures(t *testing.T) {
	c := newClinic(t)
	c.AddUser("desk@example.org", auth.Staff)
	c.must(c.Accounts.RemoveUser(t.Context(), "desk@example.org"))
	c.clock.Advance(time.Hour)
	c.erase(patient)
	c.Stop()

	// Its person has the same address and id as the one who was removed, and the call comes before the erasure.
	c.clock.Set(morning.Add(time.Minute))
	config := c.Config
	theirs := apptest.Start(t, c.clock.Use, func(to *app.Config) { to.DatabaseURL = pgtest.EmptyURL(t) })
	theirs.AddUser("desk@example.org", auth.Staff)
	theirs.Stop()

	config.DatabaseURL = theirs.Config.DatabaseURL
	c.App = apptest.Start(t, func(to *app.Config) { *to = config })
	c.twilio = twiliosim.Account{URL: c.Address + "/hooks/twilio/main", Token: "token"}
	if status := c.post("CallSid=CA1&CallerName=PRIVATE&" + fromPatient + "&" + statusEvent + "busy"); status != http.StatusOK {
		t.Fatalf("a webhook for the spool got %d", status)
	}
	adopted, err := app.Adopt(t.Context(), config)
	c.must(err)
	c.must(adopted.Close())
	apptest.Eventually(t, "the spooled call to be erased", func() bool {
		return c.Unusable() == nil && len(c.Calls()) == 1 && len(c.Traces(private))+len(c.Traces(apptest.AnySpelling(patient))) == 0
	})
	if diff := cmp.Diff([]string{"desk@example.org staff all"}, c.access()); diff != "" {
		t.Error(diff)
	}
}
