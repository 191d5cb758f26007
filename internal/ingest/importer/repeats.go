package importer

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/overlap"
	"callvault/internal/platform/refusal"
	"callvault/internal/provider/imported"
)

// rowNote is what stays in memory of a row, so that rows can be compared with held calls in order of time, and then counted.
type rowNote struct {
	startMs, place   int64
	siteID           int32
	unnamed, unknown bool
}

func (n rowNote) start() time.Time { return time.UnixMilli(n.startMs) }

// countNew counts each new row as added, or as a call that a provider or another file has told of.
func (s *fileStore) countNew(ctx context.Context, f *File) error {
	compared := overlap.NewFile{Q: s.q, Directory: s.directory}
	for left := f.notes; len(left) > 0 && len(s.newPlaces) > 0; {
		period, n := overlap.PeriodOf(left[0].start()), 1
		for n < len(left) && overlap.PeriodOf(left[n].start()).Equal(period) {
			n++
		}
		if err := s.countPeriod(ctx, f, &compared, left[:n]); err != nil {
			return err
		}
		left = left[n:]
	}
	if n := compared.Doubtful(); n > 0 {
		return refusal.Invalid("%d rows look like calls that an earlier import brought, but the two files' ids, times, callers and lengths do not show whether they are the same, "+
			"so they might be counted twice: undo that import first, or export this log again with seconds and callers' numbers; "+
			"if it is another site's log, name that site with --site", n)
	}
	return nil
}

func (s *fileStore) isNew(n rowNote) bool {
	_, found := slices.BinarySearch(s.newPlaces, n.place)
	return found
}

func (s *fileStore) countPeriod(ctx context.Context, f *File, compared *overlap.NewFile, notes []rowNote) error {
	if !slices.ContainsFunc(notes, s.isNew) {
		return nil
	}
	ids, repeats, err := s.findRepeats(ctx, f, compared, notes)
	if err != nil {
		return err
	}
	for i, n := range notes {
		site := s.directory.Site(n.siteID)
		switch day := site.Day(n.start()); {
		case !s.isNew(n):
		case repeats.OfProviders[ids[i]]:
			s.summary.noteCovered(site, day)
		case repeats.OfFiles[ids[i]]:
			s.summary.Held++
			s.summary.noteBrought(site, day)
		default:
			if s.summary.noteAdded(site, day, n.unknown); s.otherNames[n.place] != "" {
				s.summary.ReusedIDs++
			}
		}
	}
	return nil
}

// findRepeats reads a period's rows again only if there is something to compare them with. ids is in the order of notes.
func (s *fileStore) findRepeats(ctx context.Context, f *File, compared *overlap.NewFile, notes []rowNote) (ids []uuid.UUID, _ overlap.Repeats, _ error) {
	ids, period := make([]uuid.UUID, len(notes)), overlap.PeriodOf(notes[0].start())
	if held, err := compared.HasCalls(ctx, period); err != nil || !held {
		return ids, overlap.Repeats{}, err
	}
	calls, isNew := make([]call.Call, len(notes)), map[uuid.UUID]bool{}
	for i, n := range notes {
		r, err := f.rows.at(n.place)
		if err != nil {
			return nil, overlap.Repeats{}, err
		}
		if name := s.otherNames[n.place]; name != "" {
			r.rename(imported.Name, name)
		}
		calls[i] = r.fold(s.directory)
		calls[i].FormerSiteID = s.directory.FormerSite(calls[i])
		if ids[i] = calls[i].ID; s.isNew(n) {
			isNew[ids[i]] = true
		}
	}
	repeats, err := compared.LeaveOut(ctx, period, calls, isNew)
	return ids, repeats, err
}
