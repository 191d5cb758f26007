package overlap

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
)

// pairLogs pairs the calls of two logs of which neither need be complete. apart, if not nil, vetoes a pair.
// It returns how many more pairs are likely, in logs that do not prove to tell of the same calls.
func (m *matcher) pairLogs(apart func(row, theirs *matchKey) bool) (doubtful int) {
	// certainLeast is how many calls two logs must surely share, before their likely pairs are believed too.
	const certainLeast = 2
	allowed := func(fits func(row, theirs *matchKey) bool) func(row, theirs *matchKey) bool {
		return func(row, theirs *matchKey) bool { return fits(row, theirs) && (apart == nil || !apart(row, theirs)) }
	}
	before := len(m.rowOf)
	m.pair(reachByNumber, allowed(isCertain))
	certain := len(m.rowOf) - before

	trial := matcher{rows: m.rows, told: m.told, matched: maps.Clone(m.matched), rowOf: maps.Clone(m.rowOf)}
	trial.pair(reachByNumber, allowed(isLikely))
	if doubtful = len(trial.rowOf) - len(m.rowOf); certain < certainLeast || certain < doubtful {
		return doubtful
	}
	m.pair(reachByNumber, allowed(func(row, theirs *matchKey) bool {
		return (isLikely(row, theirs) || sameParty(row, theirs) && inOneMinute(row, theirs) && mayBeOne(row, theirs)) &&
			!toldApartByID(row.Call, theirs.Call)
	}))
	return 0
}

// bothProviders vetoes two rows that providers' own ids show to be different calls.
func bothProviders(a, b *matchKey) bool { return hasProvidersID(a.Call) && hasProvidersID(b.Call) }

// mayRepeat reports whether any two of the rows, which it sorts, could be one call. It spares most periods the search for their files.
func mayRepeat(rows []call.Call) bool {
	const crowd = 200 // Beyond it, the search costs less than comparing.
	keys := keysOf(sortByStart(rows))
	for i := range keys {
		for j := i + 1; j < len(keys) && keys[j].StartedAt.Sub(keys[i].StartedAt) <= reachByNumber; j++ {
			if j-i > crowd || keys[i].Direction == keys[j].Direction && isCertain(&keys[i], &keys[j]) {
				return true
			}
		}
	}
	return false
}

// oneOfEach returns the rows, with only the best account of each call that several files tell of.
// files has the imports that brought each row, in order. Two rows that one file brought are two calls.
func oneOfEach(rows []call.Call, files map[uuid.UUID][]int64) (kept []call.Call) {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b call.Call) int { return slices.Compare(files[a.ID], files[b.ID]) })
	told := maps.Clone(files) // grows by the files of the rows that each kept one stands for
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && slices.Equal(files[rows[n].ID], files[rows[0].ID]) {
			n++
		}
		m := newMatcher(rows[:n], kept)
		m.pairLogs(func(row, theirs *matchKey) bool {
			return bothProviders(row, theirs) || len(told[row.ID]) == 0 || len(told[theirs.ID]) == 0 ||
				slices.ContainsFunc(told[row.ID], func(file int64) bool { return slices.Contains(told[theirs.ID], file) })
		})
		for t, r := range m.rowOf {
			both := slices.Concat(told[kept[t].ID], told[rows[r].ID])
			if tellsMore(&rows[r], &kept[t]) {
				kept[t] = rows[r]
			}
			told[kept[t].ID] = both
		}
		for _, row := range rows[:n] {
			if !m.matched[row.ID] {
				kept = append(kept, row)
			}
		}
		rows = rows[n:]
	}
	return kept
}
