package practice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// GroupTargets is what an admin has set for every site.
type GroupTargets struct {
	// History is oldest first, and has no hours. It is empty until a target is set.
	History []Terms
	// Locked keeps managers from changing their sites' targets.
	Locked bool
}

// ErrTargetsLocked refuses a manager's change of a site's targets.
var ErrTargetsLocked = refusal.Forbidden("the targets are locked for the whole group; ask an administrator to change them")

// GroupTargets returns the group's targets.
func (d *Directory) GroupTargets() GroupTargets { return d.groupTargets }

// Newest returns the targets that a new site starts with: the group's, or else the defaults.
func (g GroupTargets) Newest() Terms {
	if len(g.History) == 0 {
		return Terms{TargetS: TargetDefault, ShortS: ShortDefault}
	}
	return g.History[len(g.History)-1]
}

// OffGroupTargets lists the open sites that have, or are to have, other targets than the group's on days when it has some.
func (d *Directory) OffGroupTargets(now time.Time) []Site {
	return slices.DeleteFunc(slices.Clone(d.inService), func(site Site) bool {
		today := site.Day(now)
		return !slices.ContainsFunc(d.groupTargets.History, func(group Terms) bool {
			from := group.From
			if today.After(from) {
				from = today
			}
			return !group.endsBefore(today) && slices.ContainsFunc(site.TargetsIn(from, group.To), func(own Terms) bool { return !sameTarget(own, group) })
		})
	})
}

func loadGroupTargets(ctx context.Context, q postgres.Querier) (g GroupTargets, err error) {
	rows, err := practicedb.New(q).GroupTargetList(ctx)
	if err == nil {
		g.Locked, err = practicedb.New(q).TargetsLocked(ctx)
	}
	if err != nil {
		return g, fmt.Errorf("read the group's targets: %w", err)
	}
	for i, row := range rows {
		g.History = append(g.History, Terms{From: DateOf(row.FirstDay.Time), TargetS: row.TargetS, ShortS: row.ShortS})
		if i > 0 {
			g.History[i-1].To = g.History[i].From.AddDays(-1)
		}
	}
	return g, nil
}

// giveHistory has a new site with the group's newest targets take the earlier ones too, for any past that is imported.
func (g GroupTargets) giveHistory(s *Site) {
	if len(g.History) < 2 || len(s.earlier) > 0 || !sameTarget(s.newestTerms(), g.Newest()) {
		return
	}
	for _, t := range g.History[:len(g.History)-1] {
		s.earlier = append(s.earlier, Terms{From: s.newestTerms().From, To: t.To, Hours: s.Hours, TargetS: t.TargetS, ShortS: t.ShortS})
	}
}

// SetGroupTargets gives every site the same targets from a date, in place of whatever it had for those days.
// A zero date is each site's own today. It returns the date that the group's history has.
func (e *Editor) SetGroupTargets(ctx context.Context, targetS, shortS int32, since Date, now time.Time) (Date, error) {
	// A stand-in site holds the group to a site's rules, even while it has no sites.
	group := e.Before.Unassigned()
	first, change := cmp.Or(since, group.Day(now)), Amendment{Since: since, TargetS: &targetS, ShortS: &shortS}
	if err := group.Amend(change, now); err != nil {
		return first, err
	}
	if err := group.checkTargets(Site{}); err != nil {
		return first, err
	}
	for _, site := range e.Before.sites {
		if site.Merged() {
			continue
		}
		if err := site.Amend(change, now); err != nil {
			return first, err
		}
		if err := e.ChangeSite(ctx, site); err != nil {
			return first, err
		}
	}
	row := practicedb.GroupTargetSetParams{FirstDay: pgtype.Date{Time: first.Start(time.UTC), Valid: true}, TargetS: targetS, ShortS: shortS}
	if err := practicedb.New(e.q).GroupTargetSet(ctx, row); err != nil {
		return first, fmt.Errorf("store the group's targets: %w", err)
	}
	return first, nil
}

// LockTargets says whether managers are kept from changing their sites' targets.
func (e *Editor) LockTargets(ctx context.Context, locked bool) error {
	if err := practicedb.New(e.q).TargetsLock(ctx, locked); err != nil {
		return fmt.Errorf("lock or unlock the targets: %w", err)
	}
	return nil
}

// ChangeSiteAsManager is ChangeSite for someone whom the lock on targets binds.
func (e *Editor) ChangeSiteAsManager(ctx context.Context, s Site) error {
	sameTargets := func(a, b Site) bool {
		return slices.EqualFunc(a.TargetsIn(Date{}, Date{}), b.TargetsIn(Date{}, Date{}), func(x, y Terms) bool { return sameTarget(x, y) && x.To == y.To })
	}
	if before := e.Before.byID[s.ID]; e.Before.groupTargets.Locked && (!sameTargets(before, s) || !slices.EqualFunc(before.absorbed, s.absorbed, sameTargets)) {
		return ErrTargetsLocked
	}
	return e.ChangeSite(ctx, s)
}
