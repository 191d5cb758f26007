package server_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

func init() {
	leastRoles["GET /welcome/{secret}"], leastRoles["POST /welcome/{secret}"] = public, public
}

// welcomeLink returns the path of a link such as a start prints.
func welcomeLink(a *apptest.App) string {
	links := make(chan string)
	a.OfferWelcome(func(link string) { links <- link })
	return strings.TrimPrefix(<-links, a.Address)
}

func firstAdmin(email, password, again string) url.Values {
	return url.Values{"email": {email}, "password": {password}, "again": {again}}
}

func TestTheWelcomeLinkMakesOneAdminAndIsNotLogged(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	a := apptest.Start(t, func(c *app.Config) {
		c.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	nobody, links := stranger(t, a), []string{welcomeLink(a), welcomeLink(a)}
	wantStatus(t, "a mistyped link", nobody.post(links[0]+"X", firstAdmin("it@example.org", apptest.Password, apptest.Password)), http.StatusNotFound)
	nobody.wantRefusal(links[0], firstAdmin("it@example.org", apptest.Password, "another"), "passwords differ", `value="it@example.org"`)
	nobody.wantRefusal(links[0], firstAdmin("it@example.org", "short", "short"), "8")

	statuses := make([]int, 6)
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() {
			statuses[i] = nobody.post(links[i%2], firstAdmin(fmt.Sprintf("it%d@example.org", i), apptest.Password, apptest.Password)).status
		})
	}
	racing.Wait()
	users, err := a.Accounts.Users(t.Context())
	if err != nil || len(users) != 1 || users[0].Role != auth.Admin || strings.Count(fmt.Sprint(statuses), "404") != len(statuses)-1 {
		t.Fatalf("statuses %v made %+v, %v", statuses, users, err)
	}

	audit := nobody.signedInAs(users[0].Name).wantText("/settings/audit", "Add the first admin")
	a.Stop()
	for _, link := range links {
		if strings.Contains(audit+log.String(), strings.TrimPrefix(link, "/welcome/")) {
			t.Errorf("%s was logged", link)
		}
	}
}

func TestTheWelcomeLinkEndsWithTimeOrWithAnyUser(t *testing.T) {
	t.Parallel()
	clock := apptest.NewClock(clinicNoon)
	a := apptest.Start(t, clock.Use)
	nobody, old := stranger(t, a), welcomeLink(a)
	wantStatus(t, "a new link", nobody.get(old), http.StatusOK)
	clock.Advance(7 * 24 * time.Hour)
	wantStatus(t, "a week on", nobody.get(old), http.StatusNotFound)

	link := welcomeLink(a)
	nobody.wantText("/login", "Nobody has an account yet")
	a.AddUser("desk@example.org", auth.Staff)
	if strings.Contains(nobody.get("/login").body, "Nobody has an account") {
		t.Error("the sign-in page still speaks of the link")
	}
	wantStatus(t, "with a user", nobody.get(link), http.StatusNotFound)
	if err := a.Accounts.RemoveUser(t.Context(), "desk@example.org"); err != nil {
		t.Fatal(err)
	}
	wantStatus(t, "with that user gone", nobody.get(link), http.StatusNotFound)
}
