// Package browsertest drives a page in real headless Chromium. Every method
// waits for what it needs and fails the test if that does not come. An uncaught
// script error or a breach of the content security policy fails it too.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"callvault/internal/testkit/browsertest/chromium"
)

// Page is one tab in a browser of its own, so it shares no cookies with another.
// Use it from the test's goroutine.
type Page struct {
	// Patience bounds each step. It is there to end a hang, not to measure speed.
	Patience time.Duration

	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	faults []string
}

var findChromium = sync.OnceValues(chromium.Find)

// New opens a blank desktop-sized page in the light scheme, until the test ends.
func New(t testing.TB) *Page {
	t.Helper()
	path, err := findChromium()
	if err != nil {
		t.Fatalf("browser: %v", err)
	}
	// Not the test's context, which ends before the cleanup below has run.
	browser, closeBrowser := chromedp.NewExecAllocator(context.Background(), LaunchOptions(path)...)
	tab, closeTab := chromedp.NewContext(browser)
	p := &Page{Patience: time.Minute, t: t, ctx: tab}
	t.Cleanup(closeBrowser)
	t.Cleanup(closeTab)

	// A deadline on this first call would go on to limit the browser's life.
	giveUp := time.AfterFunc(2*time.Minute, closeBrowser)
	err = chromedp.Listen(tab, p.noteFault)
	giveUp.Stop()
	if err != nil {
		t.Fatalf("browser: start %s: %v", path, err)
	}
	t.Cleanup(p.reportFaults)
	p.Size(1280, 800)
	p.Dark(false)
	return p
}

// LaunchOptions starts the Chromium at path headless, able to reach nothing but this machine.
func LaunchOptions(path string) []chromedp.ExecAllocatorOption {
	return append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		// Chromium will not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("hide-scrollbars", true),
		// The first two are chromedp's choice. The others are pages for an address bar that nobody sees, and take most of a launch.
		chromedp.Flag("disable-features", "Translate,BlinkGenPropertyTrees,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
		// Neither the browser nor a page under test may reach beyond this machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
	)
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
	ctx, cancel := context.WithTimeout(p.ctx, 10*time.Second)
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

// fail ends the test and shows what a person at the screen would have seen.
func (p *Page) fail(what string, err error) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, 10*time.Second)
	defer cancel()
	const look = `location.href + " reads:\n" + (document.body?.innerText ?? "").slice(0, 2000)`
	seen, lookErr := chromedp.Run(ctx, chromedp.Evaluate[string](look))
	if lookErr != nil {
		seen = "the page cannot be read: " + lookErr.Error()
	}
	p.t.Fatalf("browser: %s: %v\n%s", what, err, seen)
}
