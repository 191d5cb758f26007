package browsertest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Go loads a page and returns its HTTP status.
func (p *Page) Go(url string) int {
	p.t.Helper()
	return statusOf(run(p, "go to "+url, chromedp.NavigateResponse(url)))
}

// SignIn fills in and sends the form at /login, and fails the test if that
// does not lead away from it.
func (p *Page) SignIn(baseURL, email, password string) {
	p.t.Helper()
	p.Go(strings.TrimSuffix(baseURL, "/") + "/login")
	// Filled in whole, since the browser would draw a frame for each key.
	for _, field := range [][2]string{{"email", email}, {"password", password}} {
		onVisible[bool](p, `[name="`+field[0]+`"]`, fmt.Sprintf(`(el.focus(), el.value = %q, true)`, field[1]))
	}
	status := p.navigate("sign in as "+email, chromedp.KeyEvent(kb.Enter))
	if status >= 400 || p.Eval("location.pathname") == "/login" {
		p.fail("sign in as "+email, fmt.Errorf("refused with status %d", status))
	}
}

// Click presses the mouse on an element once it is visible. Use Follow where
// the click loads another page.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, "click "+selector, p.clickOn(selector))
}

// Follow clicks a link or button, waits for the page that it loads, and
// returns that page's HTTP status.
func (p *Page) Follow(selector string) int {
	p.t.Helper()
	return p.navigate("follow "+selector, p.clickOn(selector))
}

// Type replaces a field's text, key by key.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	onVisible[bool](p, selector, `(el.focus(), el.value = "", true)`)
	p.Press(text)
}

// Press sends keys to whatever has the focus. "\t" is Tab and "\r" is Enter.
func (p *Page) Press(keys string) {
	p.t.Helper()
	run(p, "press keys", chromedp.KeyEvent(keys))
}

// Hover moves the mouse to an element once it is visible.
func (p *Page) Hover(selector string) {
	p.t.Helper()
	at := p.centreOf(selector)
	run(p, "hover over "+selector, chromedp.MouseEvent("mouseMoved", at[0], at[1]))
}

// clickOn aims at a point and not at a node, since a live page may replace the
// node between finding and clicking it.
func (p *Page) clickOn(selector string) chromedp.Action[chromedp.Void] {
	p.t.Helper()
	at := p.centreOf(selector)
	return chromedp.MouseClickXY(at[0], at[1])
}

func (p *Page) centreOf(selector string) [2]float64 {
	p.t.Helper()
	return onVisible[[2]float64](p, selector, `{
		el.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
		const box = el.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`)
}

func (p *Page) navigate(what string, trigger chromedp.Action[chromedp.Void]) int {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, trigger)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no page loaded within %s", p.Patience)
	}
	if err != nil {
		p.fail(what, err)
	}
	return statusOf(response)
}

// statusOf is 0 where nothing was fetched, as for about:blank.
func statusOf(response *network.Response) int {
	if response == nil {
		return 0
	}
	return int(response.Status)
}
