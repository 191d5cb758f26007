package main

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"

	"callvault/internal/testkit/browsertest"
	"callvault/internal/testkit/browsertest/chromium"
)

// openBrowser starts headless Chromium, which can reach nothing but this machine, and returns its tab.
func openBrowser(ctx context.Context) (tab context.Context, closeBrowser func(), err error) {
	path, err := chromium.Find()
	if err != nil {
		return nil, nil, err
	}
	browser, quit := chromedp.NewExecAllocator(ctx, append(browsertest.LaunchOptions(path), chromedp.WindowSize(1280, 800))...)
	tab, closeTab := chromedp.NewContext(browser)
	closeBrowser = func() { closeTab(); quit() }
	// A deadline on the first action would go on to limit the browser's life.
	giveUp := time.AfterFunc(2*time.Minute, quit)
	defer giveUp.Stop()
	if err := chromedp.Do(tab, chromedp.Navigate("about:blank")); err != nil {
		closeBrowser()
		return nil, nil, fmt.Errorf("start %s: %w", path, err)
	}
	return tab, closeBrowser, nil
}

// openBoard signs in, and returns once the board's socket is live.
func openBoard(tab context.Context, address, email, password string) error {
	ctx, cancel := context.WithTimeout(tab, time.Minute)
	defer cancel()
	err := chromedp.Do(ctx,
		chromedp.Navigate("http://"+address+"/login"),
		chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
			const form = document.querySelector('[name="password"]').form;
			form.elements.email.value = %q;
			form.elements.password.value = %q;
		}`, email, password)),
	)
	if err == nil {
		_, err = chromedp.RunResponse(ctx, chromedp.Evaluate[chromedp.Void](`document.querySelector('[name="password"]').form.submit()`))
	}
	if err == nil {
		_, err = chromedp.Run(ctx, chromedp.Evaluate[bool](`new Promise((live) =>
			setInterval(() => document.body.dataset.connection === "live" && live(true), 100))`, chromedp.EvalAwaitPromise))
	}
	if err != nil {
		return fmt.Errorf("open the board: %w", err)
	}
	return nil
}
