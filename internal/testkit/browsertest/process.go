package browsertest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"callvault/internal/testkit/browsertest/chromium"
)

// process is the Chromium that all open pages share, since starting one costs more than most tests do.
type process struct {
	mu      sync.Mutex
	keepers int
	browser context.Context // nil while it is not running
	quit    func()
}

var (
	shared       process
	findChromium = sync.OnceValues(chromium.Find)
)

// Keep has Chromium, once a page has started it, go on running until release is called.
// A TestMain calls it to spare a new start whenever no page happens to be open.
func Keep() (release func()) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.keepers++
	return func() {
		shared.mu.Lock()
		defer shared.mu.Unlock()
		if shared.keepers--; shared.keepers == 0 && shared.browser != nil {
			shared.quit()
			shared.browser = nil
		}
	}
}

func (p *process) start() (context.Context, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.browser != nil {
		return p.browser, nil
	}
	path, err := findChromium()
	if err != nil {
		return nil, err
	}
	allocator, quit := chromedp.NewExecAllocator(context.Background(), LaunchOptions(path)...)
	browser, closeTab := chromedp.NewContext(allocator)
	p.quit = func() {
		closeTab()
		quit()
	}
	// A deadline on this first call would go on to limit the browser's life.
	giveUp := time.AfterFunc(patience, quit)
	defer giveUp.Stop()
	if err := chromedp.Do(browser); err != nil {
		p.quit()
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	p.browser = browser
	return browser, nil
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
