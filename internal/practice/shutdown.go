package practice

// This file closes a site for good, and reopens it. A holiday is a Closure.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// Closed reports whether the site has been closed. It then keeps its calls, its readers and
// whatever brings it calls, so that no other site gets them, but nothing watches it.
func (s Site) Closed() bool { return !s.ClosedAt.IsZero() }

// Label is the site's name in a list that may hold closed sites.
func (s Site) Label() string {
	if s.Closed() {
		return s.Name + " (closed)"
	}
	return s.Name
}

// ClosedIDs lists the sites that have been closed.
func (d *Directory) ClosedIDs() (ids []int32) {
	for _, site := range d.sites {
		if site.Closed() {
			ids = append(ids, site.ID)
		}
	}
	return ids
}

// inService returns the parts of p in which the site was not shut down.
func (s Site) inService(p Period) []Period {
	if end := cmp.Or(s.ClosedAt, s.ClosesAt); !end.IsZero() && end.Before(p.To) {
		p.To = end
	}
	var parts []Period
	for _, shut := range s.shutdowns {
		if shut.From.Before(p.To) && shut.To.After(p.From) {
			parts = append(parts, Period{p.From, shut.From})
			p.From = shut.To
		}
	}
	return slices.DeleteFunc(append(parts, p), Period.Empty)
}

func (s *Site) takeShutdowns(rows []practicedb.ShutdownListRow) {
	for _, row := range rows {
		switch {
		case row.SiteID != s.ID:
		case row.Planned:
			s.ClosesAt = row.Since
		case row.Until == nil:
			s.ClosedAt = row.Since
		default:
			s.shutdowns = append(s.shutdowns, Period{row.Since, *row.Until})
		}
	}
}

// RemoveSite closes a site that has calls or call-back notes, and deletes any other.
func (e *Editor) RemoveSite(ctx context.Context, site Site, now time.Time) (closed bool, err error) {
	if err := e.Before.checkUnmerged(site.ID); err != nil {
		return false, err
	}
	closed, err = practicedb.New(e.q).SiteHasHistory(ctx, site.ID)
	switch {
	case err != nil:
	case !closed:
		err = practicedb.New(e.q).SiteRemove(ctx, site.ID)
	case !site.Closed():
		return true, e.CloseSite(ctx, site, now, now)
	}
	if err != nil {
		return false, fmt.Errorf("remove site: %w", err)
	}
	return closed, nil
}

// CloseSite closes a site, which has no opening hours from since on. For one that is closed already
// it corrects the date. With a date to come, the site stays on the board until CloseDueSites takes it off.
func (e *Editor) CloseSite(ctx context.Context, site Site, since, now time.Time) error {
	switch {
	case site.Merged():
		return e.Before.checkUnmerged(site.ID)
	case since.After(now.AddDate(1, 0, 0)):
		return refusal.Invalid("a site cannot be closed more than a year ahead of time; check the date")
	case since.After(now) && site.Closed():
		return refusal.Invalid("%s is closed already; to close it on a day to come, reopen it first", site.Name)
	case since.Year() < 2000:
		return refusal.Invalid("a site's closing date must be in 2000 or later")
	}
	if err := practicedb.New(e.q).ShutdownBegin(ctx, practicedb.ShutdownBeginParams{SiteID: site.ID, Since: since, Planned: since.After(now)}); err != nil {
		return fmt.Errorf("close site: %w", err)
	}
	return nil
}

// ClosingDue reports whether the day has come for any site that is to close.
func (d *Directory) ClosingDue(now time.Time) bool {
	return slices.ContainsFunc(d.sites, func(s Site) bool { return !s.ClosesAt.IsZero() && !s.ClosesAt.After(now) })
}

// CloseDueSites closes the sites whose day has come.
func (e *Editor) CloseDueSites(ctx context.Context, now time.Time) error {
	if err := practicedb.New(e.q).ShutdownsFallDue(ctx, now); err != nil {
		return fmt.Errorf("close the sites whose day has come: %w", err)
	}
	return nil
}

// ReopenSite puts a closed site back on the board, with the numbers that it still has, or calls off a closing that is to come.
func (e *Editor) ReopenSite(ctx context.Context, id int32, now time.Time) error {
	if err := e.Before.checkUnmerged(id); err != nil {
		return err
	}
	if err := practicedb.New(e.q).ShutdownEnd(ctx, practicedb.ShutdownEndParams{SiteID: id, Until: now}); err != nil {
		return fmt.Errorf("reopen site: %w", err)
	}
	return nil
}

// HasHistory reports whether a site has calls or notes, and so can be closed but not removed.
func HasHistory(ctx context.Context, q postgres.Querier, siteID int32) (bool, error) {
	has, err := practicedb.New(q).SiteHasHistory(ctx, siteID)
	if err != nil {
		return false, fmt.Errorf("look for a site's calls: %w", err)
	}
	return has, nil
}
