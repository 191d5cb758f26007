package importer

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/ingest/overlap"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

// refuseShift refuses a file whose rows without ids are held calls, read in another time zone.
func refuseShift(shift overlap.Shift) error {
	unit, way := "hours", "later"
	if shift.By.Abs().Hours() == 1 {
		unit = "hour"
	}
	if shift.By < 0 {
		way = "earlier"
	}
	return refusal.Invalid("%d rows repeat calls that a provider or an earlier import has told of, but %g %s %s, so they would be counted twice: "+
		"give the zone that the log was written in with --tz, such as --tz America/New_York, or correct the file's times if they have an offset; if the earlier import had the wrong zone, undo it first",
		shift.Rows, shift.By.Abs().Hours(), unit, way)
}

// checkShift looks only at rows without ids, since an id finds its call in any zone.
func (f *File) checkShift(ctx context.Context, q postgres.Querier) error {
	if len(f.notes) == 0 {
		return nil
	}
	const zones = 24 * time.Hour
	first, last := f.notes[0].start().Add(-zones), f.notes[len(f.notes)-1].start().Add(zones)
	if held, err := overlap.HasCalls(ctx, q, f.directory, first, last); err != nil || !held {
		return err
	}
	var starts []overlap.CallStart
	for _, n := range f.notes {
		if !n.unnamed {
			continue
		}
		r, err := f.rows.at(n.place)
		if err != nil {
			return err
		}
		starts = append(starts, overlap.StartOf(r.fold(f.directory)))
	}
	shift, err := overlap.FindShift(ctx, q, f.directory, starts)
	if err != nil {
		return fmt.Errorf("compare the file with held calls: %w", err)
	}
	if shift.Rows > 0 {
		return refuseShift(shift)
	}
	return nil
}
