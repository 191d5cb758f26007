package report

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// counter is an analysis under way.
type counter struct {
	*Analysis
	namedBy        *practice.Directory
	waits          map[int32]int64 // answered calls by their wait
	callers        map[int64]caller
	queues, people map[string]*Figures
}

type caller struct {
	calls   int32 // in the hours asked for
	reached bool  // at any hour
}

// packedCall is as much of a call as figures need.
type packedCall struct {
	start        int64 // Unix seconds
	outcome      call.Outcome
	waitS, talkS int32 // below zero if not known
	caller       int64 // zero if withheld
	queue, agent string
}

// packedOutcomes fills the three bits that a packed call has for its outcome.
var packedOutcomes = slices.Concat(call.Outcomes, []call.Outcome{ignored})

// unpack reads the format that AnalysisCalls describes.
func unpack(row insightdb.AnalysisCallsRow) iter.Seq[packedCall] {
	return func(yield func(packedCall) bool) {
		for i := 0; i < len(row.Starts); i += 8 {
			start := int64(binary.BigEndian.Uint64(row.Starts[i:]))
			b := packedCall{
				start: start >> 3, outcome: InProgress, caller: int64(binary.BigEndian.Uint64(row.Callers[i:])),
				waitS: int32(binary.BigEndian.Uint32(row.Lengths[i:]) - 1), talkS: int32(binary.BigEndian.Uint32(row.Lengths[i+4:]) - 1),
			}
			if place := start & 7; place > 0 {
				b.outcome = packedOutcomes[place-1]
			}
			b.queue, row.Queues, _ = strings.Cut(row.Queues, "\n")
			b.agent, row.Agents, _ = strings.Cut(row.Agents, "\n")
			if !yield(b) {
				return
			}
		}
	}
}

func (c *counter) count(site *siteCounter, row insightdb.AnalysisCallsRow) {
	var day *Figures
	var dayNumber int64
	for b := range unpack(row) {
		wanted, answered := site.wants(b.start), b.outcome == call.Answered
		if b.outcome != ignored {
			c.countCaller(b.caller, wanted, answered)
		}
		if !wanted {
			continue
		}

		one := tallyOf(site.targetAt(b.start), b.outcome, b.waitS, b.talkS)
		at := site.clock.read(b.start)
		site.count(b.start, at, &one)
		if day == nil || at.day() != dayNumber {
			day, dayNumber = figuresIn(c.Days, at.date()), at.day()
		}
		day.add(&one)
		if answered && b.waitS >= 0 {
			c.waits[b.waitS]++
		}
		if c.namedBy != nil && b.outcome != ignored {
			figuresIn(c.queues, b.queue).add(&one)
		}
		if c.namedBy != nil && answered {
			figuresIn(c.people, b.agent).add(&one)
		}
	}
}

func (c *counter) countCaller(hash int64, wanted, answered bool) {
	switch {
	case hash != 0:
		who := c.callers[hash]
		if who.reached = who.reached || answered; wanted {
			who.calls++
		}
		c.callers[hash] = who
	case wanted:
		c.Withheld++
	}
}

func figuresIn[K comparable](all map[K]*Figures, key K) *Figures {
	f := all[key]
	if f == nil {
		f = &Figures{}
		all[key] = f
	}
	return f
}

func (c *counter) finish() {
	for _, who := range c.callers {
		if who.calls == 0 {
			continue
		}
		if c.Callers++; !who.reached {
			c.Unreached++
			c.UnreachedCalls += int64(who.calls)
		}
	}
	var quicker int64
	for _, wait := range slices.Sorted(maps.Keys(c.waits)) {
		upTo := quicker + c.waits[wait]
		if c.MedianWaitS == nil && upTo*2 >= c.Timed() {
			c.MedianWaitS = &wait
		}
		if upTo*10 >= c.Timed()*9 {
			c.P90WaitS, c.Slowest = &wait, c.Timed()-quicker
			break
		}
		quicker = upTo
	}
	if c.namedBy != nil {
		c.Queues, c.People = busiestFirst(c.queues, c.namedBy.Names(practice.QueueNames)), busiestFirst(c.people, c.namedBy.Names(practice.StaffNames))
	}
}

// busiestFirst adds together the ids that share a name.
func busiestFirst(byID map[string]*Figures, names practice.Names) []Named {
	byKey := map[string]*Figures{}
	for id, f := range byID {
		figuresIn(byKey, names.Key(id)).Merge(f)
	}
	names = names.Among(slices.Collect(maps.Keys(byID)))
	var list []Named
	for key, f := range byKey {
		list = append(list, Named{*f, key, names.Label(key)})
	}
	slices.SortFunc(list, func(a, b Named) int {
		return cmp.Or(cmp.Compare(b.Inbound(), a.Inbound()), cmp.Compare(a.Name, b.Name))
	})
	return list
}
