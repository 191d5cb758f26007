package asterisk

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
)

var (
	// menuApps speak to the caller, or do nothing. Asterisk calls a channel ANSWERED as soon as one of them picks up.
	menuApps = []string{
		"answer", "background", "backgrounddetect", "controlplayback", "directory", "echo", "festival", "musiconhold", "playback",
		"playtones", "progress", "read", "readexten", "ringing", "sayalpha", "saydigits", "saynumber", "wait", "waitexten",
	}
	idleApps = []string{"", "hangup", "noop", "set", "goto", "gotoif", "gotoiftime", "return", "verbose", "park"}
	// FreePBX sends a caller to these extensions to leave a message.
	mailboxExtension = regexp.MustCompile(`^vm[bisu]\d+$`)
)

func isPickedUp(s call.Stage) bool { return s.Outcome == call.Answered || s.Outcome == call.Voicemail }

func (r *record) isVoicemail() bool {
	return r.app == "voicemail" || r.app == "minivmrecord" || mailboxExtension.MatchString(r.dst)
}

func (r *record) rings() bool { return r.peer != "" || r.app == "dial" || r.app == "queue" }

func (r *record) reachedPeer() bool {
	return r.disposition == "ANSWERED" && r.peer != "" && !r.isVoicemail() && !slices.Contains(menuApps, r.app)
}

// answeredBySystem reports whether the record's answer is the phone system's own, before any person's.
func (r *record) answeredBySystem() bool {
	soonest := time.Second
	if r.app == "queue" {
		soonest = 3 * time.Second // A dialplan often lets it ring once first.
	}
	return !r.answer.IsZero() && (!r.reachedPeer() || r.answer.Sub(r.start) <= soonest)
}

func (r *record) argument(n int) string {
	arguments := strings.Split(strings.ReplaceAll(r.data, "|", ","), ",") // Bars parted them until version 1.6.
	if n >= len(arguments) {
		return ""
	}
	return strings.TrimSpace(arguments[n])
}

func (r *record) queue() string {
	if r.app != "queue" {
		return ""
	}
	return r.argument(0)
}

// timeout is how long the dialplan let it ring, or zero.
func (r *record) timeout() time.Duration {
	place := 1
	if r.app == "queue" {
		place = 4
	}
	seconds, _ := strconv.ParseInt(r.argument(place), 10, 32)
	return time.Duration(seconds) * time.Second
}

// stagesOf reads one channel's records, earliest first. began is the call's start if this is the caller's own
// channel, whose first record may include a menu. depth counts the Local channels that lead here.
func (all legs) stagesOf(records []*record, began time.Time, depth int) (stages []call.Stage) {
	for len(records) > 0 {
		// One Dial or Queue writes a record for each phone that it rings.
		first, n := records[0], 1
		for n < len(records) && first.rings() && records[n].rings() && records[n].app == first.app && records[n].data == first.data {
			n++
		}
		step, goesOn := records[:n], n < len(records)
		last := slices.MaxFunc(step, func(a, b *record) int { return a.end.Compare(b.end) })
		stage := call.Stage{Outcome: call.Unknown, End: last.end}
		switch {
		case first.isVoicemail():
			if stage.Outcome = call.Voicemail; first.isLeg() { // The caller's record and the queue take this channel for a person.
				stage.Start, stage.Agent = first.answer, endpointOf(first.channel)
			}
			stages = append(stages, stage)
		case first.rings():
			stages = all.addRinging(stages, step, began, goesOn, depth)
		case first.app == "busy", first.app == "congestion", first.disposition == "BUSY", first.disposition == "CONGESTION":
			stage.Outcome = call.Missed
			stages = append(stages, stage)
		case slices.Contains(menuApps, first.app), slices.Contains(idleApps, first.app):
			stage.Outcome = call.Menu
			stages = append(stages, stage)
		default: // A conference or a script, which may or may not have found a person.
			stages = append(stages, stage)
		}
		records = records[n:]
	}
	return stages
}

// addRinging adds the wait of one Dial or Queue, and whatever picked up.
func (all legs) addRinging(stages []call.Stage, step []*record, began time.Time, goesOn bool, depth int) []call.Stage {
	first := step[0]
	wait := call.Stage{Outcome: call.Missed, Start: first.start, Queue: first.queue()}
	// After a pick-up or a transfer the conversation goes on in a new record, which is answered from its start and rings nobody.
	taken := slices.IndexFunc(step, (*record).reachedPeer)
	goesOnTalking := func(r *record) bool { return r.reachedPeer() && r != step[taken] }
	preAnswered := slices.ContainsFunc(step, func(r *record) bool { return r.answeredBySystem() && !goesOnTalking(r) })
	var pickUps []call.Stage
	var firstRing time.Time
	for _, r := range step {
		var far []*record
		if depth < deepestLocal {
			far = all.of(r)
		}
		for _, rung := range append(far[:len(far):len(far)], r) {
			if (rung != r || r != first && r.start.After(first.start)) && !goesOnTalking(r) && (firstRing.IsZero() || rung.start.Before(firstRing)) {
				firstRing = rung.start
			}
		}
		if r.end.After(wait.End) {
			wait.End = r.end
		}
		switch {
		case r.reachedPeer():
			pickUps = append(pickUps, all.pickUpsOf(r, far, preAnswered, slices.Concat(stages, pickUps), depth)...)
		case r.disposition == "ANSWERED" && r.peer != "": // Old versions keep only the last application.
			wait.Outcome = call.Unknown
		case wait.Outcome == call.Missed && (r.disposition == "NO ANSWER" && r.peer != "" || r.disposition == "CANCEL" || r.app == "queue" && r.peer == ""):
			wait.Outcome = call.Abandoned
		}
	}

	// The first record also holds any menu before it. A queue may keep a caller long before it rings anybody.
	if preAnswered && first.start.Sub(began) <= slack && !began.IsZero() {
		if wait.Start = firstRing; wait.Queue != "" && firstRing.Sub(began) > slack {
			wait.Start = time.Time{}
		}
	}
	rangOut := first.timeout() > 0 && wait.End.Sub(latestOf(wait.Start, first.start)) >= first.timeout()
	switch {
	case len(pickUps) > 0:
		wait.Outcome, wait.End = call.Unknown, cmp.Or(pickUps[0].Start, wait.End)
		if pickUps[0].Outcome == call.Voicemail && pickUps[0].Start.IsZero() {
			wait.Start = time.Time{} // The record does not say when the mailbox picked up.
		}
	case wait.Outcome == call.Abandoned && (goesOn || rangOut):
		wait.Outcome = call.Missed
	}
	return append(append(stages, wait), pickUps...)
}

// pickUpsOf says what took a record that reached its peer. Only the far half of a Local channel knows if that was a person.
func (all legs) pickUpsOf(r *record, far []*record, preAnswered bool, earlier []call.Stage, depth int) []call.Stage {
	talk := call.Stage{Outcome: call.Answered, Start: r.answer, End: r.end, Queue: r.queue(), Agent: endpointOf(r.peer)}
	if r.app == "dial" && !isExtension(talk.Agent) { // A trunk leads to somebody's mobile.
		talk.Agent = cmp.Or(outsideNumberIn(r.argument(0), talk.Agent), talk.Agent)
	}
	// After a transfer, the conversation goes on.
	if preAnswered && !slices.ContainsFunc(earlier, func(s call.Stage) bool { return s.Outcome == call.Answered }) {
		talk.Start = time.Time{}
	}
	if len(far) == 0 {
		return []call.Stage{talk}
	}
	beyond := all.stagesOf(far, time.Time{}, depth+1)
	i := slices.IndexFunc(beyond, isPickedUp)
	// A line that is forwarded to a queue is answered by its music, and the caller waits there.
	if slices.ContainsFunc(beyond, func(s call.Stage) bool { return s.Queue != "" }) {
		return beyond
	}
	if i < 0 {
		return []call.Stage{{Outcome: call.Unknown, End: r.end, Queue: talk.Queue}}
	}
	talk.Outcome, talk.Start, talk.Agent = beyond[i].Outcome, cmp.Or(beyond[i].Start, talk.Start), beyond[i].Agent
	if talk.Outcome == call.Voicemail {
		talk.Queue = ""
	}
	return []call.Stage{talk}
}

// outboundStages takes the answer at its word, since no menu of ours comes before it.
func outboundStages(records []*record) []call.Stage {
	first, last := records[0], records[len(records)-1]
	i := slices.IndexFunc(records, (*record).reachedPeer)
	if i < 0 {
		return []call.Stage{{Outcome: call.Missed, Start: first.start, End: last.end}}
	}
	answer := records[i].answer
	return []call.Stage{{Outcome: call.Unknown, Start: first.start, End: answer}, {Outcome: call.Answered, Start: answer, End: latestOf(last.end, records[i].end)}}
}
