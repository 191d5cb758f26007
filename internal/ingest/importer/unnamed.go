package importer

import (
	"context"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/overlap"
)

// unnamedRow is where to find a row without an id. Those are compared with providers' calls in order of time.
type unnamedRow struct {
	startMs int64
	place   int64
}

func (u unnamedRow) start() time.Time { return time.UnixMilli(u.startMs) }

// countUnnamed counts each new row without an id as added, or as a call that a provider has told of.
func (s *fileStore) countUnnamed(ctx context.Context, f *File) error {
	for left := f.unnamed; len(left) > 0 && len(s.newUnnamed) > 0; {
		period, n := overlap.PeriodOf(left[0].start()), 1
		for n < len(left) && overlap.PeriodOf(left[n].start()).Equal(period) {
			n++
		}
		if err := s.countPeriod(ctx, f, left[:n]); err != nil {
			return err
		}
		left = left[n:]
	}
	return nil
}

func (s *fileStore) countPeriod(ctx context.Context, f *File, inPeriod []unnamedRow) error {
	calls, fresh := make([]call.Call, len(inPeriod)), map[uuid.UUID]*row{}
	for i, u := range inPeriod {
		r, err := f.rows.at(u.place)
		if err != nil {
			return err
		}
		if calls[i] = r.fold(s.directory); s.newUnnamed[u.place] {
			fresh[calls[i].ID] = &r
		}
	}
	leftOut, err := overlap.LeaveOutNew(ctx, s.q, s.directory, calls, func(id uuid.UUID) bool { return fresh[id] != nil })
	if err != nil {
		return err
	}
	for _, id := range leftOut {
		site := s.directory.Site(fresh[id].siteID)
		s.summary.noteCovered(site, site.Day(fresh[id].StartedAt))
		delete(fresh, id)
	}
	for _, r := range fresh {
		s.noteAdded(r)
	}
	return nil
}
