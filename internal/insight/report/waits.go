package report

import (
	"iter"
	"maps"
	"slices"

	"callvault/internal/insight/rollup"
)

// waitCounts counts answered calls by their wait in seconds. Unlike medians these add up, and give the exact median of any sum.
type waitCounts struct {
	usual [1024]int64 // nearly all, in something quicker than a map
	long  map[int32]int64
}

func (w *waitCounts) add(waitS int32, calls int64) {
	if waitS >= 0 && int(waitS) < len(w.usual) {
		w.usual[waitS] += calls
		return
	}
	if w.long == nil {
		w.long = map[int32]int64{}
	}
	w.long[waitS] += calls
}

// all yields the waits that any call had, shortest first.
func (w *waitCounts) all() iter.Seq2[int32, int64] {
	return func(yield func(int32, int64) bool) {
		for waitS, calls := range &w.usual {
			if calls > 0 && !yield(int32(waitS), calls) {
				return
			}
		}
		for _, waitS := range slices.Sorted(maps.Keys(w.long)) {
			if !yield(waitS, w.long[waitS]) {
				return
			}
		}
	}
}

// percentile goes by nearest rank among `total` calls, and says how many waited at least as long. It is nil with no calls.
func (w *waitCounts) percentile(percent, total int64) (_ *int32, asLong int64) {
	var quicker int64
	for waitS, calls := range w.all() {
		if (quicker+calls)*100 >= total*percent {
			return &waitS, total - quicker
		}
		quicker += calls
	}
	return nil, 0
}

// encode writes each count with the step from the wait before, and a count of zero at the end.
func (w *waitCounts) encode() (e rollup.Encoder) {
	var before int32
	for waitS, calls := range w.all() {
		e.Int(calls)
		e.Int(int64(waitS - before))
		before = waitS
	}
	e.Int(0)
	return e
}

func (w *waitCounts) decode(d *rollup.Decoder) {
	var waitS int32
	for calls := d.Int(); calls != 0; calls = d.Int() {
		waitS += int32(d.Int())
		w.add(waitS, calls)
	}
}
