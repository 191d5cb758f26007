package demo

import (
	"slices"
	"sync/atomic"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// overdue is just over the time that a probe allows a webhook to be late.
const overdue = 21 * time.Second

// feed is the endless stream of one site's calls. Only cut may be used from more than one goroutine.
type feed struct {
	script  siteScript
	siteID  int32
	account *account
	shift   *shift
	cut     atomic.Bool // as the visitor last asked

	losing     bool      // as it is applied
	planned    time.Time // every call that begins before this is with the carrier
	ongoing    []sim.Call
	restoredAt time.Time
	checkedAt  time.Time // when somebody last rang to see that it works
}

// advance gives the carrier the calls that begin by now, and applies a cut or its end.
//
// Calls that ended in the cut are left for a sweep. But no provider's
// record shows that a caller who is still on the line has been answered, so at the
// end of a cut those calls' webhooks are returned, to be sent again.
func (f *feed) advance(now time.Time) (resend []sim.Webhook) {
	f.ongoing = slices.DeleteFunc(f.ongoing, func(c sim.Call) bool { return c.End().Before(now) })
	if now.Sub(f.planned) > time.Minute {
		f.planned = now // The machine slept. Nobody wants those hours played back.
	}
	if now.After(f.planned) {
		f.place(f.script.desk.Calls(f.planned, now, f.script.demand)...)
		f.planned = now
	}
	switch cut := f.cut.Load(); {
	case cut && !f.losing:
		// A visitor should not have to wait for the next caller and then for the
		// probe's grace. So the outage opens with a call that is already overdue.
		f.losing = true
		f.place(f.briefCall(now.Add(-overdue), 9*time.Second))
	case !cut && f.losing:
		f.losing, f.restoredAt = false, now
		resend = slices.DeleteFunc(sim.Timeline(f.account.Webhooks, f.ongoing), func(w sim.Webhook) bool { return w.At.After(now) })
		f.check(now)
	}
	return resend
}

// check rings the site, as whoever mends a feed would: only a webhook shows that it works again.
func (f *feed) check(now time.Time) {
	f.checkedAt = now
	const ringFor = 3 * time.Second // under the limit for a short abandon, so the service level ignores it
	f.place(f.briefCall(now.Add(ringFor), ringFor))
}

// briefCall is a caller who skips the menu, waits a little, and hangs up by end.
func (f *feed) briefCall(end time.Time, wait time.Duration) sim.Call {
	c := f.script.desk.Outbound(end.Add(-wait).Truncate(time.Second)) // for its id and number
	site := f.script.site
	return sim.Call{
		ID: c.ID, Line: site.Line, Patient: c.Patient, Queue: site.Queue, Phones: site.Phones,
		Start: c.Start, Wait: wait, Outcome: call.Abandoned,
	}
}

func (f *feed) place(calls ...sim.Call) {
	if len(calls) > 0 {
		calls = f.account.own(calls...)
		f.account.Carrier.Place(calls...)
		f.shift.take(calls)
		f.ongoing = append(f.ongoing, calls...)
	}
}
