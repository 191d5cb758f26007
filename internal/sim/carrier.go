package sim

import (
	"context"
	"net/http"
	"time"
)

// Carrier is a whole simulated provider: it delivers webhooks by that provider's
// rules, and serves its API as an http.Handler. Both follow its clock, so the API
// never shows what has not happened yet. It is safe for concurrent use.
type Carrier interface {
	http.Handler
	// Place adds calls to the truth. They may lie in the past or in the future.
	Place(calls ...Call)
	// Deliver sends every webhook that is due, retries included, and returns once
	// they have been answered or given up on. A failed delivery is no error.
	Deliver(ctx context.Context)
	// SetFaults replaces the faults, for webhooks that fall due from now on.
	SetFaults(Faults)
	// FirstReport is when the first webhook about the call is due.
	FirstReport(c Call) time.Time
	// Breaches counts the requests that went over a rate limit.
	Breaches() int
}

// Faults are what goes wrong between a provider and its webhook URL.
type Faults struct {
	Drop   float64       // the share of webhooks, 0 to 1, that never arrive
	Repeat float64       // the share that arrive twice
	Delay  time.Duration // each is up to this late, which also shuffles them
	// Lost, if set, picks more webhooks that never arrive, such as all in an outage.
	Lost func(c Call, due time.Time) bool
}
