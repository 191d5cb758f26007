package asterisktest

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
)

// Scenes places one call of each kind, and returns the truth of them. It takes about a minute.
func (p *PBX) Scenes() []Call {
	all := slices.Concat(queueScenes, lineScenes, transferScenes, deskScenes)
	return p.perform(all, 700*time.Millisecond, func(n int) string { return fmt.Sprintf("20255501%02d", n) })
}

var queueScenes = []scene{
	{"a queue rings all, and one answers", func(t *take) {
		t.callIn("01")
		t.answer(t.rings("102"), 4)
		t.hangUp(t.first, 5, call.Answered, "401")
	}},
	{"the caller hangs up in a queue", func(t *take) {
		t.callIn("02")
		t.hangUp(t.first, 7, call.Abandoned, "402")
	}},
	{"one desk rings out, and the next answers", func(t *take) {
		t.callIn("03")
		t.hangUp(t.answer(t.rings("102"), 1), 4, call.Answered, "403")
	}},
	{"a queue times out and hangs up", func(t *take) {
		t.callIn("04")
		t.dropped(call.Missed, "404")
	}},
	{"a queue times out to voicemail", func(t *take) {
		t.callIn("05")
		t.awaitAnswer(t.first)
		t.stopWaiting()
		t.hangUp(t.first, 5, call.Voicemail, "405")
	}},
	{"overflow to a second queue, which answers", func(t *take) {
		t.callIn("06")
		t.answer(t.rings("104"), 3)
		t.hangUp(t.first, 4, call.Answered, "407")
	}},
	{"overflow to a second queue, where the caller hangs up", func(t *take) {
		t.callIn("07")
		t.rings("103")
		t.hangUp(t.first, 4, call.Abandoned, "409")
	}},
	{"leaving a queue by key, for voicemail", func(t *take) {
		t.callIn("08")
		pause(5)
		t.first.press('1')
		t.stopWaiting()
		t.hangUp(t.first, 4, call.Voicemail, "410")
	}},
	{"leaving a queue by key, to be called back", func(t *take) {
		t.callIn("09")
		pause(5)
		t.first.press('2')
		t.stopWaiting()
		t.dropped(call.Missed, "411")
	}},
	{"the one caller that a queue has room for", func(t *take) {
		t.callIn("10")
		t.hangUp(t.first, 9, call.Abandoned, "412")
	}},
	{"a full queue that logs nothing", func(t *take) {
		pause(2)
		t.callIn("10")
		t.stopWaiting()
		t.truth.QueueUnlogged = true
		t.dropped(call.Missed, "412")
	}},
	{"the caller who fills a FreePBX queue", func(t *take) {
		t.callIn("42")
		t.hangUp(t.first, 9, call.Abandoned, "427")
	}},
	{"a full FreePBX queue", func(t *take) {
		pause(2)
		t.callIn("42")
		t.stopWaiting()
		t.dropped(call.Missed, "427")
	}},
	{"a line is forwarded to a queue, which answers", func(t *take) {
		t.callIn("40")
		t.hangUp(t.answer(t.rings("101"), 4), 5, call.Answered, "425")
	}},
	{"a line is forwarded to a queue, where the caller hangs up", func(t *take) {
		t.callIn("41")
		t.hangUp(t.first, 6, call.Abandoned, "426")
	}},
	{"an empty queue", func(t *take) {
		t.callIn("11")
		t.stopWaiting()
		t.dropped(call.Missed, "413")
	}},
	{"an empty queue, then voicemail", func(t *take) {
		t.callIn("12")
		t.truth.QueueUnlogged = true
		t.stopWaiting()
		t.hangUp(t.first, 5, call.Voicemail, "413")
	}},
	{"a menu, then a queue of Local channels", func(t *take) {
		t.callIn("13")
		t.choose(5, '1')
		t.hangUp(t.answer(t.rings("103"), 4), 6, call.Answered, "414")
	}},
	{"the caller hangs up on Local channels", func(t *take) {
		t.callIn("14")
		t.hangUp(t.first, 6, call.Abandoned, "415")
	}},
	{"a member's own mailbox picks up", func(t *take) {
		t.callIn("15")
		t.awaitEnd(t.rings("105"))
		t.stopWaiting()
		t.hangUp(t.first, 5, call.Voicemail, "416")
	}},
	{"a Local channel that drops out of the call", func(t *take) {
		t.callIn("16")
		t.answer(t.rings("103"), 3)
		t.hangUp(t.first, 7, call.Answered, "417")
	}},
	{"round the same queue twice", func(t *take) {
		t.callIn("17")
		t.awaitEnd(t.rings("101"))
		t.answer(t.rings("101"), 1)
		t.hangUp(t.first, 4, call.Answered, "418")
	}},
	{"the caller hangs up between two rounds of ringing", func(t *take) {
		t.callIn("18")
		t.awaitEnd(t.rings("103"))
		t.awaitEnd(t.rings("103"))
		t.hangUp(t.first, 0.3, call.Abandoned, "424")
	}},
}

var lineScenes = []scene{
	{"a ring group answers", func(t *take) {
		t.callIn("20")
		t.answer(t.rings("102"), 4)
		t.hangUp(t.first, 5, call.Answered, "")
	}},
	{"the caller hangs up on a ring group, one of which is busy", func(t *take) {
		t.callIn("20")
		t.rings("101").hangUp()
		t.hangUp(t.first, 5, call.Abandoned, "")
	}},
	{"a ring group of Local channels answers", func(t *take) {
		t.callIn("21")
		t.hangUp(t.answer(t.rings("104"), 2), 5, call.Answered, "")
	}},
	{"a ring group rings out to voicemail", func(t *take) {
		t.callIn("21")
		t.awaitEnd(t.rings("104"))
		t.stopWaiting()
		t.hangUp(t.first, 5, call.Voicemail, "")
	}},
	{"a menu, then a ring group", func(t *take) {
		t.callIn("13")
		t.choose(5, '5')
		t.hangUp(t.answer(t.rings("101"), 4), 5, call.Answered, "")
	}},
	{"a direct line answers", func(t *take) {
		t.callIn("23")
		t.hangUp(t.answer(t.rings("102"), 3), 6, call.Answered, "")
	}},
	{"a direct line rings out", func(t *take) {
		t.callIn("22")
		t.dropped(call.Missed, "")
	}},
	{"a direct line is busy", func(t *take) {
		t.callIn("22")
		t.rings("101").hangUp()
		t.dropped(call.Missed, "")
	}},
	{"a direct line's phone is not plugged in", func(t *take) {
		t.callIn("43")
		t.neverWaited()
		t.dropped(call.Missed, "")
	}},
	{"a line gives the busy tone", func(t *take) {
		t.callIn("27")
		t.neverWaited()
		t.dropped(call.Missed, "")
	}},
	{"the caller hangs up in a menu", func(t *take) {
		t.callIn("13")
		t.neverWaited()
		t.hangUp(t.first, 5, call.Menu, "")
	}},
	{"the caller hears only music", func(t *take) {
		t.callIn("24")
		t.neverWaited()
		t.hangUp(t.first, 6, call.Menu, "")
	}},
	{"straight to voicemail", func(t *take) {
		t.callIn("25")
		t.neverWaited()
		t.hangUp(t.first, 6, call.Voicemail, "")
	}},
	{"a desk rings out, and a mobile answers", func(t *take) {
		t.callIn("26")
		t.answer(t.rings("2025550199"), 3)
		t.hangUp(t.first, 4, call.Answered, "")
	}},
	{"a withheld caller", func(t *take) {
		t.caller = "anonymous"
		t.callIn("20")
		t.hangUp(t.first, 6, call.Abandoned, "")
	}},
}
