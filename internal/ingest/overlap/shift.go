package overlap

import (
	"context"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

const (
	// Zones differ by whole and half hours.
	shiftStep = 30 * time.Minute
	shiftMost = 15 * time.Hour
	// shiftCallersLeast is more callers than would ring again after the same time by chance.
	shiftCallersLeast = 5
	// shiftStretch is how much of a file is compared at a time.
	shiftStretch = 7 * 24 * time.Hour
)

// Shift is how much later some rows are than the held calls that they repeat. It is zero for none.
type Shift struct {
	By   time.Duration
	Rows int
}

// FindShift reports whether rows, which it sorts, repeat held calls at another time, as they do
// when read in the wrong zone. Rows whose number is not held within shiftMost say nothing
// either way, so a long file that overlaps the held calls only at its end is found out too.
func FindShift(ctx context.Context, q postgres.Querier, d *practice.Directory, rows []CallStart) (Shift, error) {
	slices.SortFunc(rows, func(a, b CallStart) int { return a.at.Compare(b.at) })
	tally := shiftTally{rows: map[time.Duration]int{}, callers: map[time.Duration]map[string]bool{}}
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].at.Sub(rows[0].at) < shiftStretch {
			n++
		}
		const reach = shiftMost + reachByNumber
		imported, told, err := readBetween(ctx, q, d, rows[0].at.Add(-reach), rows[n-1].at.Add(reach))
		if err != nil {
			return Shift{}, err
		}
		tally.add(rows[:n], append(told, imported...))
		rows = rows[n:]
	}
	return tally.commonest(), nil
}

// CallStart is the little of a call that FindShift needs, since a file's calls would take much memory.
type CallStart struct {
	party party
	at    time.Time
}

type party struct {
	number    string
	direction call.Direction
}

// StartOf returns a call's party and start.
func StartOf(c call.Call) CallStart {
	return CallStart{party{c.OutsideParty(), c.Direction}, c.StartedAt}
}

type shiftTally struct {
	compared int
	rows     map[time.Duration]int
	callers  map[time.Duration]map[string]bool
}

func (t *shiftTally) add(rows []CallStart, told []call.Call) {
	starts := map[party][]time.Time{}
	for _, c := range told {
		if s := StartOf(c); s.party.number != "" {
			starts[s.party] = append(starts[s.party], s.at)
		}
	}
	for _, row := range rows {
		shifts, near := shiftsOf(row.at, starts[row.party])
		if near {
			t.compared++
		}
		if slices.Contains(shifts, 0) {
			continue
		}
		for _, by := range shifts {
			if t.rows[by]++; t.callers[by] == nil {
				t.callers[by] = map[string]bool{}
			}
			t.callers[by][row.party.number] = true
		}
	}
}

// shiftsOf lists the shifts at which a time matches one of some starts, and reports whether any is near enough to try.
func shiftsOf(at time.Time, starts []time.Time) (shifts []time.Duration, near bool) {
	for _, start := range starts {
		gap := at.Sub(start)
		if by := gap.Round(shiftStep); by.Abs() <= shiftMost {
			if near = true; (gap-by).Abs() <= reachByNumber && !slices.Contains(shifts, by) {
				shifts = append(shifts, by)
			}
		}
	}
	return shifts, near
}

// commonest is the shift of most of the rows that could be compared, if there is one.
func (t *shiftTally) commonest() (best Shift) {
	for by := -shiftMost; by <= shiftMost; by += shiftStep {
		if rows := t.rows[by]; rows > best.Rows && 2*rows > t.compared && len(t.callers[by]) >= shiftCallersLeast {
			best = Shift{by, rows}
		}
	}
	return best
}
