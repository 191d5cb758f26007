package browsertest

import (
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Size sets the window's inner size in CSS pixels.
func (p *Page) Size(width, height int) {
	p.t.Helper()
	run(p, "resize", chromedp.EmulateViewport(int64(width), int64(height)))
}

// Dark sets the colour scheme that the visitor prefers.
func (p *Page) Dark(dark bool) {
	p.t.Helper()
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}})
}

// Print returns the page as a PDF, and leaves it in its print styles until Dark is called.
func (p *Page) Print() (pdf []byte) {
	p.t.Helper()
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	return call(p, page.PrintToPDF, page.PrintToPDFParams{}).Data
}

// Screenshot saves the whole page, however long, as a PNG.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	const lossless = 100
	image := run(p, "take a screenshot", chromedp.FullScreenshot(lossless))
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, image, 0o644)
	}
	if err != nil {
		p.t.Fatalf("browser: save the screenshot: %v", err)
	}
}
