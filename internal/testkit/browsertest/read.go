package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

// longestPause is between two looks at a page.
const longestPause = 100 * time.Millisecond

// Text returns the rendered text of an element once it is visible.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return onVisible[string](p, selector, "(el.innerText ?? el.textContent).trim()")
}

// Visible reports whether an element is showing right now.
func (p *Page) Visible(selector string) bool {
	p.t.Helper()
	return Value[bool](p, "!!"+firstVisible(selector))
}

// WaitFor waits until a JavaScript expression is truthy. One that throws, as
// on an element that is not there yet, is simply not true yet.
func (p *Page) WaitFor(condition string) {
	p.t.Helper()
	await[bool](p, "wait for "+condition, "("+condition+"\n) ? true : null")
}

// Eval runs JavaScript and returns the result: a string as it is, anything
// else as JSON, and undefined as "". A promise is awaited.
func (p *Page) Eval(script string) string {
	p.t.Helper()
	raw := Value[[]byte](p, script)
	var text string
	if string(raw) != "null" && json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

// Value is Eval with the result decoded into T.
func Value[T any](p *Page, script string) T {
	p.t.Helper()
	return run(p, "evaluate "+script, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// quote writes text as a JavaScript string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func firstVisible(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].find(el => el.checkVisibility({visibilityProperty: true}))`, quote(selector))
}

// onVisible waits for an element, then runs body, that of an arrow function, on it as el.
func onVisible[T any](p *Page, selector, body string) T {
	p.t.Helper()
	script := fmt.Sprintf("[%s].map(found => found ? (el => %s)(found) : null)[0]", firstVisible(selector), body)
	return await[T](p, "find a visible "+selector, script)
}

// await polls from outside the page, so it carries on through a navigation and needs nothing that a strict
// content security policy forbids. A page that is still loading may lack any of its text or scripts, so it is not asked.
func await[T any](p *Page, what, script string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
	defer cancel()
	gaveUp := fmt.Errorf("gave up after %s", p.Patience)
	why := gaveUp
	script = `document.readyState === "complete" ? (` + script + "\n) : null"
	for pause := 10 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		result, err := chromedp.Run(ctx, chromedp.Evaluate[*T](script))
		switch {
		case err == nil && result != nil:
			return *result
		case err == nil:
			why = gaveUp
		case ctx.Err() == nil:
			why = fmt.Errorf("%w: %w", gaveUp, err)
		}
		time.Sleep(pause)
	}
	p.fail(what, why)
	panic("unreachable")
}
