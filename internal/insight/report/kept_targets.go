package report

// This file keeps a merged site's past service level. Its calls are counted with all the others, by their
// present site's target, and then the few that their first site's target judges otherwise are put right.

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// keptTarget is a stretch in which a merged site's target differed from that of the site which has its calls now.
type keptTarget struct {
	practice.Period
	siteID    int32
	former    practice.Site
	own, kept practice.Terms
}

func (r Range) keptTargets(now time.Time) (all []keptTarget) {
	var always practice.Date
	for _, site := range r.Sites {
		for _, former := range site.Absorbed() {
			before := r.Period(site, now).Within(practice.Period{From: earliest, To: former.Merge.At})
			for _, kept := range former.TargetsIn(always, always) {
				for _, own := range site.TargetsIn(r.days(site, now)) {
					p := before.OnDays(kept.From, kept.To, former.Zone).OnDays(own.From, own.To, site.Zone)
					if !p.Empty() && (kept.TargetS != own.TargetS || kept.ShortS != own.ShortS) {
						all = append(all, keptTarget{p, site.ID, former, own, kept})
					}
				}
			}
		}
	}
	return all
}

// correction is a call that was counted by its site's target, where the one that it keeps says otherwise.
type correction insightdb.CallsJudgedOtherwiseRow

func (c correction) applyTo(f *Figures) {
	count := &f.shortAbandons
	if call.Outcome(c.Outcome) == call.Answered {
		count = &f.inTarget
	}
	if c.ByKept {
		*count++
	} else {
		*count--
	}
}

// corrections costs no query unless a site with another target was merged into one of the range's.
func (r *Reader) corrections(ctx context.Context, in Range, now time.Time) ([]correction, error) {
	p := insightdb.CallsJudgedOtherwiseParams{Now: now}
	for _, k := range in.keptTargets(now) {
		p.SiteIds, p.FormerIds, p.Froms, p.Tos = append(p.SiteIds, k.siteID), append(p.FormerIds, k.former.ID), append(p.Froms, k.From), append(p.Tos, k.To)
		p.Targets, p.Shorts = append(p.Targets, k.own.TargetS), append(p.Shorts, k.own.ShortS)
		p.KeptTargets, p.KeptShorts = append(p.KeptTargets, k.kept.TargetS), append(p.KeptShorts, k.kept.ShortS)
	}
	if len(p.SiteIds) == 0 {
		return nil, nil
	}
	rows, err := insightdb.New(r.q).CallsJudgedOtherwise(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("judge a merged site's calls by its own target: %w", err)
	}
	all := make([]correction, len(rows))
	for i, row := range rows {
		all[i] = correction(row)
	}
	return all, nil
}

// keepTargets corrects each figure that the calls were counted in.
func (r *Reader) keepTargets(ctx context.Context, in Range, c *counter, sites map[int32]*siteCounter, now time.Time) error {
	all, err := r.corrections(ctx, in, now)
	for _, one := range all {
		site := sites[one.SiteID]
		if !site.wants(one.StartedAt.Unix()) {
			continue
		}
		at := site.clock.read(one.StartedAt.Unix())
		one.applyTo(&site.slot(at).Figures)
		one.applyTo(figuresIn(c.Days, at.date()))
		if c.namedBy != nil {
			one.applyTo(figuresIn(c.queues, one.Queue))
		}
		if c.namedBy != nil && call.Outcome(one.Outcome) == call.Answered {
			one.applyTo(figuresIn(c.people, one.Agent))
		}
	}
	return err
}

// pickKept finds the stretch of kept targets that a call is in, if any. It follows the name of a column.
const pickKept = ` FROM unnest(@kept_ids::int[], @kept_froms::timestamptz[], @kept_tos::timestamptz[], @kept_targets::int[], @kept_shorts::int[])
	AS k (id, from_at, to_at, target_s, short_s) WHERE k.id = c.former_site_id AND c.started_at >= k.from_at AND c.started_at < k.to_at LIMIT 1`

// serviceCondition is pickService, by the kept targets where there are any. Without them it needs only calls_by_site.
func (p Pick) serviceCondition(args pgx.NamedArgs) string {
	if len(p.kept) == 0 {
		return pickService
	}
	var ids, targets, shorts []int32
	var froms, tos []time.Time
	for _, k := range p.kept {
		ids, froms, tos = append(ids, k.former.ID), append(froms, k.From), append(tos, k.To)
		targets, shorts = append(targets, k.kept.TargetS), append(shorts, k.kept.ShortS)
	}
	args["kept_ids"], args["kept_froms"], args["kept_tos"], args["kept_targets"], args["kept_shorts"] = ids, froms, tos, targets, shorts
	return strings.NewReplacer(
		pickTarget, `coalesce((SELECT k.target_s`+pickKept+`), `+pickTarget+`)`,
		pickShort, `coalesce((SELECT k.short_s`+pickKept+`), `+pickShort+`)`,
	).Replace(pickService)
}
