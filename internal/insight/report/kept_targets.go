package report

// This file keeps a merged site's past service level, in the figures and in the lists that they open.

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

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

// keepTarget has a call that came from a merged site judged by that site's target, if it began before the merge.
func (c *inboundCall) keepTarget(formerID int32) {
	for _, former := range c.site.Absorbed() {
		if former.ID == formerID && c.startedAt.Before(former.Merge.At) {
			terms := former.TermsOn(former.Day(c.startedAt))
			c.targetS, c.shortS = terms.TargetS, terms.ShortS
		}
	}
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
