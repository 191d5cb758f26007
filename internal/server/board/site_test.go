package board

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/server"
	pages "callvault/web/templates/board"
)

var monday = time.Date(2026, 3, 2, 9, 10, 0, 0, time.UTC)

func testSite(id int32, hours string) practice.Site {
	parsed, err := practice.ParseHours(hours)
	if err != nil {
		panic(err)
	}
	return practice.Site{ID: id, Slug: fmt.Sprint("s", id), Name: fmt.Sprint("Site ", id), Zone: time.UTC, Hours: parsed, TargetS: 60, ShortS: 5}
}

func waiting(from, queue string, seconds int) report.Caller {
	return report.Caller{From: from, To: "+12025550100", Queue: queue, WaitingSince: monday.Add(-time.Duration(seconds) * time.Second)}
}

func covered(callers ...report.Caller) report.SiteLive {
	return report.SiteLive{Coverage: report.Covered, Waiting: callers}
}

func TestTileSaysWhatIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		hours    string
		live     report.SiteLive
		badge    string
		note     string
		counted  bool
		answered string
	}{
		"quiet":         {"always", covered(), "Live", "", true, "0"},
		"on target":     {"always", covered(waiting("", "", 60)), "Live", "", true, "0"},
		"over target":   {"always", covered(waiting("", "", 61)), "Over target", "", true, "0"},
		"never heard":   {"always", report.SiteLive{}, "No live data", "Waiting for the first call", false, ""},
		"finished only": {"always", report.SiteLive{Coverage: report.FinishedOnly}, "Finished calls only", "only once they end", false, "0"},
		"polled":        {"always", report.SiteLive{Coverage: report.Covered, Polled: true}, "Polled", "every few seconds", true, "0"},
		"opens later":   {"mon 10:00-12:00", covered(), "Closed", "Opens at 10:00.", true, "0"},
		"opens next":    {"tue 08:30-12:00", covered(), "Closed", "Opens tomorrow at 08:30.", true, "0"},
		"opens Friday":  {"fri 08:00-12:00", covered(), "Closed", "Opens on Friday at 08:00.", true, "0"},
		"a week away":   {"mon 06:00-07:00", covered(), "Closed", "Opens on Monday 9 March at 06:00.", true, "0"},
		"never opens":   {"never", covered(), "Closed", "", true, "0"},
	} {
		v := siteState{Site: testSite(1, c.hours), SiteLive: c.live, dayKnown: true, now: monday}.view()
		if v.Tile.Badge.Text != c.badge || !strings.Contains(v.Tile.Note, c.note) || v.Tile.Counted != c.counted || v.Today.Answered != c.answered {
			t.Errorf("%s: got %+v and %+v", name, v.Tile, v.Today)
		}
	}
}

func TestCallersAreGroupedOldestFirstMaskedAndCapped(t *testing.T) {
	live := covered(
		waiting("+12025550111", "Repeats", 50), waiting("", "Desk", 40), waiting("sip:jo@clinic.example", "Repeats", 30),
		waiting("204", "", 20), waiting("+12025550115", "Desk", 10), waiting("+12025550116", "Desk", 5),
		waiting("+12025550117", "Desk", 4), waiting("+12025550118", "Results", 3),
	)
	v := siteState{Site: testSite(1, "always"), SiteLive: live, now: monday}.callers()
	var got []string
	for _, queue := range v.Queues {
		line := fmt.Sprint(queue.Name, " ", queue.Waiting, ":")
		for _, caller := range queue.Callers {
			line += " " + caller.LastDigits + caller.Label
		}
		got = append(got, line)
	}
	want := []string{"Repeats 2: 0111 Caller", "Desk 4: Withheld 0115 0116", "Ringing 1: 204"}
	if diff := cmp.Diff(want, got); diff != "" || v.More != 2 {
		t.Errorf("%d more, want 2\n%s", v.More, diff)
	}
}

func TestACallerNotYetKnownIsNotWithheld(t *testing.T) {
	if digits, label := mask(report.Caller{}); digits != "" || label != "Caller" {
		t.Errorf("got %q and %q", digits, label)
	}
}

func silence(siteIDs ...int32) trust.Verdict {
	var v trust.Verdict
	for _, id := range siteIDs {
		v.Reasons = append(v.Reasons, trust.Reason{Code: trust.Silence, SiteID: id, Message: fmt.Sprintf("Site %d is silent.", id)})
	}
	return v
}

var everyone = Audience{Scope: practice.Scope{All: true}}

func TestStaleSiteStopsItsTimersAndLeavesTheTotals(t *testing.T) {
	in := inputs{
		now: monday, sites: []practice.Site{testSite(1, "always"), testSite(2, "always")}, verdict: silence(1),
		present: map[int32]report.SiteLive{1: covered(waiting("", "", 10)), 2: covered(waiting("", "", 10))},
	}
	var p snapshot
	p.update(in)
	in.now = monday.Add(time.Minute)
	p.update(in)

	v := p.view(everyone, in.now)
	if stale, current := v.Sites[0].Tile, v.Sites[1].Tile; !stale.Stale || !stale.Longest.StoppedAt.Equal(monday) || !current.Longest.StoppedAt.IsZero() {
		t.Errorf("got %+v and %+v", stale, current)
	}
	if want := (pages.SummaryView{Sites: 2, Counted: 1, Waiting: 1, Troubled: 2, Stale: true}); v.Summary != want {
		t.Errorf("got %+v, want %+v", v.Summary, want)
	}

	in.verdict = trust.Verdict{}
	p.update(in)
	if tile := p.view(everyone, in.now).Sites[0].Tile; tile.Stale || !tile.Longest.StoppedAt.IsZero() {
		t.Errorf("still stopped: %+v", tile)
	}
}

func TestOldFiguresBecomeDashesOnALiveTile(t *testing.T) {
	var p snapshot
	p.update(inputs{
		now: monday, sites: []practice.Site{testSite(1, "always")}, present: map[int32]report.SiteLive{1: covered()},
		today: days{bySite: map[int32]report.Day{1: {Figures: report.Figures{Answered: 7}}}, readAt: monday.Add(-todayLife)},
	})
	if got := p.view(everyone, monday).Sites[0].Today.Answered; got != "" {
		t.Errorf("answered reads %q", got)
	}
}

func TestUnassignedShowsOnlyWithCallsAndOnlyToAllSites(t *testing.T) {
	in := inputs{now: monday, sites: []practice.Site{testSite(1, "always"), (&practice.Directory{}).Unassigned()}}
	var p snapshot
	p.update(in)
	if n := len(p.tilesFor(everyone)); n != 1 {
		t.Errorf("%d tiles with no unassigned call", n)
	}
	in.today = days{bySite: map[int32]report.Day{call.Unassigned: {Figures: report.Figures{Missed: 1}}}, readAt: monday}
	p.update(in)
	oneSite := Audience{Scope: practice.Scope{Sites: []int32{1}}}
	if all, one := len(p.tilesFor(everyone)), len(p.tilesFor(oneSite)); all != 2 || one != 1 {
		t.Errorf("%d tiles for all sites and %d for one", all, one)
	}
}

func TestBannerStaysShortAndInScope(t *testing.T) {
	var sites []practice.Site
	var ids []int32
	for id := int32(1); id <= 13; id++ {
		sites, ids = append(sites, testSite(id, "always")), append(ids, id)
	}
	want := []string{
		"Site 1 is silent.", "Site 2 is silent.",
		"Also not current: Site 3, Site 4, Site 5, Site 6, Site 7, Site 8, Site 9, Site 10, and 3 more.",
	}
	if diff := cmp.Diff(want, server.Banner(silence(ids...), everyone.Scope, sites).Lines); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"Site 7 is silent."}, server.Banner(silence(ids...), practice.Scope{Sites: []int32{7}}, sites).Lines); diff != "" {
		t.Error(diff)
	}
}

func TestThresholdsAreTheSitesOwn(t *testing.T) {
	for _, c := range []struct {
		waitS, callers int32
		badge          string
	}{{0, 0, "Over target"}, {89, 0, "Long wait"}, {90, 0, "Live"}, {90, 3, "Live"}, {90, 2, "Long queue"}} {
		site := testSite(1, "always")
		site.WarnWaitS, site.WarnCallers = c.waitS, c.callers
		tile := siteState{Site: site, SiteLive: covered(waiting("", "", 90), waiting("", "", 1)), now: monday}.tile()
		if tile.Badge.Text != c.badge || tile.Warns() != (c.badge != "Live") {
			t.Errorf("%+v: got %+v", c, tile)
		}
	}
}

func TestUnseenAnswersAreADashAndNotZero(t *testing.T) {
	live := report.SiteLive{Coverage: report.Covered, Polled: true, TalkingUnknown: true}
	state := siteState{Site: testSite(1, "always"), SiteLive: live, now: monday}
	var html strings.Builder
	if err := pages.Tile(state.tile(), monday).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(html.String(), `On a call</dt><dd><span class="dash"`) || !strings.HasPrefix(state.talks(nil).Note, "Not known") {
		t.Errorf("got %s and %+v", html.String(), state.talks(nil))
	}
}

func TestConversationsNameTheDeskAndMaskThePatient(t *testing.T) {
	state := siteState{Site: testSite(1, "always"), SiteLive: covered(), now: monday}
	got := state.talks([]report.Talk{
		{Direction: call.Inbound, Agent: "sip:desk.2@pbx.example", Queue: "Repeats", From: "+12025550171", To: "+12025550100"},
		{Direction: call.Outbound, Agent: "desk@clinic.example", From: "+12025550100", To: "+12025550172"},
	})
	want := []pages.TalkRow{
		{Agent: "desk.2", LastDigits: "0171", Via: "Repeats"},
		{Agent: "desk", LastDigits: "0172", Via: "Calling out"},
	}
	if diff := cmp.Diff(want, got.Rows); diff != "" {
		t.Error(diff)
	}
}
