package demo

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

var monday = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func TestNoSiteFallsSilent(t *testing.T) {
	live, _ := newTraffic(twiliosim.Account{}, monday, time.UTC)
	for slug, f := range live.feeds {
		heard := monday
		for now := monday; now.Before(monday.Add(3 * time.Hour)); now = now.Add(500 * time.Millisecond) {
			if slices.ContainsFunc(f.due(now), isNews) {
				heard = now
			}
			if now.Sub(heard) > longestQuiet {
				t.Fatalf("%s was quiet from %s to %s", slug, heard, now)
			}
		}
	}
}

func TestACutFeedLosesNothing(t *testing.T) {
	whole, _ := newTraffic(twiliosim.Account{}, monday, time.UTC)
	cut, _ := newTraffic(twiliosim.Account{}, monday, time.UTC)
	cut.SetFeedCut("north", true)
	if !cut.FeedCut("north") || cut.FeedCut("west") || cut.FeedCut("nowhere") {
		t.Fatal("the wrong feeds are cut")
	}
	var want []sim.Webhook
	now := monday
	for range 600 {
		now = now.Add(time.Second)
		want = append(want, whole.feeds["north"].due(now)...)
		if len(cut.feeds["north"].due(now)) > 0 {
			t.Fatal("a cut feed sent a webhook")
		}
	}
	cut.SetFeedCut("north", false)
	got := cut.feeds["north"].due(now)
	if !slices.EqualFunc(want, got, func(a, b sim.Webhook) bool { return slices.Equal(a.Body(), b.Body()) }) {
		t.Errorf("restoring sent %d webhooks; want the %d that were held", len(got), len(want))
	}
}

func TestAFeedCutForADayStaysSmallAndRecovers(t *testing.T) {
	live, _ := newTraffic(twiliosim.Account{}, monday, time.UTC)
	f, end := live.feeds["north"], monday.Add(24*time.Hour)
	f.cut.Store(true)
	for now := monday; now.Before(end); now = now.Add(10 * time.Second) {
		f.due(now)
	}
	f.cut.Store(false)
	if held := len(f.due(end)); held > 2*mostHeld {
		t.Errorf("%d webhooks were held", held)
	}
	if len(f.due(end.Add(time.Second))) == 0 {
		t.Error("the restored feed is silent")
	}
}

func TestEverySiteHasFiguresAtAnyHourInAnyZone(t *testing.T) {
	for _, name := range []string{"", "UTC", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati", "No/Where"} {
		for hour := range 24 {
			start := monday.Add(time.Duration(hour)*time.Hour + 30*time.Second)
			zone := chooseZone(start, name)
			for _, s := range opening(start, zone) {
				if !slices.ContainsFunc(s.calls, func(c sim.Call) bool {
					return !c.Outbound && c.Outcome == call.Answered && c.End().Before(start) && c.Start.In(zone).Day() == start.In(zone).Day()
				}) {
					t.Errorf("%s has answered nobody today at %s", s.site.slug, start.In(zone))
				}
			}
		}
	}
}
