package e2e

import (
	"fmt"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserVoicemailPlaysOnWhileTheListChanges(t *testing.T) {
	t.Parallel()
	w := openMailWorld(t, twilioKind(twiliosim.Options{}))
	c := w.leave(1)[0]
	w.AddUser("desk@clinic.example", auth.Staff, w.sites["north"])
	page := browsertest.New(t)
	page.SignIn(w.Address, "desk@clinic.example", apptest.Password)
	page.Go(w.Address + "/callbacks")
	page.WaitFor(`document.body.dataset.connection === "live"`)
	if n := w.carrier.(*twiliosim.Carrier).Requests(); n > 0 {
		t.Errorf("the list made %d requests of the provider", n)
	}

	// From the start, or the message could end while the test is held up.
	page.Eval(`addEventListener("loadstart", (event) => (event.target.loop = true), true)`)
	page.Click(`.callback [data-voicemail="audio"]`)
	page.WaitFor(`(window.player = document.querySelector("#voicemail-panel audio"))?.currentTime > 0`)
	page.Eval(`player.currentTime = 4`)
	page.WaitFor(`player.duration === 6 && player.seekable.end(0) === 6 && !player.seeking`)

	page.Click(`#voicemail-panel [data-voicemail="transcript"]`)
	page.WaitFor(fmt.Sprintf(`document.querySelector("#voicemail-panel blockquote")?.textContent === %q`, c.Transcript()))
	w.leave(1)
	page.WaitFor(`document.querySelectorAll(".callback").length === 2`)
	if page.Eval(`player.isConnected && !player.paused`) != "true" {
		t.Error("the transcript or the new row stopped the message")
	}
	w.wantAudited("voicemail.listen done", "voicemail.read done")

	page.Click(`#voicemail-panel > button`)
	page.WaitFor(`player.paused && document.activeElement.matches('.callback [data-voicemail="audio"]')`)

	// The call's page offers it too, and its link leads to a page that needs no script.
	page.Go(w.Address + strings.TrimSuffix(w.path(c), "/voicemail"))
	page.Go(browsertest.Value[string](page, `document.querySelector('[data-voicemail="audio"]').href`))
	page.WaitFor(`document.querySelector("audio").duration === 6`)
	page.Follow(`[data-voicemail="transcript"]`)
	if got := page.Text("blockquote"); got != c.Transcript() {
		t.Errorf("the page has %q", got)
	}
}
