// Package overlap keeps a call that came by two roads from counting twice, where no id joins them. An imported row
// stays in the vault, and is left out of the calls for as long as a provider's call, or a better row of another file, matches it.
package overlap

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
)

// Logs cut times to the minute, and clocks differ. Without a number to go by, less is allowed.
const (
	reachByID     = 5 * time.Minute
	reachByNumber = 3 * time.Minute
	reachBySite   = 90 * time.Second
)

// match returns the rows that are calls of a provider's. Each call accounts for
// one row at most. The result does not depend on the order of either list, which it sorts.
func match(rows, told []call.Call) map[uuid.UUID]bool {
	if len(told) == 0 {
		return nil
	}
	m := newMatcher(rows, told)
	m.pair(reachByID, sharesID)
	// A row with an id that no provider gave is more likely a call that they missed, so it needs more proof.
	m.pairLogs(func(row, _ *matchKey) bool { return ownID(row.Call) == "" || hasProvidersID(row.Call) })
	m.pair(reachByNumber, func(row, theirs *matchKey) bool {
		return row.party != "" && row.party == theirs.party && ownID(row.Call) == ""
	})
	m.pair(reachBySite, func(row, theirs *matchKey) bool {
		return (row.party == "" || theirs.party == "") && sitesAgree(row, theirs) && ownID(row.Call) == ""
	})
	return m.matched
}

func sortByStart(calls []call.Call) []call.Call {
	slices.SortFunc(calls, func(a, b call.Call) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), slices.Compare(a.ID[:], b.ID[:]))
	})
	return calls
}

// matchKey is a call with its outside party worked out.
type matchKey struct {
	*call.Call
	party string
}

func keysOf(calls []call.Call) []matchKey {
	keys := make([]matchKey, len(calls))
	for i := range calls {
		keys[i] = matchKey{&calls[i], calls[i].OutsideParty()}
	}
	return keys
}

// newMatcher sorts both lists.
func newMatcher(rows, told []call.Call) *matcher {
	return &matcher{rows: keysOf(sortByStart(rows)), told: keysOf(sortByStart(told)), matched: map[uuid.UUID]bool{}, rowOf: map[int]int{}}
}

type matcher struct {
	rows, told []matchKey
	matched    map[uuid.UUID]bool
	rowOf      map[int]int // by the place of the provider's call
}

// candidate is a row and a provider's call that may be one, by their places in the lists.
type candidate struct {
	row, told int
	// unlike puts those that ended differently after those that ended alike, and then the further after the nearer.
	unlike time.Duration
}

// pair matches as many as it can of the rows and calls that are still free.
func (m *matcher) pair(reach time.Duration, fits func(row, theirs *matchKey) bool) {
	all := m.candidates(reach, fits)
	options := map[int][]int{}
	for _, c := range all {
		options[c.row] = append(options[c.row], c.told)
		if _, taken := m.rowOf[c.told]; !taken && !m.matched[m.rows[c.row].ID] {
			m.rowOf[c.told], m.matched[m.rows[c.row].ID] = c.row, true
		}
	}
	// With a clock that is off, the nearest call may be the neighbour's, which would leave a row over at the end of a busy run.
	tried := map[int]bool{}
	var place func(row int) bool
	place = func(row int) bool {
		for _, told := range options[row] {
			if tried[told] {
				continue
			}
			tried[told] = true
			if other, taken := m.rowOf[told]; !taken || place(other) {
				m.rowOf[told] = row
				return true
			}
		}
		return false
	}
	for i, row := range m.rows {
		if !m.matched[row.ID] && place(i) {
			m.matched[row.ID] = true
			clear(tried)
		}
	}
}

// candidates lists the likeliest first.
func (m *matcher) candidates(reach time.Duration, fits func(row, theirs *matchKey) bool) (all []candidate) {
	for r := range m.rows {
		row := &m.rows[r]
		if m.matched[row.ID] {
			continue
		}
		from, to := row.StartedAt.Add(-reach), row.StartedAt.Add(reach)
		first := sort.Search(len(m.told), func(i int) bool { return !m.told[i].StartedAt.Before(from) })
		for t := first; t < len(m.told) && !m.told[t].StartedAt.After(to); t++ {
			theirs := &m.told[t]
			if theirs.Direction != row.Direction || !fits(row, theirs) {
				continue
			}
			if _, taken := m.rowOf[t]; taken {
				continue
			}
			c := candidate{r, t, row.StartedAt.Sub(theirs.StartedAt).Abs()}
			if theirs.Outcome != row.Outcome {
				c.unlike += reach
			}
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.unlike, b.unlike) })
	return all
}
