package server_test

import (
	"bytes"
	"crypto/rand"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/server/once"
	"callvault/internal/testkit/apptest"
)

var (
	formStamp = regexp.MustCompile(`<input type="hidden" name="once" value="(\w+)">`)
	wholeForm = regexp.MustCompile(`(?s)<form.*?</form>`)
)

// filledIn is a form of a freshly loaded page.
func (c client) filledIn(path string, pairs ...string) url.Values {
	c.t.Helper()
	return formOf(append(pairs, once.Field, c.shown(path, `name="once" value="`))...)
}

func countAuditLines(t *testing.T, a *apptest.App) (n int) {
	t.Helper()
	if err := a.Pool.QueryRow(t.Context(), "SELECT count(*) FROM audit_log").Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestEveryFormActsOnceWhenSentTwice(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.AddUser(itEmail, auth.Admin)
	admin, about := visitor{client: stranger(t, c.App).signedInAs(itEmail)}, target{site: "north", call: c.northAnswered}
	var drawn, acted int
	for _, pattern := range patterns(c.App) {
		if !strings.HasPrefix(pattern, "GET ") || isSocket(pattern) {
			continue
		}
		for _, form := range wholeForm.FindAllString(admin.visit(pattern, about, nil).body, -1) {
			if drawn++; formStamp.MatchString(form) == strings.Contains(form, `method="get"`) {
				t.Errorf("%s: a form that posts must have the field, and no other: %.200s", pattern, form)
			}
		}
	}
	for _, pattern := range patterns(c.App) {
		// Uploads have a test of their own.
		if !strings.HasPrefix(pattern, "POST ") || pattern == "POST /import" || pattern == "POST /settings/patients" ||
			strings.HasPrefix(pattern, "POST "+sheetPath) || pattern == "POST /api/v1/imports" {
			continue
		}
		sender := admin
		if pattern == "POST /logout" {
			sender.client = stranger(t, c.App).signedInAs(itEmail)
		}
		before, form := countAuditLines(t, c.App), formOf(once.Field, rand.Text())
		var replies [2]reply
		var both sync.WaitGroup
		for i := range replies {
			both.Go(func() { replies[i] = sender.visit(pattern, about, form) })
		}
		both.Wait()
		// A handler that runs writes a line, whether or not it refuses. Searches write none.
		switch lines := countAuditLines(t, c.App) - before; {
		case lines > 1:
			t.Errorf("%s ran %d times, answering %d and %d", pattern, lines, replies[0].status, replies[1].status)
		case lines == 1 && (replies[0].status != replies[1].status || replies[0].body != replies[1].body):
			t.Errorf("%s gave two different replies, %d and %d", pattern, replies[0].status, replies[1].status)
		default:
			acted += lines
		}
	}
	if drawn < 40 || acted < 40 {
		t.Errorf("only %d forms were drawn and %d sent", drawn, acted)
	}
}

func TestARepeatedFormShowsItsSecretOnlyToItsSenderAndOnlyBriefly(t *testing.T) {
	t.Parallel()
	const page = "/settings/tokens"
	o := newOffice(t)
	form := o.it.filledIn(page, "name", "lobby", "role", "manager", "all_sites", "on")
	token := o.handedOver(o.it.post(page, form))

	o.AddSource("main", "twilio", "token") // It makes the key that instances share.
	elsewhere := o.it
	elsewhere.base = apptest.Start(t, o.Beside, o.clock.Use).Address
	if again := o.handedOver(elsewhere.post(page, form)); again != token {
		t.Error("another instance made a second token")
	}
	if traces := o.Traces(regexp.MustCompile(regexp.QuoteMeta(token) + "|" + form.Get(once.Field) + `|"body"|sender`)); len(traces) > 0 {
		t.Errorf("the reply or its key is stored in the clear: %q", traces)
	}
	o.AddUser("other@example.org", auth.Admin)
	for who, c := range map[string]client{"a stranger": o.nobody, "another admin": o.nobody.signedInAs("other@example.org")} {
		if strings.Contains(c.post(page, form).body, token) {
			t.Errorf("%s was shown the token", who)
		}
	}

	form.Set("name", "hall")
	hall := o.handedOver(o.it.post(page, form))
	if hall == token {
		t.Error("other values on the same page were taken for a repeat")
	}
	o.it.post("/logout", nil)
	if strings.Contains(o.it.post(page, form).body, hall) {
		t.Error("a session that has ended was shown the token")
	}

	it := o.nobody.signedInAs(itEmail)
	person := o.pathOf("other@example.org") + "/link"
	form = it.filledIn(person)
	links := map[string]bool{o.handedOver(it.post(person, form)): true, o.handedOver(it.post(person, form)): true}
	links[o.handedOver(it.post(person, it.filledIn(person)))] = true
	links[o.handedOver(it.post(person, nil))], links[o.handedOver(it.post(person, nil))] = true, true
	o.clock.Advance(once.Kept)
	links[o.handedOver(it.post(person, form))] = true
	if len(links) != 5 {
		t.Errorf("%d links, want one each for a double click, a fresh page, two posts without the field and a late repeat", len(links))
	}
	apptest.Eventually(t, "the earlier replies to be cleared away", func() bool {
		var kept int
		return o.Pool.QueryRow(t.Context(), "SELECT count(*) FROM form_replies").Scan(&kept) == nil && kept == 1
	})
}

func TestAFormThatReplacesItsSessionIsKnownByEitherCookie(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	form := o.it.filledIn("/account", "current", apptest.Password, "password", "a new long password", "again", "a new long password")
	first := o.it.post("/account", form)
	for cookie, c := range map[string]client{"old": o.it, "new": o.it.holding(first)} {
		again := c.post("/account", form)
		if again.header.Get("Location") != "/account?done=password" || !c.holding(again).isSignedIn() {
			t.Errorf("with the %s cookie: %d to %q", cookie, again.status, again.header.Get("Location"))
		}
	}
}

func TestWhatAPagesScriptPostsAgainIsMeant(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	person, script := o.pathOf(itEmail)+"/link", o.it.with("Sec-Fetch-Mode", "cors")
	form := o.it.filledIn(person)
	if first := o.handedOver(script.post(person, form)); first == o.handedOver(script.post(person, form)) {
		t.Error("it was taken for a double click")
	}
}

func TestAFileThatIsSentTwiceIsImportedOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	stamp := o.it.filledIn("/import").Get(once.Field)
	upload := func(day string) string {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		_ = form.WriteField(once.Field, stamp)
		file, _ := form.CreateFormFile("file", "calls.csv")
		_, _ = file.Write([]byte("site,started_at,outcome\nnorth," + day + "T09:00:00Z,answered\n"))
		_ = form.Close()
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, o.Address+"/import", &body)
		req.Header = o.it.with("Content-Type", form.FormDataContentType()).header
		res, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = res.Body.Close()
		return res.Header.Get("Location")
	}
	if first, again, other := upload("2026-02-02"), upload("2026-02-02"), upload("2026-02-03"); first == "" || again != first || other == first || other == "" {
		t.Errorf("the uploads led to %q, %q and %q", first, again, other)
	}
}
