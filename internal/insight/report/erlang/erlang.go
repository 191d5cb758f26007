// Package erlang works out how many people a phone queue needs, by the Erlang C
// model: calls arrive at random at a steady rate, anyone can take any call, and
// nobody hangs up.
package erlang

import (
	"math"
	"time"
)

// Demand is the work that comes to one queue.
type Demand struct {
	Calls    float64       // that arrive in Interval
	Interval time.Duration // above zero
	Handling time.Duration // how long a call keeps someone busy, on average; above zero
}

// Load is how many people would be busy on average, in erlangs.
func (d Demand) Load() float64 { return d.Calls * d.Handling.Seconds() / d.Interval.Seconds() }

// Staff is the fewest people with whom a share `goal` of calls wait no longer
// than `target`, and the share that would. The goal must be below 1.
func (d Demand) Staff(target time.Duration, goal float64) (people int, level float64) {
	load := d.Load()
	if load == 0 {
		return 0, 1
	}
	// Erlang B by its recurrence, since the closed form's factorials overflow at 171 people.
	blocked := 1.0
	for people = 1; ; people++ {
		n := float64(people)
		blocked = load * blocked / (n + load*blocked)
		if n <= load {
			continue // The queue would grow without end.
		}
		waiting := n * blocked / (n - load*(1-blocked))
		if level = 1 - waiting*math.Exp((load-n)*target.Seconds()/d.Handling.Seconds()); level >= goal {
			return people, level
		}
	}
}
