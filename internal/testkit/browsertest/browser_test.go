package browsertest_test

import (
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"callvault/internal/testkit/browsertest"
)

func site(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	serve := func(pattern, kind, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.Header().Set("Content-Security-Policy", "default-src 'self'")
			_, _ = io.WriteString(w, body)
		})
	}
	serve("GET /login", "text/html", `<form method="post"><input name="email" value="old"><input name="password" type="password"><button>Sign in</button></form>`)
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("email") != "a@example.com" || r.FormValue("password") != "open sesame!" {
			http.Error(w, "Wrong password", http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	serve("GET /{$}", "text/html", `<h1>Board</h1><p id="late" hidden>Here now</p>`+strings.Repeat("<br>", 100)+
		`<button>Show</button><a href="/gone">Gone</a><script src="/app.js"></script>`)
	serve("GET /app.js", "text/javascript", `document.querySelector("button").onclick = () => setTimeout(() => late.hidden = false, 50)`)
	serve("GET /inline", "text/html", `<p style="color: red">Inline</p>`)
	serve("GET /throws", "text/html", `<script src="/throws.js"></script>`)
	serve("GET /throws.js", "text/javascript", `throw new Error("kaboom")`)
	serve("GET /shifts", "text/html", `<p><button id="wrong">Wrong</button></p><p><button id="right">Right</button></p><script src="/shifts.js"></script>`)
	// The first press finds the other button in this one's place, and this one is replaced during the second.
	serve("GET /shifts.js", "text/javascript", `const clicked = [];
		addEventListener("click", (event) => clicked.push(event.target.id));
		right.scrollIntoView = () => {
			delete right.scrollIntoView;
			queueMicrotask(() => wrong.parentElement.before(right.parentElement));
		};
		right.onmousedown = () => right.replaceWith(right.cloneNode(true));`)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAVisitUnderAStrictPolicy(t *testing.T) {
	base := site(t)
	page := browsertest.New(t)
	page.SignIn(base, "a@example.com", "open sesame!")
	if got := page.Text("h1"); got != "Board" || page.Visible("#late") {
		t.Fatalf("heading %q, #late visible %v", got, page.Visible("#late"))
	}
	page.Click("button")
	page.WaitFor(`!document.querySelector("#late").hidden`)
	if got := page.Text("#late"); got != "Here now" {
		t.Errorf("#late reads %q", got)
	}

	page.Size(390, 700)
	page.Dark(true)
	for script, want := range map[string]string{
		`innerWidth`: "390",
		`matchMedia("(prefers-color-scheme: dark)").matches`: "true",
		`Promise.resolve("later")`:                           "later",
		`null`:                                               "null",
		`undefined`:                                          "",
	} {
		if got := page.Eval(script); got != want {
			t.Errorf("%s = %q, want %q", script, got, want)
		}
	}

	path := filepath.Join(t.TempDir(), "shots", "board.png")
	page.Screenshot(path)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if size, err := png.DecodeConfig(file); err != nil || size.Width != 390 || size.Height <= 700 {
		t.Errorf("screenshot is %dx%d (%v), want the whole page at 390 wide", size.Width, size.Height, err)
	}

	if status := page.Follow("a"); status != http.StatusNotFound {
		t.Errorf("the dead link gave %d", status)
	}
}

func TestAClickLandsOnceOnWhatWasAimedAt(t *testing.T) {
	page := browsertest.New(t)
	page.Go(site(t) + "/shifts")
	page.Click("#right")
	if got := page.Eval("clicked.join()"); got != "right" {
		t.Errorf("the page got clicks on %q", got)
	}
}

func TestPagesShareNothingAndEachHasTheFocus(t *testing.T) {
	base := site(t)
	first, second := browsertest.New(t), browsertest.New(t)
	first.Go(base)
	first.Eval(`document.cookie = "who=first"; localStorage.who = "first"`)
	second.Go(base)
	const state = `[document.cookie, localStorage.length, document.hasFocus(), document.hidden].join()`
	if a, b := first.Eval(state), second.Eval(state); a != "who=first,1,true,false" || b != ",0,true,false" {
		t.Errorf("the pages have %q and %q", a, b)
	}
}

// spy takes the failures that a Page would have given a real test.
type spy struct {
	testing.TB
	failures strings.Builder
}

func (s *spy) Errorf(format string, args ...any) { fmt.Fprintf(&s.failures, format+"\n", args...) }

func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func TestFaultsFailTheTestAndSayWhy(t *testing.T) {
	base := site(t)
	var s spy
	t.Run("visit", func(t *testing.T) {
		s.TB = t
		var page *browsertest.Page
		for _, step := range []func(){
			func() { page = browsertest.New(&s) },
			func() { page.Go(base + "/throws") },
			func() { page.SignIn(base, "a@example.com", "guess") },
			func() { page.Go(base + "/inline") },
			func() {
				page.Patience = 100 * time.Millisecond
				page.WaitFor("window.never")
			},
		} {
			done := make(chan struct{})
			go func() {
				defer close(done)
				step()
			}()
			<-done
			if page == nil {
				t.Fatal(s.failures.String())
			}
		}
	})
	for _, want := range []string{"kaboom", "CSP violation", "refused with status 401", "Wrong password", "wait for window.never", "/inline reads:\nInline"} {
		if !strings.Contains(s.failures.String(), want) {
			t.Errorf("no failure mentions %q in:\n%s", want, &s.failures)
		}
	}
}
