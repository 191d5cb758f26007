package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"callvault/internal/call"
)

// Site is a reception desk and how calls reach it.
type Site struct {
	Line  string // the number that patients dial
	Queue string // callers wait here; if empty, Phones ring instead

	Staff  []string // the receptionists, at least one
	Phones []string // one for each receptionist, where there is no queue
}

// How patients and receptionists behave.
const (
	withheldShare  = 0.07
	menuShare      = 0.03 // hang up during the greeting
	redialShare    = 0.55 // of those who did not get through
	messageShare   = 0.7  // of those offered the mailbox
	outboundShare  = 0.1  // calls made for each call received
	atCounterShare = 0.25 // a receptionist who is off the phone is seeing to a patient

	talkMedian     = 85 * time.Second
	patienceMedian = 150 * time.Second
	queueLimit     = 6 * time.Minute // then the mailbox
	ringLimit      = 75 * time.Second
)

// Desk is a queueing model of one site: callers are taken in turn by the first
// receptionist to come free, unless their patience or the phone system's runs
// out first. It remembers who is busy and who will ring again, so it must be
// asked about time in order.
type Desk struct {
	site    Site
	rng     *rand.Rand
	freeAt  []time.Time // for each receptionist
	redials []redial
}

type redial struct {
	at      time.Time
	patient string
}

// NewDesk returns an idle desk. The same site and seed give the same calls.
func NewDesk(site Site, seed uint64) *Desk {
	return &Desk{site: site, rng: newRand(seed, site.Line), freeAt: make([]time.Time, len(site.Staff))}
}

// Calls returns the calls that begin at or after from and before to, oldest first.
func (d *Desk) Calls(from, to time.Time, demand Demand) []Call {
	var calls []Call
	for t := from.Add(time.Second - 1).Truncate(time.Second); t.Before(to); t = t.Add(time.Second) {
		perHour := demand(t)
		if patient, ok := d.redialDue(t); ok {
			calls = append(calls, d.receive(t, patient, d.onDuty(perHour)))
		}
		switch chance := d.rng.Float64() * 3600; {
		case chance < perHour:
			calls = append(calls, d.receive(t, d.newPatient(), d.onDuty(perHour)))
		case chance < perHour*(1+outboundShare):
			calls = append(calls, d.Outbound(t))
		}
	}
	return calls
}

// Outbound returns a call from the site to a patient. Clinicians make these, so
// they keep no receptionist busy.
func (d *Desk) Outbound(start time.Time) Call {
	c := d.newCall(start, patientNumber(d.rng))
	c.Outbound = true
	if d.rng.Float64() < 0.2 {
		c.Outcome, c.Wait = call.Missed, 30*time.Second
		return c
	}
	c.Outcome, c.Wait, c.Talk = call.Answered, between(d.rng, 4, 18), around(d.rng, talkMedian, 0.6)
	return c
}

func (d *Desk) newCall(start time.Time, patient string) Call {
	// The start is part of the id, so that one seed on two days gives different calls.
	id := fmt.Sprintf("CA%016x%08x%08x", d.rng.Uint64(), d.rng.Uint32(), start.Unix()&math.MaxUint32)
	return Call{ID: id, Line: d.site.Line, Patient: patient, Start: start}
}

func (d *Desk) newPatient() string {
	if d.rng.Float64() < withheldShare {
		return ""
	}
	return patientNumber(d.rng)
}

func (d *Desk) redialDue(t time.Time) (patient string, ok bool) {
	i := slices.IndexFunc(d.redials, func(r redial) bool { return !r.at.After(t) })
	if i < 0 {
		return "", false
	}
	patient = d.redials[i].patient
	d.redials = slices.Delete(d.redials, i, i+1)
	return patient, true
}

// onDuty is the rota: just enough people for the usual demand, as far as the staff go.
func (d *Desk) onDuty(perHour float64) int {
	const callsPerHead = 19
	return min(1+int(perHour/callsPerHead+0.4), len(d.site.Staff))
}

func (d *Desk) receive(start time.Time, patient string, onDuty int) Call {
	c := d.newCall(start, patient)
	c.Menu = between(d.rng, 6, 14)
	if d.rng.Float64() < menuShare {
		c.Outcome = call.Menu
		return c
	}

	next := slices.Index(d.freeAt, slices.MinFunc(d.freeAt[:onDuty], time.Time.Compare))
	wait := max(0, d.freeAt[next].Sub(c.WaitStart())) + between(d.rng, 3, 11)
	if d.rng.Float64() < atCounterShare {
		wait += around(d.rng, 25*time.Second, 0.7)
	}
	limit := queueLimit
	if c.Queue = d.site.Queue; c.Queue == "" {
		limit = ringLimit
		c.Phones = slices.Concat(d.site.Phones[next:onDuty], d.site.Phones[:next])
	}

	switch patience := around(d.rng, patienceMedian, 1); {
	case wait <= min(patience, limit):
		c.Outcome, c.Agent = call.Answered, d.site.Staff[next]
		c.Wait, c.Talk = wait, around(d.rng, talkMedian, 0.55)
		d.freeAt[next] = c.End().Add(between(d.rng, 5, 25)) // writing up
		return c
	case patience < limit:
		c.Outcome, c.Wait = call.Abandoned, patience
	case d.rng.Float64() < messageShare:
		c.Outcome, c.Wait, c.After = call.Voicemail, limit, between(d.rng, 20, 55)
		return c
	default:
		c.Outcome, c.Wait, c.After = call.Missed, limit, between(d.rng, 4, 8)
	}
	if d.rng.Float64() < redialShare {
		d.redials = append(d.redials, redial{at: c.End().Add(around(d.rng, 90*time.Second, 1)), patient: patient})
	}
	return c
}
