package main

import (
	"bytes"
	"context"
	"time"

	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

// request is a signed webhook as it goes down the wire.
type request []byte

var account = twiliosim.Account{URL: publicURL + hookPath, Token: authToken}

const (
	callsPerHour = 50 // at each site, which keeps three receptionists busy
	// leastEventsPerCall is below the true mean, so that webhooksOf always gives enough.
	leastEventsPerCall = 5
)

func steadyDemand(time.Time) float64 { return callsPerHour }

// webhooksOf returns at least so many webhooks of whole calls, interleaved in order
// of time and all in the past. Each seed gives different calls.
func webhooksOf(sites, events int, seed uint64) []sim.Webhook {
	length := time.Duration(float64(events) / float64(leastEventsPerCall*callsPerHour*sites) * float64(time.Hour))
	end := time.Now().Add(-15 * time.Minute) // by now the last of them has hung up
	var calls []sim.Call
	for site := range sites {
		desk := sim.NewDesk(simulatedSite(site), seed)
		calls = append(calls, desk.Calls(end.Add(-length-time.Hour/time.Duration(sites)), end, steadyDemand)...)
	}
	return sim.Timeline(account, calls)
}

// traffic returns that many distinct events, ready to send.
func traffic(sites, events int, seed uint64) ([]request, error) {
	hooks := webhooksOf(sites, events, seed)
	return sign(account, hooks[:min(events, len(hooks))])
}

func sign(a twiliosim.Account, hooks []sim.Webhook) ([]request, error) {
	requests := make([]request, len(hooks))
	var wire bytes.Buffer
	for i, hook := range hooks {
		r, err := a.Request(context.Background(), hook)
		if err != nil {
			return nil, err
		}
		wire.Reset()
		if err := r.Write(&wire); err != nil {
			return nil, err
		}
		requests[i] = bytes.Clone(wire.Bytes())
	}
	return requests, nil
}
