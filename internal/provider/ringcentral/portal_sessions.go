package ringcentral

import (
	"cmp"
	"crypto/sha256"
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

// metSessions has a digest of each call's lines.
type metSessions map[[16]byte]bool

// repeats reports whether a call's every cell, and every cell of its legs, is that of an earlier one.
// A lone line with no number never does, since two withheld callers can give up alike within a minute.
func (met metSessions) repeats(s portalSession) bool {
	texts := make([]string, len(s.lines))
	for n, l := range s.lines {
		texts[n] = strings.Join(l.Raw(), "\x00")
	}
	slices.Sort(texts[1:]) // Legs are listed in no known order.
	sum := sha256.Sum256([]byte(strings.Join(texts, "\n")))
	before := met[[16]byte(sum[:])]
	met[[16]byte(sum[:])] = true
	return before && (s.From != "" || len(s.lines) > 1)
}

// findRingBacks returns the lines of the calls that ringBacks finds. Only the calls that could be paired are kept in memory.
func findRingBacks(t *calllog.Table) (map[int]bool, error) {
	used := false
	err := t.Each(func(c *calllog.Cells) error {
		used = used || isRingOut(calllog.Letters(c.Text("Action")))
		return nil
	})
	if err != nil || !used {
		return nil, err
	}
	dialled := map[[2]string]bool{}
	if _, err := eachSession(t, func(s portalSession) error {
		if s.isRingOut() {
			dialled[[2]string{s.To, s.Extension}] = true
		}
		return nil
	}); err != nil {
		return nil, err
	}
	var sessions []portalSession
	_, err = eachSession(t, func(s portalSession) error {
		if s.isRingOut() || dialled[[2]string{s.From, s.Extension}] {
			sessions = append(sessions, s)
		}
		return nil
	})
	lines := map[int]bool{}
	for i, found := range ringBacks(sessions) {
		lines[sessions[i].Line] = found
	}
	return lines, err
}

func isRingOut(action string) bool { return strings.HasPrefix(action, "ringout") }

func (s portalSession) isRingOut() bool { return isRingOut(s.lines[0].action) }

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
