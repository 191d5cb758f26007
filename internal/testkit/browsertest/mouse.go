package browsertest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const scrollToCentre = `
	el.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
	const box = el.getClientRects()[0];
	return [box.x + box.width / 2, box.y + box.height / 2];`

// guardClick keeps the next click from the page unless all of it lands on the element, and says which it was
// on the console, where the answer outlives the page. Its arguments are the element as it then is, and the click's name.
const guardClick = `
	const armed = new AbortController();
	let hit = true;
	const report = (result) => armed.signal.aborted || (armed.abort(), console.debug(%[2]q + result));
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
		addEventListener(type, (event) => {
			const wanted = %[1]s;
			hit &&= !!wanted && (wanted.contains(event.target) || event.target.closest?.("label")?.control === wanted);
			if (!hit) event.preventDefault(), event.stopImmediatePropagation();
			if (type === "click") report(hit ? "hit" : "missed");
			// There is no click when what was pressed is disabled, or has been replaced meanwhile.
			if (type === "pointerup") setTimeout(report, 0, "missed");
		}, {capture: true, signal: armed.signal});
	}`

var errMissed = errors.New("no click landed on it")

// Click presses the mouse on an element once it is visible. Use Follow where the click loads another page.
func (p *Page) Click(selector string) {
	p.t.Helper()
	click(p, "click "+selector, selector, func(press chromedp.Action[chromedp.Void]) chromedp.Action[chromedp.Void] { return press })
}

// click runs what around makes of a press on an element. A live page may move, cover or replace the element
// just as the mouse comes down. The page then gets no click, and the element is aimed at again.
func click[T any](p *Page, what, selector string, around func(press chromedp.Action[chromedp.Void]) chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
	defer cancel()
	for {
		p.clicks++
		name := fmt.Sprintf("click %d ", p.clicks)
		at := onVisible[[2]float64](p, selector, "{"+fmt.Sprintf(guardClick, firstVisible(selector), name)+scrollToCentre+"}")
		result, err := chromedp.Run(ctx, around(guardedPress(at, name)))
		if err == nil {
			return result
		}
		if !errors.Is(err, errMissed) {
			p.fail(what, err)
		}
		if time.Sleep(longestPause); ctx.Err() != nil {
			p.fail(what, errMissed)
		}
	}
}

// guardedPress clicks at a point, and returns errMissed if the guard of that name says so.
func guardedPress(at [2]float64, name string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		results := make(chan string, 1)
		err := chromedp.Listen(ctx, func(event any) {
			if said, ok := event.(*runtime.EventConsoleAPICalled); ok && len(said.Args) == 1 && len(results) == 0 {
				if result, ours := strings.CutPrefix(strings.Trim(string(said.Args[0].Value), `"`), name); ours {
					results <- result
				}
			}
		})
		if err == nil {
			err = chromedp.Do(ctx, chromedp.MouseClickXY(at[0], at[1]))
		}
		if err != nil {
			return err
		}
		select {
		case result := <-results:
			if result != "hit" {
				return errMissed
			}
			return nil
		case <-ctx.Done():
			return fmt.Errorf("the page never told of the click: %w", ctx.Err())
		}
	})
}

// Hover moves the mouse to an element once it is visible.
func (p *Page) Hover(selector string) {
	p.t.Helper()
	at := onVisible[[2]float64](p, selector, "{"+scrollToCentre+"}")
	run(p, "hover over "+selector, chromedp.MouseEvent("mouseMoved", at[0], at[1]))
}
