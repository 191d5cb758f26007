package main

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

const (
	boardSites      = 200
	eventsPerSecond = 1000 // events a second
	// desksPerSite is how many simulated desks it takes for the sites to make that rate in real time.
	desksPerSite = 42
	// markersMost keeps the oldest marker from being taken for a ghost, which happens after an hour.
	markersMost = 2000
)

// boardTraffic is a stretch of a busy Monday, joined when it is already under way.
type boardTraffic struct {
	before []request // what has been said so far about the calls in progress
	during []request

	// A marker is a caller who has waited longer than any other at the site, so
	// that its one webhook must show on every board of that site. Its time of
	// joining the queue, which boards carry, tells which marker it is.
	markerEvery  int
	firstMarkerS int64
}

func (m *boardTraffic) markers() int             { return (len(m.during) + m.markerEvery - 1) / m.markerEvery }
func (m *boardTraffic) siteOf(marker int) int    { return marker % boardSites }
func (m *boardTraffic) requestOf(marker int) int { return marker * m.markerEvery }

// markerAt returns the marker that has waited since then, or a negative number for any other caller.
func (m *boardTraffic) markerAt(unixMilli int64) int { return int(m.firstMarkerS - unixMilli/1000) }

func newBoardTraffic(length time.Duration) (*boardTraffic, error) {
	const longestCall = 8 * time.Minute
	start := time.Now().Truncate(time.Second)
	var calls []sim.Call
	for site := range boardSites {
		for desk := range desksPerSite {
			made := sim.NewDesk(simulatedSite(site), uint64(desk)).Calls(start.Add(-longestCall), start.Add(2*length), steadyDemand)
			calls = append(calls, slices.DeleteFunc(made, func(c sim.Call) bool { return c.End().Before(start) })...)
		}
	}
	hooks := sim.Timeline(account, calls)
	split := slices.IndexFunc(hooks, func(w sim.Webhook) bool { return !w.At.Before(start) })
	events := max(int(length.Seconds()*eventsPerSecond), 1)
	if split < 0 || split+events > len(hooks) {
		return nil, fmt.Errorf("the desks made fewer than %d events", events)
	}

	m := &boardTraffic{markerEvery: max(50, events/markersMost+1), firstMarkerS: start.Add(-longestCall - time.Minute).Unix()}
	during := hooks[split : split+events]
	for marker := 0; m.requestOf(marker) < events; marker++ {
		// It pushes later events back, so the rate stays exact.
		during = slices.Insert(during, m.requestOf(marker), m.markerHook(marker))
	}
	var err error
	if m.before, err = sign(account, hooks[:split]); err != nil {
		return nil, err
	}
	m.during, err = sign(account, during[:events])
	return m, err
}

func (m *boardTraffic) markerHook(marker int) sim.Webhook {
	return account.Webhooks(sim.Call{
		ID: fmt.Sprintf("CA%032d", marker), Line: simulatedSite(m.siteOf(marker)).Line, Patient: "+13125550100", Queue: "Markers",
		Start: time.Unix(m.firstMarkerS-int64(marker), 0), Wait: time.Hour, Outcome: call.Abandoned,
	})[0]
}
