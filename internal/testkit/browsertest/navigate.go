package browsertest

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Go loads a page and returns its HTTP status.
func (p *Page) Go(url string) int {
	p.t.Helper()
	status := run(p, "go to "+url, func(ctx context.Context, _ *chromedp.Target) (int64, error) {
		replies := make(chan *network.EventResponseReceived, 16)
		err := chromedp.Listen(ctx, func(event any) {
			if reply, ok := event.(*network.EventResponseReceived); ok && reply.Type == network.ResourceTypeDocument && len(replies) < cap(replies) {
				replies <- reply
			}
		})
		if err != nil {
			return 0, err
		}
		went, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
		if err == nil && went.ErrorText != "" {
			err = errors.New(went.ErrorText)
		}
		for err == nil {
			select {
			case reply := <-replies:
				// The page that is being left may have begun to load another by itself.
				if reply.LoaderID == went.LoaderID {
					return reply.Response.Status, nil
				}
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return 0, err
	})
	await[bool](p, "load "+url, "true")
	return int(status)
}

// Follow is Click for a link or button that loads a page. It waits for that page, and returns its HTTP status.
func (p *Page) Follow(selector string) int {
	p.t.Helper()
	return click(p, "follow "+selector, selector, loadBy)
}

// loadBy gives the status of the page that trigger loads, or 0 if nothing was fetched.
func loadBy(trigger chromedp.Action[chromedp.Void]) chromedp.Action[int] {
	return func(ctx context.Context, _ *chromedp.Target) (int, error) {
		response, err := chromedp.RunResponse(ctx, trigger)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("no page loaded: %w", err)
		}
		if response == nil {
			return 0, err
		}
		return int(response.Status), err
	}
}
