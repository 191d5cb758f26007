package merger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// stage is a point in a merge at which rules run. Any rule may run again, since a merge may be interrupted.
// A column that is left as it is, or that something else moves, has no stage. Its rule says why.
type stage int

const (
	// atStart rules run in the edit that begins the merge, and again in the one that ends it. Workers wait for both, so their tables must be small.
	atStart stage = iota + 1
	// withFirstCalls rules share a transaction with the newest calls, so that no call-back that was closed shows as open.
	withFirstCalls
	// afterCalls rules run each by itself, and hold up nothing else.
	afterCalls
	// atEnd rules run in the edit that takes the old site off the lists.
	atEnd
)

// rule is what a merge does about one column that refers to a site. Its statement may use @old, @into and @now.
type rule struct {
	column string
	stage  stage
	sql    string
}

// rules has every such column, and a test fails if the schema has one more.
var rules = []rule{
	// Directory leads all of these to the new site as it reads them. Left as they are, they also tell
	// which site a call first had, so that it keeps that site's target however often it is folded again.
	{column: "sites.id"}, {column: "sites.slug"}, {column: "mappings.site_id"}, {column: "mappings.former_site_id"},
	{column: "mapping_moves.site_id"}, {column: "extensions.site"}, {column: "earlier_site_terms.site_id"},
	{column: "site_merges.site_id"}, {column: "site_merges.into_site_id"}, {column: "sso_rules.sites"},
	// The query MergeMoveCalls sets these, a batch at a time.
	{column: "calls.site_id"}, {column: "calls.former_site_id"},
	// Triggers mark both sites as the calls move, and the sums there are counted again.
	{column: "rollups.site_id"}, {column: "rollup_marks.site_id"},

	{"user_sites.site_id", atStart, `INSERT INTO user_sites (user_id, site_id) SELECT user_id, @into::int FROM user_sites WHERE site_id = @old ON CONFLICT DO NOTHING`},
	{"token_sites.site_id", atStart, `INSERT INTO token_sites (token_id, site_id) SELECT token_id, @into::int FROM token_sites WHERE site_id = @old ON CONFLICT DO NOTHING`},
	{"source_sites.site_id", atStart, `WITH moved AS (DELETE FROM source_sites WHERE site_id = @old RETURNING source_id)
		INSERT INTO source_sites (source_id, site_id) SELECT source_id, @into::int FROM moved ON CONFLICT DO NOTHING`},
	{"ignored_numbers.site_id", atStart, `INSERT INTO ignored_numbers (number, site_id, reason, marked_by, marked_at)
		SELECT number, @into::int, reason, marked_by, marked_at FROM ignored_numbers WHERE site_id = @old ON CONFLICT DO NOTHING`},
	// The new site's own closings and holidays hold.
	{"site_shutdowns.site_id", atStart, `DELETE FROM site_shutdowns WHERE site_id = @old AND planned`},

	{"callback_actions.site_id", withFirstCalls, `UPDATE callback_actions SET site_id = @into WHERE site_id = @old`},
	{"callback_actions.to_site_id", withFirstCalls, `UPDATE callback_actions SET to_site_id = @into WHERE to_site_id = @old`},

	{"feeds.site_id", afterCalls, `WITH moved AS (DELETE FROM feeds WHERE site_id = @old RETURNING *)
		INSERT INTO feeds AS f (site_id, source_id, webhook_at, live_at, confirmed_at, missed_at, missed_due, missed_since, polled_at)
		SELECT @into::int, source_id, webhook_at, live_at, confirmed_at, missed_at, missed_due, missed_since, polled_at FROM moved ORDER BY source_id
		ON CONFLICT (site_id, source_id) DO UPDATE SET
			webhook_at = greatest(f.webhook_at, excluded.webhook_at), live_at = greatest(f.live_at, excluded.live_at),
			confirmed_at = greatest(f.confirmed_at, excluded.confirmed_at), polled_at = greatest(f.polled_at, excluded.polled_at),
			missed_at = greatest(f.missed_at, excluded.missed_at), missed_due = greatest(f.missed_due, excluded.missed_due),
			missed_since = greatest(f.missed_since, excluded.missed_since)`},
	// One that is open ends here. If its cause lasts, the new site raises its own.
	{"incidents.site_id", afterCalls, `UPDATE incidents SET site_id = @into, ended_at = coalesce(ended_at, greatest(started_at, @now)) WHERE site_id = @old`},
	{"left_out_calls.site_id", afterCalls, `UPDATE left_out_calls SET site_id = @into WHERE site_id = @old`},
	{"day_notes.site_id", afterCalls, `UPDATE day_notes SET site_id = @into WHERE site_id = @old`},
	{"patient_numbers.site_id", afterCalls, `WITH moved AS (DELETE FROM patient_numbers WHERE site_id = @old RETURNING *)
		INSERT INTO patient_numbers (number, patient, site_id, name, words, record_id)
		SELECT number, patient, @into::int, name, words, record_id FROM moved ON CONFLICT DO NOTHING`},

	// Until now these had to hold at both sites, which each had some of the calls.
	{"ignored_numbers.site_id", atEnd, `DELETE FROM ignored_numbers WHERE site_id = @old`},
	{"closures.site_id", atEnd, `DELETE FROM closures WHERE site_id = @old`},
	// The new site takes over the old one's alerts only if it has none, since two sets of limits and people cannot both hold.
	{"work_alert_people.site_id", atEnd, `WITH moved AS (DELETE FROM work_alert_people WHERE site_id = @old RETURNING user_id)
		INSERT INTO work_alert_people (site_id, user_id) SELECT @into::int, user_id FROM moved
		WHERE NOT EXISTS (SELECT FROM work_alerts WHERE site_id = @into) ON CONFLICT DO NOTHING`},
	{"work_alerts.site_id", atEnd, `WITH moved AS (DELETE FROM work_alerts WHERE site_id = @old RETURNING *)
		INSERT INTO work_alerts (site_id, callers, wait_min, nobody, callbacks)
		SELECT @into::int, callers, wait_min, nobody, callbacks FROM moved ON CONFLICT DO NOTHING`},
	{"site_regions.site_id", atEnd, `DELETE FROM site_regions WHERE site_id = @old`},
	{"user_sites.site_id", atEnd, `DELETE FROM user_sites WHERE site_id = @old`},
	{"token_sites.site_id", atEnd, `DELETE FROM token_sites WHERE site_id = @old`},
	// The triggers have to note those deletions first. The record would then read as if everyone had been taken
	// off the old site, and after a restore from before the merge its own people would be left with nothing.
	{"access_changes.access", atEnd, `SET CONSTRAINTS ALL IMMEDIATE`},
	{"access_changes.access", atEnd, `WITH RECURSIVE family AS (
			SELECT @old::int AS id UNION SELECT m.site_id FROM site_merges m JOIN family f ON f.id = m.into_site_id
		)
		UPDATE access_changes SET version = version + 1,
			access = jsonb_set(access, '{sites}', (access->'sites') || (SELECT jsonb_agg(slug) FROM sites JOIN family USING (id)))
		WHERE jsonb_exists(access->'sites', (SELECT slug FROM sites WHERE id = @into))`},
}

// apply runs the rules of some stages, in their order.
func apply(ctx context.Context, q postgres.Querier, m practice.Merge, now time.Time, stages ...stage) error {
	for _, s := range stages {
		for _, r := range rules {
			if r.stage != s {
				continue
			}
			if _, err := q.Exec(ctx, r.sql, pgx.NamedArgs{"old": m.SiteID, "into": m.IntoID, "now": now}); err != nil {
				return fmt.Errorf("merge %s: %w", r.column, err)
			}
		}
	}
	return nil
}
