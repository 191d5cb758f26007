package asterisktest

import (
	"runtime"
	"sync"
	"time"

	"callvault/internal/call"
)

// take is one performance of a scene. Its steps work the phones, and note the truth as they go.
// A step that cannot be done ends the goroutine, and leaves the call Broken.
type take struct {
	pbx   *PBX
	truth Call
	// caller is the number that the carrier gives, or that a desk rings.
	caller string
	first  *leg // of whoever placed the call
	legs   []*leg
	// consulted is the call on which a desk spoke to a colleague before a transfer.
	consulted *take

	waitFrom, talkFrom, heldFrom time.Time
}

type scene struct {
	name string
	play func(*take)
}

// perform starts the scenes one after another, and waits for the last to end.
func (p *PBX) perform(scenes []scene, apart time.Duration, callerOf func(n int) string) []Call {
	takes := make([]take, len(scenes))
	var running sync.WaitGroup
	for i, s := range scenes {
		t := &takes[i]
		*t = take{pbx: p, truth: Call{Scene: s.name, Wait: NoWait}, caller: callerOf(i)}
		running.Go(func() {
			defer t.finish()
			s.play(t)
		})
		time.Sleep(apart)
	}
	running.Wait()
	var calls []Call
	for _, t := range takes {
		if t.truth.Outcome != "" || t.truth.Broken != "" {
			calls = append(calls, t.truth)
		}
		if t.consulted != nil {
			t.consulted.finish()
			calls = append(calls, t.consulted.truth)
		}
	}
	return calls
}

func (t *take) finish() {
	for _, l := range t.legs {
		if l.hangUp(); l.state().cut {
			t.truth.Broken = "Asterisk was killed"
		}
	}
	if t.first != nil {
		t.truth.ID = t.pbx.idOf(t.first)
		// Our phones send an INVITE once, so one that finds Asterisk dead is never heard of.
		if t.truth.Broken != "" && !t.first.state().replied {
			t.truth.Broken = neverReached
		}
	}
}

func (t *take) fail(why string) {
	t.truth.Broken = why
	runtime.Goexit()
}

// within reports whether something comes about in that many seconds.
func within(seconds float64, happened func() bool) bool {
	for start := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start).Seconds() > seconds {
			return false
		}
	}
	return true
}

func (t *take) await(what string, happened func() bool) {
	if !within(20, happened) {
		t.fail("waited in vain for " + what)
	}
}

func pause(seconds float64) { time.Sleep(time.Duration(seconds * float64(time.Second))) }

func (t *take) dial(from, to string) *leg {
	l := t.pbx.phones.dial(from, to)
	t.legs = append(t.legs, l)
	return l
}

func (t *take) begin(direction call.Direction, from, to string, first *leg) *leg {
	t.truth.Direction, t.truth.From, t.truth.To, t.truth.StartedAt = direction, from, to, time.Now()
	t.first, t.waitFrom = first, time.Now()
	return first
}

// callIn rings one of the practice's lines, given by its last two digits.
func (t *take) callIn(line string) {
	from := "+1" + t.caller
	if t.caller == "anonymous" {
		from = ""
	}
	t.begin(call.Inbound, from, linePrefix+line, t.dial(t.caller, linePrefix[2:]+line))
}

// callOut rings the patient from a desk, and returns the patient's phone.
func (t *take) callOut(desk string) *leg {
	t.truth.Agent = desk
	t.begin(call.Outbound, linePrefix+"00", "+1"+t.caller, t.dial(desk, t.caller))
	return t.ringsFor("", t.caller)
}

func (t *take) rings(desk string) *leg { return t.ringsFor(t.caller, desk) }

func (t *take) ringsFor(caller, name string) (l *leg) {
	t.await(name+" to ring", func() bool { l = t.pbx.phones.claim(caller, name); return l != nil })
	t.legs = append(t.legs, l)
	return l
}

func (t *take) awaitAnswer(l *leg) {
	t.await("an answer", func() bool { return l.state().answered || l.state().ended })
}
func (t *take) awaitEnd(l *leg) { t.await("the line to drop", func() bool { return l.state().ended }) }

// choose listens to the menu and presses a key, at which the wait begins.
func (t *take) choose(after float64, key rune) {
	t.awaitAnswer(t.first)
	pause(after)
	t.first.press(key)
	t.startWaiting()
}

func (t *take) startWaiting() { t.waitFrom = time.Now() }

func (t *take) stopWaiting() {
	if t.truth.Wait == NoWait && !t.waitFrom.IsZero() {
		t.truth.Wait = time.Since(t.waitFrom).Seconds()
	}
}

// neverWaited is for a caller who reached no queue or phone.
func (t *take) neverWaited() { t.waitFrom = time.Time{} }

// answer lets a phone ring, and then picks it up.
func (t *take) answer(l *leg, after float64) *leg {
	if pause(after); !l.pickUp() {
		t.fail(l.name + " stopped ringing")
	}
	t.talkTo(l.name)
	return l
}

func (t *take) talkTo(desk string) {
	if t.stopWaiting(); t.truth.Agent == "" {
		t.truth.Agent = desk
	}
	if !t.heldFrom.IsZero() {
		t.truth.Held += time.Since(t.heldFrom).Seconds()
	}
	t.talkFrom, t.heldFrom = time.Now(), time.Time{}
}

func (t *take) stopTalking() {
	if !t.talkFrom.IsZero() {
		t.truth.Talk += time.Since(t.talkFrom).Seconds()
	}
	t.talkFrom, t.heldFrom = time.Time{}, time.Now()
}

func (t *take) hold(l *leg, after float64) {
	pause(after)
	l.setMode("sendonly")
	t.stopTalking()
}

func (t *take) resume(l *leg, after float64) {
	pause(after)
	l.setMode("sendrecv")
	t.talkTo(l.name)
}

// transfer passes the call on as a desk phone does, and hangs up once that is done.
func (t *take) transfer(l *leg, number string, second *leg) {
	l.refer(number, second)
	if second == nil {
		t.stopTalking()
	}
	go func() {
		within(5, func() bool { return l.state().transferred })
		l.hangUp()
	}()
}

// hangUp ends the call from one of its phones, after that many seconds.
func (t *take) hangUp(l *leg, after float64, outcome call.Outcome, queue string) {
	if pause(after); l.state().ended {
		t.fail("the line dropped early")
	}
	l.hangUp()
	t.end(outcome, queue)
	// The phone system ends the other legs.
	for _, other := range t.legs {
		within(3, func() bool { return other.state().ended })
	}
}

// dropped waits for the phone system to end the call.
func (t *take) dropped(outcome call.Outcome, queue string) {
	t.awaitEnd(t.first)
	t.end(outcome, queue)
}

func (t *take) end(outcome call.Outcome, queue string) {
	t.stopWaiting()
	if !t.heldFrom.IsZero() {
		t.truth.Held += time.Since(t.heldFrom).Seconds()
	}
	t.stopTalking()
	t.truth.Outcome, t.truth.Queue, t.truth.Total = outcome, queue, time.Since(t.truth.StartedAt).Seconds()
}
