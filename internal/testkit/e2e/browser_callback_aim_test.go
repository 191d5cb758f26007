package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/uuid"

	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/testkit/browsertest"
)

var colleague = callback.Actor{Name: "colleague@clinic.example", Scope: practice.Scope{All: true}}

// recordAsColleague saves an outcome on the row with that selector.
func (c *clinic) recordAsColleague(row string, outcome callback.Outcome) {
	c.t.Helper()
	id := uuid.MustParse(strings.TrimPrefix(row, "#callback-"))
	if _, err := callback.NewService(c.Pool, c.clock.Now).Record(c.t.Context(), colleague, id, outcome, "by a colleague"); err != nil {
		c.t.Fatal(err)
	}
}

func (d callbackDesk) centreOf(selector string) [2]float64 {
	return browsertest.Value[[2]float64](d.Page, fmt.Sprintf(`(b => [b.x + b.width / 2, b.y + b.height / 2])(document.querySelector(%q).getClientRects()[0])`, selector))
}

// mouse moves to a point without scrolling, and there makes the clicks with these counts: 2 is the second of a double click.
func (d callbackDesk) mouse(t *testing.T, at [2]float64, counts ...int) {
	t.Helper()
	actions := []chromedp.Action[chromedp.Void]{chromedp.MouseEvent("mouseMoved", at[0], at[1])}
	for _, count := range counts {
		actions = append(actions, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count)))
	}
	for _, action := range actions {
		if _, err := chromedp.Run(d.Context(), action); err != nil {
			t.Fatal(err)
		}
	}
}

func (d callbackDesk) expectDialled(t *testing.T, want string) {
	t.Helper()
	if got := d.Eval(`dialled.join()`); got != want {
		t.Errorf("dialled %q, want %q", got, want)
	}
}

func TestBrowserOnlyThePatientAimedAtIsDialled(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	var rows []string
	for i := range 6 {
		rows = append(rows, c.play(c.script(clinicNorthLine, fmt.Sprint("+1202555734", i))))
	}
	desk := c.openCallbacks(c.Address, "desk@clinic.example")
	desk.Size(1280, 1200)
	desk.waitForText(rows[5], "555-7345")
	desk.catchDialling()
	const still = `!document.querySelector("[data-moved]")`

	t.Log("rows above the pointer close, and grow")
	desk.WaitFor(still)
	at := desk.centreOf(rows[2] + "-number")
	desk.mouse(t, at)
	c.recordAsColleague(rows[0], callback.Spoke)
	c.recordAsColleague(rows[1], callback.Retry)
	desk.waitUntilGone(rows[0])
	desk.waitForText(rows[1], "by a colleague")
	desk.mouse(t, at, 1)
	desk.expectDialled(t, "tel:+12025557342")
	desk.waitForText(rows[2], "Yours until")
	desk.waitForReply("is yours for")

	t.Log("the row under the pointer closes")
	desk.WaitFor(still)
	at = desk.centreOf(rows[1] + "-number")
	desk.mouse(t, at)
	c.recordAsColleague(rows[1], callback.Spoke)
	desk.waitUntilGone(rows[1])
	desk.mouse(t, at, 1)
	desk.expectDialled(t, "tel:+12025557342")

	t.Log("Enter twice on Save")
	desk.Click(rows[2] + ` [value="spoke"]`)
	desk.Type(rows[2]+" textarea", "Booked")
	desk.Press("\t\r")
	desk.waitUntilGone(rows[2])
	desk.Press("\r")
	desk.mouse(t, [2]float64{1, 1})
	desk.WaitFor(`!document.querySelector(".gone")`)
	desk.Press("\r")

	t.Log("a slow double click on Claim")
	desk.WaitFor(still)
	at = desk.centreOf(rows[4] + "-claim")
	desk.mouse(t, at, 1)
	desk.waitForText(rows[4], "Yours until")
	desk.waitForReply("is yours for")
	desk.mouse(t, at, 2, 1)
	desk.expectDialled(t, "tel:+12025557342")

	t.Log("a click on a row that has just moved")
	desk.Eval(fmt.Sprintf(`document.querySelector(%q).dataset.moved = ""; clearTimeout(document.querySelector(%[1]q).settling)`, rows[5]))
	desk.Click(rows[5] + "-number")
	desk.waitForReply("The list moved")
	desk.expectDialled(t, "tel:+12025557342")
	if got := desk.Eval(`[...document.querySelectorAll(".mine")].map((row) => "#" + row.id).join()`); got != rows[4] {
		t.Errorf("the claimed rows are %s, want %s", got, rows[4])
	}
}

func TestBrowserARowInHandStaysAndSaysWhatBecameOfIt(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	claimed, noted := c.play(c.script(clinicNorthLine, "+12025557341")), c.play(c.script(clinicNorthLine, "+12025557342"))
	// A page of older callers puts these two on the second.
	exec := func(sql string) {
		t.Helper()
		if _, err := c.Pool.Exec(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}
	exec(`CREATE TEMP TABLE older ON COMMIT DROP AS SELECT c.* FROM (SELECT * FROM calls LIMIT 1) c, generate_series(1, 100);
		UPDATE older SET id = gen_random_uuid(), started_at = started_at - interval '1 h', ended_at = ended_at - interval '1 h', queue = 'older';
		UPDATE older SET from_number = id::text;
		INSERT INTO calls SELECT * FROM older`)
	desk := c.openCallbacks(c.Address, "desk@clinic.example")
	desk.Follow("#callback-next")
	desk.WaitFor(`document.body.dataset.connection === "live"`)
	desk.aim(claimed + "-claim")
	desk.waitForText(claimed, "Yours until")
	desk.waitForReply("is yours for")
	desk.Click(noted + " summary")
	desk.Type(noted+" textarea", "Half a note")

	exec(`DELETE FROM calls WHERE queue = 'older'`)
	desk.WaitFor(`document.title.startsWith("(2) ")`)
	if !desk.Visible(claimed+"-dial") || !desk.Visible(noted+"-claim") || desk.Visible(".left, .gone") {
		t.Errorf("rows that moved to the first page show %q", desk.Text("#callbacks"))
	}

	c.recordAsColleague(noted, callback.WrongNumber)
	desk.waitForText(noted, "Colleague recorded “Wrong number”")
	desk.Click(noted + ` [value="spoke"]`)
	desk.Click(noted + ` [value="record"]`)
	desk.waitUntilGone(noted)
	desk.Click(`#callback-notice [value="reopen"]`)
	desk.waitForReply("(202) 555-7342 stays off the list. Colleague recorded")
	desk.WaitFor(`document.getElementById("callback-notice").hidden`)
}
