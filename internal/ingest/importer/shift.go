package importer

import (
	"context"
	"fmt"

	"callvault/internal/ingest/overlap"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

// refuseShift refuses a file whose rows without ids are providers' calls, read in another time zone.
func refuseShift(shift overlap.Shift) error {
	unit, way := "hours", "later"
	if shift.By.Abs().Hours() == 1 {
		unit = "hour"
	}
	if shift.By < 0 {
		way = "earlier"
	}
	return refusal.Invalid("%d rows repeat calls that a provider has told of, but %g %s %s, so they would be counted twice: "+
		"give the zone that the log was written in with --tz, such as --tz America/New_York, or correct the file's times if they have an offset",
		shift.Rows, shift.By.Abs().Hours(), unit, way)
}

// checkShift looks only at rows without ids, since an id finds its call in any zone.
func (f *File) checkShift(ctx context.Context, q postgres.Querier) error {
	starts := make([]overlap.CallStart, len(f.unnamed))
	for i, u := range f.unnamed {
		r, err := f.rows.at(u.place)
		if err != nil {
			return err
		}
		starts[i] = overlap.StartOf(r.fold(f.directory))
	}
	shift, err := overlap.FindShift(ctx, q, f.directory, starts)
	if err != nil {
		return fmt.Errorf("compare the file with providers' calls: %w", err)
	}
	if shift.Rows > 0 {
		return refuseShift(shift)
	}
	return nil
}
