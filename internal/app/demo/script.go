package demo

import (
	"math"
	"slices"
	"time"

	"callvault/internal/practice"
	"callvault/internal/sim"
)

const (
	historyDays = 14

	// The rush builds up over this long before the demo starts, so that queues
	// have formed and every site has figures for today at any hour.
	buildUp = 25 * time.Minute

	// Afterwards it falls and rises with this period, for as long as the demo runs.
	rushCycle = 30 * time.Minute
)

// siteScript is the calls of one site that began before the demo did, and the model
// that makes the later ones.
type siteScript struct {
	site   site
	calls  []sim.Call
	desk   *sim.Desk
	demand sim.Demand
}

// opening returns each site's rush up to start. Chance sometimes leaves the
// queues short at that very moment, so it tries seeds until they are not.
func opening(start time.Time, zone *time.Location) []siteScript {
	for seed := uint64(1); ; seed++ {
		scripts := make([]siteScript, len(sites))
		for i, s := range sites {
			desk, demand := sim.NewDesk(s.Site, seed), rush(s, start, zone)
			scripts[i] = siteScript{site: s, desk: desk, demand: demand, calls: desk.Calls(start.Add(-buildUp), start, demand)}
		}
		if queuesAt(scripts, start) >= 4 {
			return scripts
		}
	}
}

// queuesAt counts the sites where somebody is waiting at t, and still will be
// once a visitor has signed in.
func queuesAt(scripts []siteScript, t time.Time) int {
	queues := 0
	for _, s := range scripts {
		if slices.ContainsFunc(s.calls, func(c sim.Call) bool {
			return !c.Outbound && c.WaitStart().Before(t) && c.WaitEnd().After(t.Add(30*time.Second))
		}) {
			queues++
		}
	}
	return queues
}

// rush is the demand on s from buildUp before start onwards. It peaks at start.
func rush(s site, start time.Time, zone *time.Location) sim.Demand {
	// Redials, which the desk adds, make up the rest of the rush's calls.
	peak := 0.9 * s.share() * sim.RushCalls / sim.RushLength.Hours()
	usual := usualDemand(s, start, zone)
	return func(t time.Time) float64 {
		since := t.Sub(start)
		if since < 0 {
			return max(usual(t), peak*min(1, 1.5*(1+since.Seconds()/buildUp.Seconds())))
		}
		return peak * (0.8 + 0.2*math.Cos(2*math.Pi*since.Seconds()/rushCycle.Seconds()))
	}
}

// busyDay compares the demo's own day with a Wednesday, so that its rush does not dwarf the hours before.
const busyDay = 2

// firstCallHour keeps the night out of that day, since a tile's chart begins at the first call.
const firstCallHour = 7

// usualDemand is the demand on s apart from the rush. The day on which the demo starts is a busy working day, even at a weekend.
func usualDemand(s site, start time.Time, zone *time.Location) sim.Demand {
	week, today := sim.PracticeWeek(s.perDay, zone), practice.DateOf(start.In(zone))
	return onceAMinute(func(t time.Time) float64 {
		switch t = t.In(zone); {
		case practice.DateOf(t) != today:
			return week(t)
		case t.Hour() < firstCallHour:
			return 0
		}
		return busyDay * week(t.AddDate(0, 0, int(time.Wednesday-t.Weekday())))
	})
}

// onceAMinute is for a demand that holds through each minute. A desk asks about
// every second, and working out the date was most of the cost of making the history.
func onceAMinute(demand sim.Demand) sim.Demand {
	minute, perHour := int64(math.MinInt64), 0.0
	return func(t time.Time) float64 {
		if now := t.Unix() / 60; now != minute {
			minute, perHour = now, demand(t)
		}
		return perHour
	}
}

// historyStart is midnight, historyDays before today.
func historyStart(start time.Time, zone *time.Location) time.Time {
	year, month, day := start.In(zone).Date()
	return time.Date(year, month, day-historyDays, 0, 0, 0, 0, zone)
}
