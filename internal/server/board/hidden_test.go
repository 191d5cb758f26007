package board

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call/staff"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/practice"
	pages "callvault/web/templates/board"
)

// twoSites is a board whose second site a test may change.
func twoSites() inputs {
	second := testSite(2, "always")
	second.WarnCallers = 2
	return inputs{
		now: monday, sites: []practice.Site{testSite(1, "always"), second},
		present: map[int32]report.SiteLive{1: covered(waiting("", "", 30)), 2: covered(waiting("", "", 20))},
		staff:   map[int32]staffing.Site{},
		today:   days{bySite: map[int32]report.Day{1: {}, 2: {}}, readAt: monday},
		owed:    owedCounts{bySite: map[int32]int{1: 0, 2: 0}, readAt: monday},
	}
}

// sentTo is the wall's page and every fragment of its socket.
func sentTo(t *testing.T, v auth.Viewer, in inputs) string {
	t.Helper()
	var p snapshot
	p.update(in)
	a := audience{Audience: TotalsAudience(v)}
	if err := a.publish(t.Context(), &p); err != nil {
		t.Fatal(err)
	}
	var sent bytes.Buffer
	if err := pages.Wall(p.view(a.Audience, monday)).Render(t.Context(), &sent); err != nil {
		t.Fatal(err)
	}
	sent.Write(a.summary.fragment.HTML)
	sent.Write(a.targets.fragment.HTML)
	for _, tile := range p.shown {
		f := tile.face(a.Hidden)
		sent.Write(bytes.Join([][]byte{f.tile.fragment.HTML, f.today.fragment.HTML, f.chart.fragment.HTML, f.callers.fragment.HTML}, nil))
	}
	return sent.String()
}

func TestAFigureThatALinkLeavesOutChangesNothingItIsSent(t *testing.T) {
	changes := map[auth.Figure]func(*inputs){
		auth.FigureWaiting:     func(in *inputs) { in.present[2] = covered(waiting("", "", 20), waiting("", "", 5)) },
		auth.FigureLongestWait: func(in *inputs) { in.present[2] = covered(waiting("", "", 300)) },
		auth.FigureOwed:        func(in *inputs) { in.owed.bySite[2] = 4 },
		auth.FigureStaff: func(in *inputs) {
			in.staff[2] = staffing.Site{People: []staffing.Person{{State: staff.Free, Since: monday.Add(-time.Hour)}}}
		},
		auth.FigureOnACall: func(in *inputs) {
			live := in.present[2]
			live.Talking = 3
			in.present[2] = live
		},
		auth.FigureAnswered:     func(in *inputs) { in.today.bySite[2] = report.Day{Figures: report.Figures{Answered: 7}} },
		auth.FigureHungUp:       func(in *inputs) { in.today.bySite[2] = report.Day{Figures: report.Figures{Abandoned: 7}} },
		auth.FigureServiceLevel: func(in *inputs) { in.today.bySite[2] = report.Day{Figures: report.Figures{Missed: 7}} },
		auth.FigureChart:        func(in *inputs) { in.today.bySite[2] = report.Day{HalfHours: []int64{2, 5}} },
	}
	for _, figure := range auth.Figures {
		before, after := twoSites(), twoSites()
		for _, in := range []inputs{before, after} {
			if figure == auth.FigureAnswered || figure == auth.FigureHungUp {
				in.today.bySite[2] = report.Day{Figures: report.Figures{Missed: 1}} // so that the service level is 0% both times
			}
		}
		changes[figure](&after)
		link := auth.Viewer{Role: auth.Display, Scope: everyone.Scope}
		for _, other := range auth.Figures {
			if other != figure {
				link.Figures = append(link.Figures, other)
			}
		}
		if sentTo(t, link, before) != sentTo(t, link, after) {
			t.Errorf("a link without %s can tell that it changed", figure)
		}
		if link.Figures = []auth.Figure{figure}; sentTo(t, link, before) == sentTo(t, link, after) {
			t.Errorf("a link with only %s does not show it", figure)
		}
	}
}

func TestOwedIsADashWhenItIsNotKnown(t *testing.T) {
	in := twoSites()
	delete(in.owed.bySite, 2)
	var p snapshot
	p.update(in)
	if sites := p.view(everyone, monday).Sites; sites[0].Tile.Owed != "0" || sites[1].Tile.Owed != "" {
		t.Errorf("got %q and %q", sites[0].Tile.Owed, sites[1].Tile.Owed)
	}
	in.owed.readAt = monday.Add(-todayLife)
	p.update(in)
	if got := p.view(everyone, monday).Sites[0].Tile.Owed; got != "" {
		t.Errorf("an old count reads %q", got)
	}
}

func TestTheBoardSaysWhenTargetsDiffer(t *testing.T) {
	in := twoSites()
	in.sites[1].TargetS = 90
	var p snapshot
	p.update(in)
	if v := p.view(everyone, monday); !strings.Contains(v.Targets, "from 1 min to 90 s") {
		t.Errorf("got %q", v.Targets)
	}
	if v := p.view(Audience{Scope: practice.Scope{Sites: []int32{2}}}, monday); v.Targets != "" {
		t.Errorf("one site alone is told %q", v.Targets)
	}
}

func TestTheChartShadesAnOutage(t *testing.T) {
	midnight := monday.Truncate(24 * time.Hour)
	day := report.Day{HalfHours: []int64{0, 0, 3, 0, 2}, Gaps: []practice.Period{{From: midnight.Add(40 * time.Minute), To: midnight.Add(90 * time.Minute)}}}
	var html strings.Builder
	v := siteState{Site: testSite(1, "always"), SiteLive: covered(), day: day, dayKnown: true, dayReadAt: monday, now: monday}.chart()
	if err := pages.Chart(v).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	if v.From != "00:30" || !strings.Contains(html.String(), `class="outage" d="M0 40V0H28V40z"`) || strings.Contains(html.String(), `"M2 40`) {
		t.Errorf("got %s", html.String())
	}
}
