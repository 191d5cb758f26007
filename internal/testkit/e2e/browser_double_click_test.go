package e2e

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/pquerna/otp/totp"

	"callvault/internal/access/auth"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

const linkLatency = 250 * time.Millisecond

// slowLink is a proxy that delays the reply to every form. A first click's reply is
// held until the browser drops it, so that a busy machine cannot make the second too late.
type slowLink struct {
	address string
	hold    chan struct{} // put one in before a first click
	arrived chan struct{} // that click's form has been sent on
	refused chan struct{} // an open page was told that its session has ended
	// refusalsBetween is how many of those a second click waits for.
	refusalsBetween int
}

func newSlowLink(t *testing.T, c *clinic) *slowLink {
	link := &slowLink{hold: make(chan struct{}, 1), arrived: make(chan struct{}, 1), refused: make(chan struct{}, 1)}
	proxy := httputil.NewSingleHostReverseProxy(c.Public)
	proxy.ModifyResponse = func(res *http.Response) error {
		if res.Request.URL.Path == "/idle" && res.StatusCode == http.StatusUnauthorized {
			select {
			case link.refused <- struct{}{}:
			default:
			}
		}
		return nil
	}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.Header.Get("Sec-Fetch-Mode") != "navigate" {
			proxy.ServeHTTP(w, r)
			return
		}
		select {
		case <-link.hold:
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			link.arrived <- struct{}{}
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			<-r.Context().Done()
		default:
			time.Sleep(linkLatency)
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	link.address = server.URL
	return link
}

func (l *slowLink) doubleClick(t *testing.T, page *browsertest.Page, selector string) {
	t.Helper()
	at := browsertest.Value[[2]float64](page, `(() => {
		const el = document.querySelector('`+selector+`');
		el.scrollIntoView({block: "center", behavior: "instant"});
		window.clickedTwice = true;
		const box = el.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`)
	ctx, cancel := context.WithTimeout(page.Context(), page.Patience)
	defer cancel()
	l.hold <- struct{}{}
	if _, err := chromedp.Run(ctx, chromedp.MouseClickXY(at[0], at[1])); err != nil {
		t.Fatal(err)
	}
	select {
	case <-l.arrived:
	case <-ctx.Done():
		t.Fatalf("the first click on %s sent nothing", selector)
	}
	for range l.refusalsBetween {
		select {
		case <-l.refused:
		case <-ctx.Done():
			t.Fatalf("the page did not wait for the reply to %s", selector)
		}
	}
	time.Sleep(linkLatency / 2)
	if _, err := chromedp.Run(ctx, chromedp.MouseClickXY(at[0], at[1])); err != nil {
		t.Fatalf("the second click on %s: %v", selector, err)
	}
	// The first reply never comes, so a new page is the second's. The browser's own reports
	// would not do: a busy one tells of the first, dropped, request only after the second click.
	page.WaitFor(`!window.clickedTwice && document.readyState === "complete"`)
}

func TestBrowserDoubleClickOnASlowLinkActsOnceAndShowsTheResult(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.AddUser("admin@clinic.example", auth.Admin)
	c.ring(c.script(clinicNorthLine, "+13125550171"))()
	c.Settle()
	link := newSlowLink(t, c)
	page := browsertest.New(t)
	actsOnce := func(selector, action string) {
		t.Helper()
		link.doubleClick(t, page, selector)
		var lines int
		if err := c.Pool.QueryRow(t.Context(), "SELECT count(*) FROM audit_log WHERE action = $1", action).Scan(&lines); err != nil || lines != 1 {
			t.Errorf("%s ran %d times (%v)", action, lines, err)
		}
	}

	page.Go(link.address + "/login?next=/settings/people")
	page.Type(`[name="email"]`, "admin@clinic.example")
	page.Type(`[name="password"]`, apptest.Password)
	actsOnce(`[type="submit"]`, "session.signin")

	page.Type(`[name="email"]`, "desk@clinic.example")
	page.Click(`[name="site"][value="north"]`)
	actsOnce(`.form-card [type="submit"]`, "user.add")
	invitation := page.Text("#handover")
	if holder, err := c.Accounts.LinkHolder(t.Context(), invitation[strings.LastIndex(invitation, "/")+1:]); err != nil || holder.Name != "desk@clinic.example" {
		t.Errorf("the link that was shown is for %q: %v", holder.Name, err)
	}

	page.Go(link.address + "/settings/tokens")
	page.Type(`[name="name"]`, "lobby")
	page.Click(`[name="site"][value="north"]`)
	actsOnce(`.form-card [type="submit"]`, "token.add")
	_, token, _ := strings.Cut(page.Text("#handover"), "/wall/")
	if v, err := c.Accounts.TokenViewer(t.Context(), token); err != nil || v.Name != "lobby" {
		t.Errorf("the token that was shown is for %q: %v", v.Name, err)
	}

	// This one replaces the session, and the browser never saw the first reply's cookie.
	page.Go(link.address + "/account/totp")
	code, err := totp.GenerateCode(strings.ReplaceAll(page.Text("code.command"), " ", ""), c.clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	page.Type(`[name="code"]`, code)
	page.Type(`[name="current"]`, apptest.Password)
	link.refusalsBetween = 2 // The second shows that the page stayed after the first.
	actsOnce(`main [type="submit"]`, "totp.enable")
	link.refusalsBetween = 0
	page.WaitFor(`document.querySelectorAll(".recovery-codes li").length === 10`)

	page.Go(link.address + "/settings/privacy")
	page.Type(`[name="number"]`, "+13125550171")
	actsOnce(`form:has([name="number"]) button`, "caller.find")
	actsOnce(`[name="confirm"]`, "caller.erase")
	if got := page.Text(".form-result"); !strings.Contains(got, "Erased the caller from 1 call") {
		t.Errorf("after the erasure the page says %q", got)
	}
}

func TestBrowserSignedMarkMovesDuringARotation(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	deliver := func(from twiliosim.Account, sid string) {
		t.Helper()
		body := []byte("CallStatus=completed&CallbackSource=call-progress-events&CallSid=" + sid)
		if err := sim.Send(t.Context(), from, sim.Webhook{Body: func() []byte { return body }}); err != nil {
			t.Fatal(err)
		}
	}
	deliver(c.twilio, "CA1")
	page := c.signIn(auth.Admin)
	page.Go(c.Address + "/settings/sources/main")
	page.Type(`#secrets [name="secret"]`, "the new token")
	page.Follow(`form[action$="/secrets"] button`)
	const marked = `[...document.querySelectorAll(".secrets li")].map((li) => li.innerText.includes("Signed the latest delivery")).join()`
	page.WaitFor(marked + ` === "true,false"`)
	page.Click(".secrets summary")
	page.WaitFor(`document.querySelector(".secrets").innerText.includes("still using this one")`)

	deliver(twiliosim.Account{URL: c.twilio.URL, Token: "the new token"}, "CA2")
	page.WaitFor(marked + ` === "false,true"`)
	if got := page.Text(".secrets details[open]"); strings.Contains(got, "still using this one") {
		t.Errorf("the old secret's warning still reads %q", got)
	}
}
