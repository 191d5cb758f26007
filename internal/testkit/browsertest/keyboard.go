package browsertest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// SignIn fills in and sends the form at /login, and fails the test if that
// does not lead away from it.
func (p *Page) SignIn(baseURL, email, password string) {
	p.t.Helper()
	p.Go(strings.TrimSuffix(baseURL, "/") + "/login")
	p.fill(`[name="email"]`, email)
	p.fill(`[name="password"]`, password)
	status := run(p, "sign in as "+email, loadBy(chromedp.KeyEvent(kb.Enter)))
	if status >= 400 || p.Eval("location.pathname") == "/login" {
		p.fail("sign in as "+email, fmt.Errorf("refused with status %d", status))
	}
}

// Type replaces a field's text. Only the last character is a key, since the browser draws a frame for each.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	_, last := utf8.DecodeLastRuneInString(text)
	p.fill(selector, text[:len(text)-last])
	p.Press(text[len(text)-last:])
}

// fill edits a field as pasting would, so its own rules apply and its page is told.
func (p *Page) fill(selector, text string) {
	p.t.Helper()
	onVisible[bool](p, selector, fmt.Sprintf(`(el.focus(), el.value = "", document.execCommand("insertText", false, %s), true)`, quote(text)))
}

// Press sends keys to whatever has the focus. "\t" is Tab and "\r" is Enter.
func (p *Page) Press(keys string) {
	p.t.Helper()
	run(p, "press keys", chromedp.KeyEvent(keys))
}
