package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup"
	"callvault/internal/practice"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestASweepFillsTheTimeSinceARestoredBackup(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, twilioKind(twiliosim.Options{Lag: 2 * time.Second}), opens.Add(-time.Minute))
	truth := w.place(opens, opens.Add(20*time.Minute), steady(20))
	w.runUntil(opens.Add(5*time.Minute), 2*time.Minute, nil)

	path, takenAt := filepath.Join(t.TempDir(), "backup.zip"), w.clock.Now()
	out, err := os.Create(path)
	w.must(err)
	manifest, err := backup.Write(t.Context(), w.Pool, out, takenAt)
	w.must(err)
	w.must(out.Close())
	if held := manifest.Rows("calls"); held >= int64(len(truth)) {
		t.Fatalf("the backup has %d of %d calls, which leaves nothing to fetch", held, len(truth))
	}
	// The provider sees the later webhooks acknowledged, and then the machine is lost.
	w.runUntil(opens.Add(45*time.Minute), 5*time.Minute, nil)
	w.Stop()

	c := w.Config
	w.Beside(&c)
	c.DatabaseURL, c.DataDir = pgtest.EmptyURL(t), t.TempDir()
	file, err := backup.Open(path)
	w.must(err)
	defer func() { w.must(file.Close()) }()
	restored, _, err := app.Restore(t.Context(), c, file, app.RestoreOptions{})
	w.must(err)
	w.must(restored.Close())
	w.App = apptest.Start(t, func(to *app.Config) { *to = c })

	wantIncident := func(effect report.Effect) {
		t.Helper()
		in := report.Range{Sites: []practice.Site{w.sites["north"]}}
		in.From, err = practice.ParseDate(monday.Format(time.DateOnly))
		w.must(err)
		analysis, err := report.NewReader(w.Pool, w.clock.Now).Analyse(t.Context(), report.Query{Range: in})
		w.must(err)
		// A step of the test's clock between two verdicts may have been recorded as a harmless outage.
		found := slices.DeleteFunc(analysis.Coverage.Incidents, func(i report.Incident) bool { return i.Effect == report.Delayed })
		if len(found) == 0 || found[0].Code != trust.Downtime || !found[0].From.Equal(takenAt) || found[0].Effect != effect {
			t.Errorf("want downtime from %s with calls %s, got %+v", takenAt, effect, found)
		}
	}
	wantIncident(report.Missing)
	w.runUntil(w.clock.Now().Add(30*time.Minute), 3*time.Minute, nil)
	w.checkAgainst(truth)
	wantIncident(report.Fetched)
}
