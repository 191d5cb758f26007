// Package browsertest drives a page in real headless Chromium. Every method
// waits for what it needs and fails the test if that does not come. An uncaught
// script error or a breach of the content security policy fails it too.
package browsertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Page is one tab with a profile of its own, so it shares no cookies, storage or cache with another.
// Use it from the test's goroutine.
type Page struct {
	// Patience bounds each step. It is there to end a hang, not to measure speed.
	Patience time.Duration

	t      testing.TB
	ctx    context.Context
	clicks int

	mu     sync.Mutex
	faults []string
}

const patience = 2 * time.Minute

// patientFetches keeps a busy machine from running out the time that a script gives to a request.
const patientFetches = `{
	const timeout = AbortSignal.timeout.bind(AbortSignal);
	AbortSignal.timeout = (ms) => timeout(Math.max(ms, 60000));
}`

// New opens a blank desktop-sized page in the light scheme, until the test ends.
func New(t testing.TB) *Page {
	t.Helper()
	t.Cleanup(Keep())
	browser, err := shared.start()
	if err != nil {
		t.Fatalf("browser: %v", err)
	}
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	p := &Page{Patience: patience, t: t, ctx: tab}
	t.Cleanup(closeTab)

	// A deadline on this first call would go on to limit the tab's life.
	giveUp := time.AfterFunc(patience, closeTab)
	err = chromedp.Listen(tab, p.noteFault)
	giveUp.Stop()
	if err != nil {
		t.Fatalf("browser: open a tab: %v", err)
	}
	t.Cleanup(p.reportFaults)
	// Otherwise the page would lose the focus whenever another test opened a window.
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: patientFetches})
	// chromedp would be sent every style sheet and every document, for queries that nothing here uses.
	call(p, css.Disable, cdp.Empty{})
	call(p, dom.Disable, cdp.Empty{})
	p.Size(1280, 800)
	p.Dark(false)
	return p
}

// Context is the tab's chromedp context, for what the methods do not cover.
func (p *Page) Context() context.Context { return p.ctx }

// noteFault leaves failed requests alone: tests stop servers on purpose.
func (p *Page) noteFault(event any) {
	var fault string
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		details := event.ExceptionDetails
		text := details.Text
		if details.Exception != nil {
			text += " " + details.Exception.Description + string(details.Exception.Value)
		}
		fault = fmt.Sprintf("script error at %s:%d: %s", details.URL, details.LineNumber+1, text)
	case *log.EventEntryAdded:
		if text := strings.ReplaceAll(event.Entry.Text, "-", " "); !strings.Contains(text, "Content Security Policy") {
			return
		}
		fault = fmt.Sprintf("CSP violation at %s: %s", event.Entry.URL, event.Entry.Text)
	default:
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, fault)
}

func (p *Page) reportFaults() {
	// Events come in order, so a reply proves that earlier faults have arrived.
	ctx, cancel := context.WithTimeout(p.ctx, patience/4)
	defer cancel()
	_ = chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void]("0"))

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, fault := range p.faults {
		p.t.Errorf("browser: %s", fault)
	}
}

// run performs one step, described by what.
func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.fail(what, err)
	}
	return result
}

// call sends one command of the DevTools protocol.
func call[P, R any](p *Page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	return run(p, command.Method, func(ctx context.Context, _ *chromedp.Target) (R, error) {
		return chromedp.Call(ctx, command, params)
	})
}

// fail ends the test and shows what a person at the screen would have seen.
func (p *Page) fail(what string, err error) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience/4)
	defer cancel()
	const look = `location.href + " reads:\n" + (document.body?.innerText ?? "").slice(0, 2000)`
	seen, lookErr := chromedp.Run(ctx, chromedp.Evaluate[string](look))
	if lookErr != nil {
		seen = "the page cannot be read: " + lookErr.Error()
	}
	p.t.Fatalf("browser: %s: %v\n%s", what, err, seen)
}
