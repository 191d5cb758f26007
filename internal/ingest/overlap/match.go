// Package overlap keeps an imported row that has no id from counting beside a
// provider's record of the same call. The row stays in the vault, and is left out
// of the calls for as long as a provider's call matches it.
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
	reachByNumber = 3 * time.Minute
	reachBySite   = 90 * time.Second
)

// match returns the rows that are calls of a provider's. Each call accounts for
// one row at most. The result does not depend on the order of either list, which it sorts.
func match(rows, told []call.Call) map[uuid.UUID]bool {
	byStart := func(a, b call.Call) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), slices.Compare(a.ID[:], b.ID[:]))
	}
	slices.SortFunc(rows, byStart)
	slices.SortFunc(told, byStart)
	m := matcher{rows: rows, told: told, matched: map[uuid.UUID]bool{}, rowOf: map[int]int{}}
	m.pair(reachByNumber, func(row, theirs *matchKey) bool { return row.party != "" && row.party == theirs.party })
	m.pair(reachBySite, func(row, theirs *matchKey) bool {
		return (row.party == "" || theirs.party == "") && (row.site == theirs.site || row.site == call.Unassigned || theirs.site == call.Unassigned)
	})
	return m.matched
}

// matchKey is what is compared of a call.
type matchKey struct {
	party string
	site  int32
}

type matcher struct {
	rows, told []call.Call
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
	sides := make([]matchKey, len(m.told))
	for i, c := range m.told {
		sides[i] = matchKey{c.OutsideParty(), c.SiteID}
	}
	for r := range m.rows {
		row := &m.rows[r]
		if m.matched[row.ID] {
			continue
		}
		own, from, to := matchKey{row.OutsideParty(), row.SiteID}, row.StartedAt.Add(-reach), row.StartedAt.Add(reach)
		first := sort.Search(len(m.told), func(i int) bool { return !m.told[i].StartedAt.Before(from) })
		for t := first; t < len(m.told) && !m.told[t].StartedAt.After(to); t++ {
			theirs := &m.told[t]
			if !fits(&own, &sides[t]) || theirs.Direction != row.Direction {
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
