package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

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

func firstVisible(selector string) string {
	quoted, _ := json.Marshal(selector) // a string always encodes
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].find(el => el.checkVisibility({visibilityProperty: true}))`, quoted)
}

// onVisible waits for an element, then runs body, that of an arrow function, on it as el.
func onVisible[T any](p *Page, selector, body string) T {
	p.t.Helper()
	script := fmt.Sprintf("[%s].map(found => found ? (el => %s)(found) : null)[0]", firstVisible(selector), body)
	return await[T](p, "find a visible "+selector, script)
}

// await polls from outside the page, so it carries on through a navigation
// and needs nothing that a strict content security policy forbids.
func await[T any](p *Page, what, script string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
	defer cancel()
	gaveUp := fmt.Errorf("gave up after %s", p.Patience)
	why := gaveUp
	for ctx.Err() == nil {
		result, err := chromedp.Run(ctx, chromedp.Evaluate[*T](script))
		switch {
		case err == nil && result != nil:
			return *result
		case err == nil:
			why = gaveUp
		case ctx.Err() == nil:
			why = fmt.Errorf("%w: %w", gaveUp, err)
		}
		time.Sleep(25 * time.Millisecond)
	}
	p.fail(what, why)
	panic("unreachable")
}
