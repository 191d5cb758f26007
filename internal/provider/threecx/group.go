package threecx

import (
	"cmp"
	"slices"
	"time"
)

const (
	// slack is how far apart one stage's end and the next one's start may be, since each time and length is cut to the second.
	slack = 2 * time.Second
	// maxStages and maxOpen bound the search for a line's call. No real call, and no one caller, comes near them.
	maxStages = 200
	maxOpen   = 200
)

// callLines is the stages of one call, earliest first.
type callLines struct {
	lines []*line
	end   time.Time
}

func (c *callLines) add(l *line) {
	if c.lines = append(c.lines, l); l.end().After(c.end) {
		c.end = l.end()
	}
}

// distance is how far a line is from taking over from any stage of the call.
func (c *callLines) distance(l *line) time.Duration {
	least := time.Duration(1<<63 - 1)
	for _, earlier := range c.lines {
		least = min(least, l.start.Sub(earlier.end()).Abs(), l.pickedUp().Sub(earlier.end()).Abs())
	}
	return least
}

// groupLines makes calls of the lines that have one id, or of one caller's by their times.
func groupLines(lines []*line) (calls []*callLines) {
	followers := map[*line][]*line{}
	var heads []*line
	for _, l := range lines {
		if l.continues && len(heads) > 0 {
			head := heads[len(heads)-1]
			followers[head] = append(followers[head], l)
		} else {
			heads = append(heads, l)
		}
	}
	slices.SortStableFunc(heads, compareLines)

	var open []*callLines
	for _, l := range heads {
		open = slices.DeleteFunc(open, func(c *callLines) bool { return l.start.Sub(c.end) > slack })
		var c *callLines
		if l.callID != "" && len(calls) > 0 {
			c = calls[0]
		} else if c = continued(open, l); c == nil {
			c = &callLines{}
			if calls = append(calls, c); len(open) < maxOpen {
				open = append(open, c)
			}
		}
		for _, stage := range append([]*line{l}, followers[l]...) {
			if len(c.lines) < maxStages {
				c.add(stage)
			}
		}
	}
	return calls
}

// compareLines orders stages by time. Of those that begin together, whoever picks up comes last.
func compareLines(a, b *line) int {
	rank := func(l *line) int {
		switch {
		case l.inQueue, l.status == redirected:
			return 0
		case l.status == unanswered:
			return 1
		}
		return 2
	}
	return cmp.Or(a.start.Compare(b.start), cmp.Compare(rank(a), rank(b)), a.end().Compare(b.end()))
}

// continued picks, of a caller's open calls, the one that a line belongs to. Withheld callers, and those behind
// one switchboard, can have several at once.
func continued(open []*callLines, l *line) (best *callLines) {
	for _, c := range open {
		first := c.lines[0]
		last := c.lines[len(c.lines)-1]
		switch {
		case len(c.lines) == 1 && *first.from == *l.from && *first.to == *l.to && first.start.Equal(l.start) && first.end().Equal(l.end()) && l.from.number != "":
			return c // The line is there twice.
		case first.direction != l.direction, l.did != "" && first.did != l.did:
		// Coming in by the same way is a new call, unless somebody has just sent the caller back there.
		case *first.to == *l.to && (last == first || last.status != answered || l.start.Sub(c.end).Abs() > time.Second):
		case best == nil || c.distance(l) < best.distance(l):
			best = c
		}
	}
	return best
}
