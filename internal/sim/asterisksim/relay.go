package asterisksim

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"callvault/internal/sim"
)

const beatEvery = 5 * time.Second

// relay is a sim.Carrier and a sim.StaffCarrier. While the faults swallow its heartbeats, its
// line is down, and it keeps its batches. Those that they swallow at any other time it never heard.
type relay struct {
	http.Handler // It has no API.
	batches      Batches
	setup        sim.Setup
	outbox       *sim.Outbox

	mu     sync.Mutex
	faults sim.Faults
	spool  []sim.Webhook
	beatAt time.Time
}

func newRelay(batches Batches, s sim.Setup) *relay {
	return &relay{Handler: http.NotFoundHandler(), batches: batches, setup: s, outbox: sim.NewOutbox(1)}
}

func (r *relay) Place(calls ...sim.Call) {
	for _, c := range calls {
		r.outbox.Add(c, r.batches.Webhooks)
	}
}

func (r *relay) PlaceStaff(changes ...sim.StaffChange) {
	for _, change := range changes {
		r.outbox.Add(change.Call(), func(sim.Call) []sim.Webhook { return r.batches.StaffWebhooks(change) })
	}
}

func (r *relay) SetFaults(f sim.Faults) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = f
	r.outbox.SetFaults(f)
}

func (r *relay) FirstReport(c sim.Call) time.Time { return c.Start }

func (r *relay) Breaches() int { return 0 }

func (r *relay) Deliver(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.setup.Now()
	down := r.faults.Lost != nil && slices.ContainsFunc(r.setup.Offices, func(o sim.Office) bool { return r.faults.Lost(sim.Call{Line: o.Line, Start: now}, now) })
	for _, due := range r.outbox.Due(now) {
		if down || !due.Lost {
			r.spool = append(r.spool, due.Webhook)
		}
	}
	for ; !down && len(r.spool) > 0; r.spool = r.spool[1:] {
		if sim.Send(ctx, r.batches, r.spool[0]) != nil {
			return
		}
	}
	beat := sim.Webhook{At: now, Name: "heartbeat", Body: func() []byte {
		return fmt.Appendf(nil, `{"heartbeat":"current","sent_at":%q}`, r.setup.Now().UTC().Format(time.RFC3339Nano))
	}}
	if !down && now.Sub(r.beatAt).Abs() >= beatEvery && sim.Send(ctx, r.batches, beat) == nil {
		r.beatAt = now
	}
}
