package worker

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
)

// refusedFacts is what one event says of one call, and why it is not stored.
type refusedFacts struct {
	eventID int64
	callID  uuid.UUID
	cause   error
}

// oversizeError undoes a transaction that would take calls past their limits.
type oversizeError struct {
	refused []refusedFacts
	stored  map[uuid.UUID]call.Size // of those calls, before the batch
}

func (oversizeError) Error() string { return "a call would pass its limits" }

// checkSizes gives each call as many of the jobs as fit, oldest first, and fails if any is left over.
// facts has each call's new facts and then its stored ones.
func checkSizes(facts map[uuid.UUID][]call.Fact, jobs []job) error {
	var over oversizeError
	for id, all := range facts {
		if call.WithinLimits(all) {
			continue
		}
		for _, j := range jobs {
			all = all[len(j.Facts[id]):]
		}
		var size call.Size
		size.Add(all)
		if over.stored == nil {
			over.stored = map[uuid.UUID]call.Size{}
		}
		over.stored[id] = size.Clone()
		for _, j := range jobs {
			more, speaks := j.Facts[id]
			if !speaks {
				continue
			}
			if err := size.Check(more); err != nil {
				over.refused = append(over.refused, refusedFacts{j.claim.ID, id, err})
			} else {
				size.Add(more)
			}
		}
	}
	if len(over.refused) == 0 {
		return nil
	}
	return over
}

// withoutOverLimit returns the jobs without the refused facts. What they say of other calls still counts.
func withoutOverLimit(jobs []job, refused []refusedFacts) []job {
	if len(refused) == 0 {
		return jobs
	}
	jobs = slices.Clone(jobs)
	for _, r := range refused {
		j := &jobs[slices.IndexFunc(jobs, func(j job) bool { return j.claim.ID == r.eventID })]
		j.Facts, j.err = maps.Clone(j.Facts), refusal.TooLarge("%v", r.cause)
		delete(j.Facts, r.callID)
	}
	return jobs
}

// fullFor is how long a call's size is remembered. Only a replay or a removal makes a call smaller.
const fullFor = 10 * time.Second

// fullCalls remembers the calls that lately refused an event. A flood of events
// for one of them is then parked without locking the call or reading its facts.
type fullCalls struct {
	mu    sync.Mutex
	calls map[uuid.UUID]fullCall
}

type fullCall struct {
	call.Size
	readAt time.Time
}

func (f *fullCalls) note(sizes map[uuid.UUID]call.Size, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == nil {
		f.calls = map[uuid.UUID]fullCall{}
	}
	for id, size := range sizes {
		f.calls[id] = fullCall{size, now}
	}
}

// overLimit lists what is already known not to fit.
func (f *fullCalls) overLimit(jobs []job, now time.Time) []refusedFacts {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.calls, func(_ uuid.UUID, c fullCall) bool { return now.Sub(c.readAt).Abs() > fullFor })
	var refused []refusedFacts
	for id, full := range f.calls {
		for _, j := range jobs {
			// The size may include what an earlier parse of the event said.
			if more, speaks := j.Facts[id]; speaks && !j.claim.MayHaveResults() {
				if err := full.Check(more); err != nil {
					refused = append(refused, refusedFacts{j.claim.ID, id, err})
				}
			}
		}
	}
	return refused
}
