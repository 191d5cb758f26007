package ringcentral

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

// portalSession is one of the log's calls, with the lines that it was read from.
type portalSession struct {
	calllog.Row
	lines []portalLine
}

// resummarise returns the line that tells of the whole call. RingCentral may head a call with a phone
// that was offline, which reads as an outgoing call of no length, though another phone took the call.
func resummarise(head portalLine, legs []portalLine) portalLine {
	if !head.says("ipphoneoffline") || len(legs) == 0 {
		return head
	}
	whole, arrival := head, slices.IndexFunc(legs, func(l portalLine) bool { return l.direction == call.Inbound })
	switch to := calllog.Unpunctuated(head.Text("To")); {
	case head.direction == call.Inbound:
	case arrival >= 0:
		whole = legs[arrival]
	case len(to) <= phone.LongestExtension:
		whole.direction = call.Inbound
	case slices.ContainsFunc(legs, portalLine.connected):
		whole.result = "callconnected"
	}
	for _, l := range legs {
		if whole.live = whole.live || l.live; l.seconds != nil && (whole.seconds == nil || *l.seconds > *whole.seconds) {
			whole.seconds = l.seconds
		}
	}
	return whole
}

// markRepeats marks each call whose every cell, and every cell of its legs, is that of an earlier one.
// A lone line with no number is not marked, since two withheld callers can give up alike within a minute.
func markRepeats(sessions []portalSession) {
	met := map[string]bool{}
	for i, s := range sessions {
		texts := make([]string, len(s.lines))
		for n, l := range s.lines {
			texts[n] = strings.Join(l.Raw(), "\x00")
		}
		slices.Sort(texts[1:]) // Legs are listed in no known order.
		text := strings.Join(texts, "\n")
		sessions[i].Repeat, met[text] = met[text] && (s.From != "" || len(s.lines) > 1), true
	}
}

func (s portalSession) isRingOut() bool { return strings.HasPrefix(s.lines[0].action, "ringout") }

// ringBacks finds the incoming calls with which click-to-call rang its own user, as if from the number dialled.
// Each outgoing half has one at most: that of its user, within the minute, which is nearest to it in length.
func ringBacks(sessions []portalSession) map[int]bool {
	type key struct {
		number, extension string
		minute            int64
	}
	keyOf := func(number string, s portalSession, shift time.Duration) key {
		return key{number, s.Extension, s.StartedAt.Add(shift).Unix() / 60}
	}
	// One half goes on while the other rings.
	const longestRingS, mostCandidates = 60, 8
	found, incoming := map[int]bool{}, map[key][]int{}
	for i, s := range sessions {
		if s.lines[0].direction != call.Inbound || s.Repeat {
			continue
		}
		if found[i] = s.isRingOut(); s.From != "" && len(incoming[keyOf(s.From, s, 0)]) < mostCandidates {
			incoming[keyOf(s.From, s, 0)] = append(incoming[keyOf(s.From, s, 0)], i)
		}
	}
	paired := map[int]bool{}
	for _, out := range sessions {
		if out.lines[0].direction != call.Outbound || !out.isRingOut() || out.Repeat {
			continue
		}
		apart := func(i int) int32 {
			if sessions[i].isRingOut() || sessions[i].TotalS == nil || out.TotalS == nil {
				return 0
			}
			return max(*sessions[i].TotalS-*out.TotalS, *out.TotalS-*sessions[i].TotalS)
		}
		candidates := slices.Concat(incoming[keyOf(out.To, out, 0)], incoming[keyOf(out.To, out, -time.Minute)], incoming[keyOf(out.To, out, time.Minute)])
		candidates = slices.DeleteFunc(candidates, func(i int) bool {
			// A call that nobody took may be the very one that is being returned.
			return paired[i] || apart(i) > longestRingS || !sessions[i].isRingOut() && !sessions[i].lines[0].connected()
		})
		if len(candidates) > 0 {
			half := slices.MinFunc(candidates, func(a, b int) int { return cmp.Compare(apart(a), apart(b)) })
			found[half], paired[half] = true, true
		}
	}
	return found
}
