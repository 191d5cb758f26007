package demo

import (
	"slices"
	"sync/atomic"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

const (
	// silenceAfter is short so that a visitor who cuts a feed soon sees the banner.
	silenceAfter = 15 * time.Second

	// longestQuiet keeps a site whose feed is whole well clear of silenceAfter.
	longestQuiet = 10 * time.Second

	// lookAhead is how far calls are planned, so that a quiet spell is seen coming.
	lookAhead = 2 * longestQuiet

	// mostHeld bounds the webhooks that a cut feed keeps. Later calls are lost whole.
	mostHeld = 2000
)

// feed is the endless stream of one site's webhooks. Only cut may be used from
// more than one goroutine.
type feed struct {
	script   script
	provider sim.Provider
	cut      atomic.Bool

	unsent  []sim.Webhook // in order of time
	planned time.Time     // every call that begins before this is planned
	covered time.Time     // up to here, no quiet spell is too long
}

// newFeed starts a feed at start. It takes over the script's unfinished calls,
// whose early webhooks are due at once, and returns the rest as history.
func newFeed(s script, provider sim.Provider, start time.Time) (*feed, []sim.Call) {
	f := &feed{script: s, provider: provider, planned: start, covered: start.Add(-longestQuiet)}
	var finished []sim.Call
	for _, c := range s.calls {
		if hooks := provider.Webhooks(c); hooks[len(hooks)-1].At.Before(start) {
			finished = append(finished, c)
		} else {
			f.add(c)
		}
	}
	return f, finished
}

// due returns the webhooks to send at now. A cut feed holds them back, as a
// stalled relay would: dropping them would leave callers on the board who have
// long hung up.
func (f *feed) due(now time.Time) []sim.Webhook {
	f.plan(now)
	if f.cut.Load() {
		return nil
	}
	n := slices.IndexFunc(f.unsent, func(w sim.Webhook) bool { return w.At.After(now) })
	if n < 0 {
		n = len(f.unsent)
	}
	hooks := slices.Clone(f.unsent[:n])
	f.unsent = slices.Delete(f.unsent, 0, n)
	return hooks
}

// putBack returns webhooks that could not be sent to the head of the feed.
func (f *feed) putBack(hooks []sim.Webhook) { f.unsent = slices.Insert(f.unsent, 0, hooks...) }

func (f *feed) plan(now time.Time) {
	if len(f.unsent) >= mostHeld {
		return
	}
	if now.Sub(f.planned) > time.Minute {
		// The machine slept or the feed was full. Nobody wants those hours played back.
		f.planned, f.covered = now, now.Add(-longestQuiet).Truncate(time.Second)
	}
	until := now.Add(lookAhead)
	if !until.After(f.planned) {
		return
	}
	for _, c := range f.script.desk.Calls(f.planned, until, f.script.demand) {
		f.add(c)
	}
	f.planned = until

	for limit := f.covered.Add(longestQuiet); limit.Before(until); limit = f.covered.Add(longestQuiet) {
		i := slices.IndexFunc(f.unsent, func(w sim.Webhook) bool { return w.At.After(f.covered) && isNews(w) })
		if i >= 0 && !f.unsent[i].At.After(limit) {
			f.covered = f.unsent[i].At
			continue
		}
		f.add(f.reminder(limit))
	}
}

// isNews leaves out TaskRouter's bookkeeping, which need not count as word from a site.
func isNews(w sim.Webhook) bool { return w.Name != "reservation.created" && w.Name != "task.completed" }

// reminder is a recorded appointment reminder. Even in a rush a real desk is
// often quiet for longer than silenceAfter. These calls fill the gaps, and being
// outbound they leave the figures for patients' calls alone.
func (f *feed) reminder(start time.Time) sim.Call {
	c := f.script.desk.Outbound(start)
	c.Outcome, c.Wait, c.Talk = call.Answered, min(c.Wait, longestQuiet), longestQuiet
	return c
}

func (f *feed) add(c sim.Call) {
	f.unsent = append(f.unsent, f.provider.Webhooks(c)...)
	sim.Sort(f.unsent)
}
