package callback_test

import (
	"testing"
	"time"

	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

// Five years of a large practice, in which one note in five has the common word.
func BenchmarkSearchNotes(b *testing.B) {
	pool := pgtest.Pool(b)
	_, err := pool.Exec(b.Context(), `INSERT INTO callback_actions (kind, site_id, number, call_id, call_ids, owed_since, outcome, note, done_by, done_at)
		SELECT 'close', n % 3, '+1312' || 2000000 + n, gen_random_uuid(), '{}', now(), 'spoke',
		       (ARRAY['Repeat prescription sent', 'Booked for Thursday', 'Wanted results', 'Line busy', 'Moved to next week'])[1 + n % 5] || ', see ref' || n,
		       'desk', now() - n * interval '9 minutes' FROM generate_series(1, 300000) n;
		ANALYZE callback_actions`)
	if err != nil {
		b.Fatal(err)
	}
	always := practice.Period{To: time.Now().Add(time.Hour)}
	service, periods := callback.NewService(pool, time.Now), map[int32]practice.Period{0: always, 1: always, 2: always}
	for words, want := range map[string]int64{"prescrip": 60_000, "ref299999": 1} {
		b.Run(words, func(b *testing.B) {
			for b.Loop() {
				if found, err := service.SearchNotes(b.Context(), words, periods, 0, 100); err != nil || found.Total != want {
					b.Fatalf("found %d: %v", found.Total, err)
				}
			}
		})
	}
}
