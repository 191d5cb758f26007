package report

import (
	"context"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/postgres"
)

// CallerCount is one number's calls, the latest of them, and the totals over all numbers.
type CallerCount struct {
	Number            string
	Calls, Answered   int64
	LastID            uuid.UUID
	LastAt            time.Time
	LastSiteID        int32
	Total, TotalCalls int64
}

// callersPicked groups the calls that p picks by their caller, leaving out the withheld.
// With no key the grouping reads only calls_by_site, and the table is visited for one page's rows.
func callersPicked(ctx context.Context, q postgres.Querier, p Pick, skip, maxRows int) ([]CallerCount, error) {
	keys, rest, args := p.conditions()
	args["skip"], args["max_rows"] = skip, maxRows
	const order, columns = ` ORDER BY calls DESC, last_at DESC, number`, `SELECT c.from_number, c.started_at, ` + pickOutcome + ` AS outcome`
	rest = allOf(rest, `c.from_number <> ''`)
	calls := pickSites + `, LATERAL (` + columns + ` FROM calls c WHERE ` + rest + ` OFFSET 0) c`
	if keys != "" {
		calls = `(` + columns + p.fromKeyed(keys, rest) + `) c`
	}
	return picked[CallerCount](ctx, q, `SELECT g.*, latest.id AS last_id, latest.site_id AS last_site_id FROM (
		SELECT c.from_number AS number, count(*) AS calls, count(*) FILTER (WHERE c.outcome = 'answered') AS answered,
		       max(c.started_at) AS last_at, count(*) OVER () AS total, (sum(count(*)) OVER ())::bigint AS total_calls
		FROM `+calls+` GROUP BY 1`+order+` LIMIT @max_rows OFFSET @skip
	) g, LATERAL (
		SELECT c.id, c.site_id FROM calls c
		WHERE reverse(c.from_number) = reverse(g.number) AND c.started_at = g.last_at AND c.direction = 'inbound' AND c.site_id = ANY (@site_ids::int[])
		ORDER BY c.id DESC LIMIT 1
	) latest`+order, args)
}
