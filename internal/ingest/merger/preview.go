package merger

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Preview is what a merge would do, in the words that page and command both show.
type Preview struct {
	Old, Into practice.Site
	Moves     []Move
	// Sight lists the people, links and tokens whose sight changes.
	Sight []Sight
	// Changes says what will read differently afterwards.
	Changes []string
}

// Move is one kind of thing that moves.
type Move struct {
	What  string
	Count int64
	Which []string // where they are few enough to name
}

// Sight is what one account gains or loses.
type Sight struct{ Who, Role, Change string }

// SightMark changes when the sites or Sight do, so that nobody agrees to one list and gets another.
func (p Preview) SightMark() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %d %q", p.Old.ID, p.Into.ID, p.Sight)))
}

// Look works out what a merge would do, and changes nothing.
func Look(ctx context.Context, q postgres.Querier, accounts *auth.Accounts, d *practice.Directory, oldSlug, intoSlug string, now time.Time) (p Preview, err error) {
	if p.Old, p.Into, err = d.CheckMerge(oldSlug, intoSlug); err != nil {
		return p, err
	}
	counts, err := ingestdb.New(q).MergeCounts(ctx, ingestdb.MergeCountsParams{SiteID: p.Old.ID, IntoSiteID: p.Into.ID})
	if err != nil {
		return p, fmt.Errorf("count what a merge would move: %w", err)
	}
	mapped := func(what string, kind call.PlaceKind) Move {
		values := d.Mapped(p.Old.ID, kind)
		return Move{what, int64(len(values)), values}
	}
	p.Moves = append([]Move{{What: "Calls, imported ones included", Count: counts.Calls}}, slices.DeleteFunc([]Move{
		mapped("Phone numbers", call.PlaceNumber), mapped("Queues", call.PlaceQueue), mapped("Extensions", call.PlaceExtension),
		{What: "Call-back notes and actions", Count: counts.Actions}, {What: "Notes on days", Count: counts.DayNotes},
		{What: "Patients on the list", Count: counts.Patients}, {What: "Numbers marked as not a patient", Count: counts.IgnoredNumbers},
	}, func(m Move) bool { return m.Count == 0 })...)
	p.Changes = p.changes(d, counts.NewlyIgnored, now)
	return p, p.readSight(ctx, accounts)
}

func (p *Preview) readSight(ctx context.Context, accounts *auth.Accounts) error {
	users, err := accounts.Users(ctx)
	if err != nil {
		return err
	}
	tokens, err := accounts.Tokens(ctx)
	if err != nil {
		return err
	}
	for i, a := range slices.Concat(users, tokens) {
		s := Sight{Who: a.Name, Role: string(a.Role), Change: p.sightChange(a.Scope)}
		if i >= len(users) {
			s.Role += " link or token"
		}
		if s.Change != "" {
			p.Sight = append(p.Sight, s)
		}
	}
	return nil
}

// sightChange is empty for someone who sees both sites, or neither. A region's people follow its sites, and are given no other.
func (p *Preview) sightChange(scope practice.Scope) string {
	switch old, into, byRegion := scope.Allows(p.Old.ID), scope.Allows(p.Into.ID), len(scope.Regions) > 0; {
	case old == into:
		return ""
	case into && byRegion:
		return "Gains sight of " + p.Old.Name + ", through a region"
	case into:
		return "Gains sight of " + p.Old.Name
	case byRegion:
		return "Loses sight of " + p.Old.Name + ", which leaves their region"
	}
	return "Gains sight of " + p.Into.Name
}

func (p *Preview) changes(d *practice.Directory, newlyIgnored int64, now time.Time) (lines []string) {
	names := strings.NewReplacer("OLD", p.Old.Name, "NEW", p.Into.Name)
	say := func(when bool, text string) {
		if when {
			lines = append(lines, names.Replace(text))
		}
	}
	var always practice.Date
	same := func(of func(practice.Site, practice.Date, practice.Date) []practice.Terms, spell func(practice.Terms) string) bool {
		return slices.EqualFunc(of(p.Old, always, always), of(p.Into, always, always), func(a, b practice.Terms) bool { return a.To == b.To && spell(a) == spell(b) })
	}
	ownClosures := slices.ContainsFunc(slices.Concat(p.Old.Closures, p.Into.Closures), func(c practice.Closure) bool { return c.SiteID != practice.EverySite })
	oldCountry, intoCountry := d.CountryOf(p.Old.ID), d.CountryOf(p.Into.ID)

	say(true, "OLD leaves the board and every list, and its history reads as NEW’s, in past reports too.")
	sameZone := p.Old.Zone.String() == p.Into.Zone.String()
	say(newlyIgnored == 0 && sameZone, "The group’s totals and its service level stay as they are.")
	say(newlyIgnored == 0 && !sameZone, "The group’s totals and its service level stay as they are, but for calls near midnight at either end of a report.")
	say(newlyIgnored > 0, fmt.Sprintf("A number that either site marked as not a patient is then marked for both. Calls that leave the group’s totals for that reason: %d.", newlyIgnored))
	say(!same(practice.Site.TargetsIn, func(t practice.Terms) string { return fmt.Sprint(t.TargetS, t.ShortS) }),
		fmt.Sprintf("The targets differ. OLD’s past calls are still judged by the target that they had, now %d seconds. New calls are judged by NEW’s, now %d seconds.",
			p.Old.TargetAt(now), p.Into.TargetAt(now)))
	say(ownClosures || !same(practice.Site.HoursIn, func(t practice.Terms) string { return t.Hours.String() }),
		"The opening hours or closures differ. NEW’s then decide which of OLD’s past calls were in hours, so that split can change. OLD’s own closures are dropped.")
	say(!sameZone,
		"The time zones differ. OLD’s past calls are then shown on NEW’s clock, so their times of day change, and one near midnight can count on another day.")
	say(oldCountry != "" && intoCountry != "" && oldCountry != intoCountry,
		"The sites are in different countries. A caller’s number that came without its country code is read as from the merged site’s country, after a replay too.")
	say(!p.Into.ClosesAt.IsZero(), "NEW is due to close on "+p.Into.ClosesAt.In(p.Into.Zone).Format("2 January 2006")+", and OLD’s lines then leave the board with it.")
	say(p.Old.Region.ID != p.Into.Region.ID, "The sites are not in the same region, so the regions’ subtotals change, for the past too.")
	say(true, "A caller whom both sites owe a call becomes one call-back, and one that either site has reached since is cleared.")
	say(true, "NEW keeps its own alerts, or takes over OLD’s if it never had any. OLD’s chat channel gets no more.")
	say(true, "A day on which either site had an outage or a gap is marked so for NEW.")
	return lines
}
