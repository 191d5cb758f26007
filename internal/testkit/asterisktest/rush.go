package asterisktest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"callvault/internal/call"
)

// Rush places up to 400 calls, four a second, which is more than the desks can take. It returns the truth of them.
func (p *PBX) Rush(calls int) []Call {
	random := rand.New(rand.NewPCG(1, 0))
	scenes := make([]scene, calls)
	for i := range scenes {
		menu, patience, ring, talk := 1+2*random.Float64(), 2+10*random.Float64(), 0.5+2*random.Float64(), 2+4*random.Float64()
		choice, callerEnds := random.IntN(20), random.IntN(2) == 0
		scenes[i] = scene{fmt.Sprintf("rush call %d", i+1), func(t *take) {
			switch t.callIn("50"); choice {
			case 0:
				t.neverWaited()
				t.awaitAnswer(t.first)
				t.hangUp(t.first, menu, call.Menu, "")
			case 1:
				t.choose(menu, '4')
				t.neverWaited()
				t.hangUp(t.first, talk, call.Voicemail, "")
			default:
				t.choose(menu, rune('2'+choice%2))
				t.queueUp(fmt.Sprint(500+choice%2), patience, ring, talk, callerEnds)
			}
		}}
	}
	areas := []int{212, 312, 415, 617}
	return p.perform(scenes, 250*time.Millisecond, func(n int) string { return fmt.Sprintf("%d55501%02d", areas[n/100], n%100) })
}

// queueUp waits for whichever desk rings. The caller's patience may run out first, even as it rings.
func (t *take) queueUp(queue string, patience, ring, talk float64, callerEnds bool) {
	var desk *leg
	rang := within(patience, func() bool { desk = t.pbx.phones.claim(t.caller, ""); return desk != nil })
	if left := patience - time.Since(t.waitFrom).Seconds(); !rang || left < ring {
		t.hangUp(t.first, left, call.Abandoned, queue)
		return
	}
	t.legs = append(t.legs, desk)
	if t.answer(desk, ring); callerEnds {
		desk = t.first
	}
	t.hangUp(desk, talk, call.Answered, queue)
}
