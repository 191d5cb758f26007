package report

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/callstore"
	"callvault/internal/platform/postgres"
)

// Pick is the conditions of a search of calls. An empty field sets none.
//
// Its SQL is put together here, from constants only, and not by sqlc: a fixed
// statement would name every column that any filter reads, and so could never
// be answered from calls_by_site alone.
type Pick struct {
	Now time.Time
	// Sites, and each one's service targets, oldest first.
	Sites   Bounds
	Targets [][]Target
	kept    []keptTarget

	IDs            []uuid.UUID // nil for any
	NumberEnding   string
	NumberWhole    string   // the outside party's address, exactly
	Parties        []string // any of these outside parties; nil for any
	Direction      string
	Outcomes       []string // the empty string is a call in progress
	Queue, Agent   *string
	Queues, Agents []string // any of these; nil for any at all
	WaitMin        *int32
	WaitMax        *int32
	TalkMin        *int32
	InTarget       *bool
	Ignored        *bool
	// UnreachedIn keeps known callers who have no answered call within it.
	UnreachedIn *Bounds
	Windows     *Windows
}

// Bounds is some sites, each with its own stretch of time.
type Bounds struct {
	IDs        []int32
	Froms, Tos []time.Time
}

// Target is a service target and short-abandon limit, which hold until the next one's Since.
type Target struct {
	Since           time.Time
	TargetS, ShortS int32
}

// Windows is the times of day that count. Edges[Firsts[i]-1:Lasts[i]] holds, in
// order, the instants at which they begin and end for the i'th site.
type Windows struct {
	Edges         []time.Time
	Firsts, Lasts []int32
}

const (
	pickOutcome = `(CASE WHEN c.expires_at <= @now THEN 'unknown' ELSE c.outcome END)`
	// OFFSET 0, here and below, keeps the planner from merging a subquery into its parent.
	pickSites = `(
		SELECT site_id, from_at, to_at, (@edges::timestamptz[])[first:last] AS edges,
		       (@sinces::timestamptz[])[oldest:newest] AS sinces, (@targets::int[])[oldest:newest] AS targets, (@shorts::int[])[oldest:newest] AS shorts
		FROM unnest(@site_ids::int[], @froms::timestamptz[], @tos::timestamptz[], @oldests::int[], @newests::int[], @firsts::int[], @lasts::int[])
		     AS u (site_id, from_at, to_at, oldest, newest, first, last)
		OFFSET 0) w`
	pickInSite = `c.site_id = w.site_id AND c.started_at >= w.from_at AND c.started_at < w.to_at`
	pickBefore = `c.started_at <= @before_at AND (c.started_at < @before_at OR c.id < @before_id)`
	pickNewest = ` ORDER BY c.started_at DESC, c.id DESC LIMIT @max_rows`

	// Numbers are indexed backwards, so that their last digits are a prefix.
	pickEnding = `(c.direction <> 'outbound' AND reverse(c.from_number) BETWEEN reverse(@ending) AND reverse(@ending) || '~'
		OR c.direction <> 'inbound' AND reverse(c.to_number) BETWEEN reverse(@ending) AND reverse(@ending) || '~')`
	pickWhole = `(c.direction <> 'outbound' AND reverse(c.from_number) = reverse(@whole)
		OR c.direction = 'outbound' AND reverse(c.to_number) = reverse(@whole))`
	pickParties = `(c.direction <> 'outbound' AND reverse(c.from_number) = reverse(party)
		OR c.direction = 'outbound' AND reverse(c.to_number) = reverse(party))`
	pickTarget = `w.targets[width_bucket(c.started_at, w.sinces)]`
	pickShort  = `w.shorts[width_bucket(c.started_at, w.sinces)]`
	// The CASE is null for the calls that the service level leaves out: short abandons, and answers with no known wait.
	pickService = `c.direction = 'inbound' AND ` + pickOutcome + ` IN ('answered', 'abandoned', 'voicemail', 'missed')
		AND CASE WHEN c.outcome = 'answered' THEN c.wait_s <= ` + pickTarget + `
		         WHEN c.outcome = 'abandoned' AND c.wait_s < ` + pickShort + ` THEN NULL
		         ELSE false END = @in_target`
	pickLeftOut   = `(c.site_id, c.from_number) IN (SELECT site_id, number FROM ignored_at_sites)`
	pickIgnored   = `(c.direction = 'inbound' AND ` + pickLeftOut + `) = @ignored::boolean`
	pickUnreached = `c.direction = 'inbound' AND ` + pickOutcome + ` <> 'answered' AND c.from_number <> '' AND NOT EXISTS (
		SELECT FROM calls a
		WHERE reverse(a.from_number) = reverse(c.from_number) AND a.direction = 'inbound'
		  AND a.outcome = 'answered' AND (a.expires_at IS NULL OR a.expires_at > @now)
		  AND (a.site_id, a.from_number) NOT IN (SELECT site_id, number FROM ignored_at_sites)
		  AND a.started_at >= (@reach_froms::timestamptz[])[array_position(@reach_ids::int[], a.site_id)]
		  AND a.started_at < (@reach_tos::timestamptz[])[array_position(@reach_ids::int[], a.site_id)]
		OFFSET 0)`
)

// conditions returns those that an index of their own answers, and the rest.
func (p Pick) conditions() (keys, rest string, args pgx.NamedArgs) {
	args = pgx.NamedArgs{
		"now": p.Now, "site_ids": p.Sites.IDs, "froms": p.Sites.Froms, "tos": p.Sites.Tos,
		"ids": p.IDs, "ending": p.NumberEnding, "whole": p.NumberWhole, "direction": p.Direction, "outcomes": p.Outcomes,
		"queue": p.Queue, "agent": p.Agent, "wait_min": p.WaitMin, "wait_max": p.WaitMax, "talk_min": p.TalkMin, "in_target": p.InTarget,
		"queues": p.Queues, "agents": p.Agents, "ignored": p.Ignored, "parties": p.Parties,
	}
	p.addTargets(args)
	if w := p.Windows; w != nil {
		args["edges"], args["firsts"], args["lasts"] = w.Edges, w.Firsts, w.Lasts
	}
	if in := p.UnreachedIn; in != nil {
		args["reach_ids"], args["reach_froms"], args["reach_tos"] = in.IDs, in.Froms, in.Tos
	}
	keys = allOf(
		when(p.IDs != nil, `c.id = ANY (@ids)`),
		when(p.NumberEnding != "", pickEnding),
		when(p.NumberWhole != "", pickWhole),
		when(p.Parties != nil, pickParties),
	)
	rest = allOf(
		pickInSite,
		when(p.Direction != "", `c.direction = @direction`),
		when(len(p.Outcomes) > 0, pickOutcome+` = ANY (@outcomes)`),
		when(p.Queue != nil, `c.queue = @queue`),
		when(p.Agent != nil, `c.agent = @agent`),
		when(p.Queues != nil, `c.queue = ANY (@queues)`),
		when(p.Agents != nil, `c.agent = ANY (@agents)`),
		when(p.WaitMin != nil, `c.wait_s >= @wait_min`),
		when(p.WaitMax != nil, `c.wait_s <= @wait_max`),
		when(p.TalkMin != nil, `c.talk_s >= @talk_min`),
		when(p.InTarget != nil, p.serviceCondition(args)),
		when(p.Ignored != nil, pickIgnored),
		when(p.Windows != nil, `width_bucket(c.started_at, w.edges) % 2 = 1`),
		when(p.UnreachedIn != nil, pickUnreached),
	)
	return keys, rest, args
}

// addTargets lays all the sites' targets end to end, with the places of each site's oldest and newest.
func (p Pick) addTargets(args pgx.NamedArgs) {
	var sinces []time.Time
	var targets, shorts, oldests, newests []int32
	for _, own := range p.Targets {
		oldests = append(oldests, int32(len(sinces)+1))
		for _, t := range own {
			sinces, targets, shorts = append(sinces, t.Since), append(targets, t.TargetS), append(shorts, t.ShortS)
		}
		newests = append(newests, int32(len(sinces)))
	}
	args["sinces"], args["targets"], args["shorts"], args["oldests"], args["newests"] = sinces, targets, shorts, oldests, newests
}

func when(wanted bool, condition string) string {
	if wanted {
		return condition
	}
	return ""
}

func allOf(conditions ...string) string {
	return strings.Join(slices.DeleteFunc(conditions, func(c string) bool { return c == "" }), " AND ")
}

func (p Pick) fromKeyed(keys, rest string) string {
	// Each party is looked up alone. Given a long list, the planner would read every call.
	each := when(p.Parties != nil, `(SELECT DISTINCT unnest(@parties::text[]) AS party) parties, LATERAL `)
	return ` FROM (SELECT c.* FROM ` + each + `(SELECT * FROM calls c WHERE ` + keys + ` OFFSET 0) c OFFSET 0) c, ` + pickSites + ` WHERE ` + rest
}

// callsPicked returns the newest calls that come before a place in the list.
func callsPicked(ctx context.Context, q postgres.Querier, p Pick, beforeAt time.Time, beforeID uuid.UUID, maxRows int32) ([]callstore.Row, error) {
	keys, rest, args := p.conditions()
	args["before_at"], args["before_id"], args["max_rows"] = beforeAt, beforeID, maxRows
	if keys != "" {
		return picked[callstore.Row](ctx, q, `SELECT c.*`+p.fromKeyed(keys, allOf(pickBefore, rest))+pickNewest, args)
	}
	// calls_by_site has no ids. So it alone finds the instants at which the page's
	// calls began, however many others it passes over, and only those are fetched.
	instants := `(
		SELECT w.site_id, c.started_at FROM ` + pickSites + `, LATERAL (
			SELECT c.started_at FROM calls c WHERE c.started_at < @before_at AND ` + rest + ` ORDER BY c.started_at DESC LIMIT @max_rows
		) c ORDER BY c.started_at DESC FETCH FIRST (@max_rows) ROWS WITH TIES
	) UNION SELECT unnest(@site_ids::int[]), @before_at`
	return picked[callstore.Row](ctx, q, `SELECT c.* FROM (`+instants+`) i JOIN `+pickSites+` USING (site_id), LATERAL (
		SELECT * FROM calls c WHERE c.started_at = i.started_at AND `+allOf(pickBefore, rest)+` OFFSET 0
	) c`+pickNewest, args)
}

// OutcomeCount is how many calls had an outcome, which is empty for those in progress.
type OutcomeCount struct {
	Outcome string
	Calls   int64
}

// outcomesPicked counts all the calls that p picks.
func outcomesPicked(ctx context.Context, q postgres.Querier, p Pick) ([]OutcomeCount, error) {
	const counts = `SELECT ` + pickOutcome + ` AS outcome, count(*) AS calls`
	keys, rest, args := p.conditions()
	if keys != "" {
		return picked[OutcomeCount](ctx, q, counts+p.fromKeyed(keys, rest)+` GROUP BY 1`, args)
	}
	return picked[OutcomeCount](ctx, q, `SELECT t.outcome, sum(t.calls)::bigint AS calls
		FROM `+pickSites+`, LATERAL (`+counts+` FROM calls c WHERE `+rest+` GROUP BY 1) t GROUP BY 1`, args)
}

// picked has each statement planned for its own values. A prepared one would get
// a generic plan after five runs, which cannot tell a narrow range of numbers from a wide one.
func picked[Row callstore.Row | OutcomeCount | CallerCount](ctx context.Context, q postgres.Querier, sql string, args pgx.NamedArgs) ([]Row, error) {
	rows, err := q.Query(ctx, sql, pgx.QueryExecModeCacheDescribe, args)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByName[Row])
}
