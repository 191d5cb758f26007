package practice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// termsMost bounds the work of finding a call's target.
const termsMost = 500

// Terms is a site's opening hours and service target over a run of its own days.
type Terms struct {
	From, To        Date // inclusive; a zero date sets no bound
	Hours           Hours
	TargetS, ShortS int32
}

func sameHours(a, b Terms) bool  { return a.Hours.Equal(b.Hours) }
func sameTarget(a, b Terms) bool { return a.TargetS == b.TargetS && a.ShortS == b.ShortS }

func (t Terms) endsBefore(day Date) bool  { return !t.To.IsZero() && t.To.number() < day.number() }
func (t Terms) beginsAfter(day Date) bool { return !day.IsZero() && t.From.number() > day.number() }

// When says which days the terms hold for, such as "from 2 Mar 2026". It is empty if they hold for all.
func (t Terms) When() string {
	spell := func(d Date) string { return d.Start(time.UTC).Format("2 Jan 2006") }
	switch {
	case t.From.IsZero() && t.To.IsZero():
		return ""
	case t.From.IsZero():
		return "until " + spell(t.To)
	case t.To.IsZero():
		return "from " + spell(t.From)
	case t.From == t.To:
		return "on " + spell(t.From)
	}
	return "from " + spell(t.From) + " to " + spell(t.To)
}

func (s Site) newestTerms() Terms {
	t := Terms{Hours: s.Hours, TargetS: s.TargetS, ShortS: s.ShortS}
	if n := len(s.earlier); n > 0 {
		t.From = s.earlier[n-1].To.AddDays(1)
	}
	return t
}

func (s Site) allTerms() []Terms { return slices.Concat(s.earlier, []Terms{s.newestTerms()}) }

// TermsOn returns the hours and target that hold on a day.
func (s Site) TermsOn(day Date) Terms {
	for i := range s.earlier {
		if !s.earlier[i].endsBefore(day) {
			return s.earlier[i]
		}
	}
	return s.newestTerms()
}

// TargetsIn lists the targets that hold between two days, oldest first. A zero date sets no bound.
func (s Site) TargetsIn(from, to Date) []Terms {
	return within(joined(s.allTerms(), sameTarget), from, to)
}

// HoursIn is TargetsIn for the opening hours.
func (s Site) HoursIn(from, to Date) []Terms {
	return within(joined(s.allTerms(), sameHours), from, to)
}

// HoursFrom writes a day's hours, and any that are to follow them.
func (s Site) HoursFrom(day Date) string {
	return spellChanges(s.HoursIn(day, Date{}), func(t Terms) string { return t.Hours.String() })
}

// TargetsFrom is HoursFrom for the target, with a format for its seconds.
func (s Site) TargetsFrom(day Date, format string) string {
	all := joined(s.TargetsIn(day, Date{}), func(a, b Terms) bool { return a.TargetS == b.TargetS })
	return spellChanges(all, func(t Terms) string { return fmt.Sprintf(format, t.TargetS) })
}

func spellChanges(all []Terms, spell func(Terms) string) string {
	parts := []string{spell(all[0])}
	for _, t := range all[1:] {
		parts = append(parts, t.When()+", "+spell(t))
	}
	return strings.Join(parts, "; ")
}

// joined makes one of each run of terms that are the same.
func joined(all []Terms, same func(a, b Terms) bool) (runs []Terms) {
	for _, t := range all {
		if last := len(runs) - 1; last >= 0 && same(runs[last], t) {
			t.From, runs = runs[last].From, runs[:last]
		}
		runs = append(runs, t)
	}
	return runs
}

// within drops the terms outside the days, and the bounds that lie outside them.
func within(all []Terms, from, to Date) []Terms {
	all = slices.DeleteFunc(all, func(t Terms) bool { return t.endsBefore(from) || t.beginsAfter(to) })
	if len(all) > 0 {
		all[0].From, all[len(all)-1].To = Date{}, Date{}
	}
	return all
}

// Amendment is new hours, a new target or a new short-abandon limit. What is nil stays as it is on every day.
type Amendment struct {
	Since           Date // zero for the site's today
	Hours           *Hours
	TargetS, ShortS *int32
}

// Amend has the site go by a from its date on, in place of whatever was set for those
// days. Earlier days keep what they had. Editor.ChangeSite stores the result.
func (s *Site) Amend(a Amendment, now time.Time) error {
	if a.Hours == nil && a.TargetS == nil && a.ShortS == nil {
		return nil
	}
	since := cmp.Or(a.Since, s.Day(now))
	if since.Year < 1970 || since.After(s.Day(now.AddDate(1, 0, 0))) {
		return refusal.Invalid("hours and targets cannot change from %s; give a date from 1970 until a year from now", since)
	}
	var all []Terms
	for _, t := range s.allTerms() {
		// Nobody chose the hours of a site that a provider's directory made, so there is no past to keep.
		if a.Hours != nil && a.Since.IsZero() && t.Hours.notGiven {
			t.Hours = *a.Hours
		}
		if t.endsBefore(since) {
			all = append(all, t)
			continue
		}
		if t.From.number() < since.number() {
			before := t
			before.To, t.From = since.AddDays(-1), since
			all = append(all, before)
		}
		t.Hours, t.TargetS, t.ShortS = *cmp.Or(a.Hours, &t.Hours), *cmp.Or(a.TargetS, &t.TargetS), *cmp.Or(a.ShortS, &t.ShortS)
		all = append(all, t)
	}
	all = joined(all, func(a, b Terms) bool { return sameHours(a, b) && sameTarget(a, b) })
	if len(all) > termsMost {
		return refusal.Invalid("a site's hours and targets can change %d times at most; give an earlier date, which replaces the changes since", termsMost)
	}
	newest := all[len(all)-1]
	// The calls that came with a merged site are this one's now, so a target for their days holds for them too.
	s.absorbed = slices.Clone(s.absorbed)
	for i := range s.absorbed {
		if err := s.absorbed[i].Amend(Amendment{Since: since, TargetS: a.TargetS, ShortS: a.ShortS}, now); err != nil {
			return err
		}
	}
	s.earlier, s.Hours, s.TargetS, s.ShortS = all[:len(all)-1], newest.Hours, newest.TargetS, newest.ShortS
	return nil
}

// checkTargets passes over those that the site had before, so that one stored under an older rule blocks no other change.
func (s Site) checkTargets(before Site) error {
	for _, t := range s.TargetsIn(Date{}, Date{}) {
		had := before.TargetsIn(t.From, t.To)
		switch {
		case before.ID != 0 && len(had) == 1 && sameTarget(had[0], t):
		case t.TargetS < 1 || t.ShortS < 0:
			return refusal.Invalid("the target must be at least 1 second, and the short-abandon limit at least 0")
		case t.ShortS > t.TargetS:
			return refusal.Invalid("the limit for quick hang-ups, %d seconds, cannot be above the target, %d seconds, or callers who waited "+
				"past the target would be left out of the service level; lower the limit or raise the target", t.ShortS, t.TargetS)
		}
	}
	return nil
}

func (s *Site) takeEarlierTerms(rows []practicedb.EarlierSiteTerm) error {
	for _, row := range rows {
		if row.SiteID != s.ID {
			continue
		}
		hours, err := storedHours(row.Hours)
		if err != nil {
			return err
		}
		s.earlier = append(s.earlier, Terms{From: s.newestTerms().From, To: DateOf(row.LastDay.Time), Hours: hours, TargetS: row.TargetS, ShortS: row.ShortS})
	}
	return nil
}

func (e *Editor) storeEarlierTerms(ctx context.Context, s Site) error {
	if err := practicedb.New(e.q).EarlierTermsClear(ctx, s.ID); err != nil {
		return fmt.Errorf("replace the site's earlier hours and targets: %w", err)
	}
	for _, t := range s.earlier {
		err := practicedb.New(e.q).EarlierTermsAdd(ctx, practicedb.EarlierTermsAddParams{
			SiteID: s.ID, LastDay: pgtype.Date{Time: t.To.Start(time.UTC), Valid: true}, Hours: t.Hours.stored(), TargetS: t.TargetS, ShortS: t.ShortS,
		})
		if err != nil {
			return fmt.Errorf("keep the site's earlier hours and targets: %w", err)
		}
	}
	return nil
}
