//go:build linux

package faults

import (
	"math/rand/v2"
	"slices"
	"time"

	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

// One site's callers queue, and the other's ring every phone.
var sites = map[string]sim.Site{
	"north": {Line: "+12025550100", Queue: "North reception", Staff: []string{"North 1", "North 2", "North 3"}},
	"south": {Line: "+12025550101", Staff: []string{"South 1", "South 2", "South 3"}, Phones: []string{"+12025550111", "+12025550112", "+12025550113"}},
}

// traffic is an endless run of Twilio's webhooks. A call's go out together and
// in any order, so that workers contend for it. Some straggle or come again
// much later, so that calls span faults.
type traffic struct {
	random *rand.Rand
	desks  []*sim.Desk
	hour   time.Time
	ready  []sim.Webhook
	late   []sim.Webhook
}

const stragglerShare, repeatShare = 0.03, 0.05

func newTraffic(seed uint64) *traffic {
	return &traffic{
		random: rand.New(rand.NewPCG(seed, 1)),
		desks:  []*sim.Desk{sim.NewDesk(sites["north"], seed), sim.NewDesk(sites["south"], seed)},
		hour:   time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC),
	}
}

func (t *traffic) next() []byte {
	for len(t.ready) == 0 {
		t.addHour()
	}
	hook := t.ready[0]
	t.ready = t.ready[1:]
	return hook.Body()
}

func (t *traffic) addHour() {
	from, overdue := t.hour, t.late
	t.hour, t.late = from.Add(time.Hour), nil
	for _, desk := range t.desks {
		for _, c := range desk.Calls(from, t.hour, func(time.Time) float64 { return 70 }) {
			t.addCall(twiliosim.Account{}.Webhooks(c))
		}
	}
	for _, hook := range overdue {
		t.ready = slices.Insert(t.ready, t.random.IntN(len(t.ready)+1), hook)
	}
}

func (t *traffic) addCall(hooks []sim.Webhook) {
	for _, i := range t.random.Perm(len(hooks)) {
		switch chance := t.random.Float64(); {
		case chance < stragglerShare:
			t.late = append(t.late, hooks[i])
		case chance < stragglerShare+repeatShare/2:
			t.ready, t.late = append(t.ready, hooks[i]), append(t.late, hooks[i])
		case chance < stragglerShare+repeatShare:
			t.ready = append(t.ready, hooks[i], hooks[i])
		default:
			t.ready = append(t.ready, hooks[i])
		}
	}
}

// trap is the end of a call of its own, so that no real event shares its key.
func (t *traffic) trap(field string) []byte {
	hooks := twiliosim.Account{Plain: true}.Webhooks(t.desks[0].Outbound(t.hour))
	return append(hooks[len(hooks)-1].Body(), field...)
}
