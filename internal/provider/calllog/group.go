package calllog

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"
)

// Grouping says how the lines of one call are found, in a log that has several for each.
type Grouping[T any] struct {
	// Read reads a line. It is called twice for each, so it must count nothing.
	Read func(*Cells) (T, error)
	// Key is the same for all of a call's lines. A line whose key is empty stands alone.
	Key func(T) string
	// With a Gap, lines of one key are parted wherever that long passes between the times that
	// At gives. It is for a key that comes round again, such as the caller's number.
	Gap time.Duration
	At  func(T) time.Time
}

// Each visits each group, with its lines in the file's order, as soon as its last line is read. Lines may
// come in any order. Only unfinished groups are in memory, besides a few bytes for each line.
// An error of visit's is given the group's first line.
func (g Grouping[T]) Each(t *Table, visit func(lines []T) error) error {
	lasts, err := g.lastLines(t)
	if err != nil {
		return err
	}
	type group struct {
		first int
		lines []T
	}
	open, n := map[int32]group{}, int32(-1)
	return t.Each(func(c *Cells) error {
		line, err := g.Read(c)
		if err != nil {
			return err
		}
		n++
		own := open[lasts[n]]
		own = group{cmp.Or(own.first, c.Line()), append(own.lines, line)}
		if lasts[n] != n {
			open[lasts[n]] = own
			return nil
		}
		delete(open, n)
		return AtLine(own.first, visit(own.lines))
	})
}

// lastLines gives, for each line that can be read, the place among them of the last in its group.
func (g Grouping[T]) lastLines(t *Table) ([]int32, error) {
	type entry struct {
		key   uint64
		at    int64
		place int32
	}
	var entries []entry
	var lasts []int32
	seed := maphash.MakeSeed()
	err := t.Each(func(c *Cells) error {
		line, err := g.Read(c)
		if err != nil {
			return err
		}
		e := entry{place: int32(len(lasts))}
		lasts = append(lasts, e.place)
		if key := g.Key(line); key != "" {
			if e.key = maphash.String(seed, key); g.Gap > 0 {
				e.at = g.At(line).UnixMilli()
			}
			entries = append(entries, e)
		}
		return nil
	})
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.at, b.at)) })
	for len(entries) > 0 {
		end, last := 1, entries[0].place
		for ; end < len(entries) && entries[end].key == entries[0].key && entries[end].at-entries[end-1].at <= g.Gap.Milliseconds(); end++ {
			last = max(last, entries[end].place)
		}
		for _, e := range entries[:end] {
			lasts[e.place] = last
		}
		entries = entries[end:]
	}
	return lasts, err
}
