package nightly

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
)

func TestOneBackupFallsDueEachNightThroughBothChangesOfTheClocks(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin", "Australia/Sydney"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Date(2026, 1, 1, 12, 0, 0, 0, zone)
		s := Status{Settings: Settings{KeepDays: 7}, ExpectedSince: start, TriedBy: "a", Good: Good{TakenAt: start}}
		taken := 0
		for now := start; now.Before(start.AddDate(1, 0, 0)); now = now.Add(30 * time.Minute) {
			if s.Missed(now) {
				t.Fatalf("missed at %v", now)
			}
			if s.due(now, start, "a") {
				if s.Good.TakenAt, taken = now, taken+1; now.Hour() < 1 || now.Hour() > 3 {
					t.Errorf("due at %v", now)
				}
			}
		}
		if taken != 365 {
			t.Errorf("%s: %d backups in a year", name, taken)
		}
	}
}

func TestWhenABackupIsDueOrMissed(t *testing.T) {
	night := time.Date(2026, 3, 3, Hour, 0, 0, 0, time.UTC)
	const minute, hour, day = time.Minute, time.Hour, 24 * time.Hour
	failed := func(times int) func(*Status) { return func(s *Status) { s.Failures, s.FailedAt = times, night } }
	for name, c := range map[string]struct {
		change      func(*Status)
		after, up   time.Duration
		instance    string
		due, missed bool
	}{
		"before the hour":                     {nil, -minute, day, "a", false, false},
		"at the hour":                         {nil, 0, day, "a", true, false},
		"another instance waits":              {nil, 9 * minute, day, "b", false, false},
		"and then steps in":                   {nil, 10 * minute, day, "b", true, false},
		"just started after downtime":         {nil, 9 * hour, minute, "a", false, true},
		"settled after downtime":              {nil, 9 * hour, 5 * minute, "a", true, true},
		"a new installation has missed none":  {func(s *Status) { s.Good, s.ExpectedSince = Good{}, night.Add(8*hour) }, 9 * hour, hour, "a", true, false},
		"nothing to back up":                  {func(s *Status) { s.ExpectedSince = time.Time{} }, 9 * hour, day, "a", false, false},
		"turned off":                          {func(s *Status) { s.KeepDays = 0 }, 9 * hour, day, "a", false, false},
		"asked for":                           {func(s *Status) { s.AskedAt = night }, -hour, 0, "b", true, false},
		"cut off by a crash":                  {func(s *Status) { s.RunningSince = night.Add(-2 * hour) }, -hour, hour, "a", true, false},
		"dated by a clock that leapt":         {func(s *Status) { s.Good.TakenAt = night.Add(400 * day) }, 9 * hour, day, "a", true, true},
		"after a failure another tries first": {failed(1), 15 * minute, day, "b", true, false},
		"while the one that failed waits":     {failed(1), 15 * minute, day, "a", false, false},
		"and then tries again":                {failed(1), 25 * minute, day, "a", true, false},
		"many failures wait longer":           {failed(90), 4 * hour, day, "a", false, true},
		"but not for ever":                    {failed(90), 5 * hour, day, "a", true, true},
	} {
		s := Status{Settings: Settings{KeepDays: 7}, ExpectedSince: night.Add(-30 * day), TriedBy: "a", Good: Good{TakenAt: night.Add(-day)}}
		if c.change != nil {
			c.change(&s)
		}
		now := night.Add(c.after)
		if due, missed := s.due(now, now.Add(-c.up), c.instance), s.Missed(now); due != c.due || missed != c.missed {
			t.Errorf("%s: due %v, missed %v", name, due, missed)
		}
	}
}

func TestPruningTakesOnlyOurOldFilesAndNeverTheLastGoodOne(t *testing.T) {
	f := folder{t.TempDir(), uuid.MustParse("11111111-0000-0000-0000-000000000000")}
	now := time.Date(2026, 3, 20, 15, 0, 0, 0, time.UTC)
	name := func(f folder, days, hours int) string {
		return filepath.Base(f.pathFor(now.AddDate(0, 0, -days).Add(-time.Duration(hours) * time.Hour)))
	}
	lastGood := name(f, 15, 0)
	kept := []string{
		name(f, 0, 0), name(f, 0, 1), name(f, 0, 2), name(f, 0, 3), // one day's, however many
		name(f, 9, 0), lastGood,
		name(folder{installation: uuid.MustParse("22222222-0000-0000-0000-000000000000")}, 50, 0),
		name(f, 50, 0) + ".keep", "copy of " + name(f, 50, 0), "callvault-2026-01-01.zip", "notes.part",
	}
	gone := []string{name(f, 10, 0), name(f, 40, 0), name(f, -400, 0), name(f, 0, 4) + ".123.part"}
	for _, file := range slices.Concat(kept, gone) {
		if err := os.WriteFile(filepath.Join(f.path, file), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := f.prune(2, filepath.Join("/elsewhere", lastGood), now); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(f.path)
	var left []string
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(kept)), left); diff != "" {
		t.Errorf("(-want +left):\n%s", diff)
	}
}
