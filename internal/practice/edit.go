package practice

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// Editor changes the practice inside one transaction. Calls whose site may have
// changed are queued to be folded again.
type Editor struct {
	q postgres.Beginner
	// Before is the directory as it stood when the edit began.
	Before *Directory
	added  []Site
	// refolds has the places whose calls may move, by the time from which they may.
	refolds map[time.Time][]string

	closuresAdded int
}

// Edit runs change in a transaction. Workers pause for its length, so none can
// write a call from the old mapping after the edit has looked for such calls.
func Edit(ctx context.Context, pool *pgxpool.Pool, change func(*Editor) error) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if err := practicedb.New(tx).RevisionRaise(ctx); err != nil {
			return fmt.Errorf("lock the settings: %w", err)
		}
		e, err := newEditor(ctx, tx)
		if err != nil {
			return err
		}
		if err := change(e); err != nil {
			return err
		}
		return e.queueRefolds(ctx)
	})
}

// Rehearse runs change as Edit does, and then undoes it. Since nothing is kept, workers need not pause.
func Rehearse(ctx context.Context, pool *pgxpool.Pool, change func(*Editor) error) error {
	tx, err := pool.Begin(ctx)
	if err != nil {
		return fmt.Errorf("try a change: %w", err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // If that fails the connection is closed, which undoes it too.
	if err := practicedb.New(tx).RevisionKeep(ctx); err != nil {
		return fmt.Errorf("hold the settings: %w", err)
	}
	e, err := newEditor(ctx, tx)
	if err != nil {
		return err
	}
	return change(e)
}

func newEditor(ctx context.Context, tx pgx.Tx) (*Editor, error) {
	before, err := Load(ctx, tx)
	return &Editor{q: tx, Before: before, refolds: map[time.Time][]string{}}, err
}

// Tx gives the edit's transaction to changes that other packages own.
func (e *Editor) Tx() postgres.Beginner { return e.q }

// Try makes part of the edit, which is undone alone if it fails. After one that
// works, Before is read again, so that the next part is checked against it.
func (e *Editor) Try(ctx context.Context, change func(*Editor) error) error {
	err := pgx.BeginFunc(ctx, e.q, func(tx pgx.Tx) error { return change(&Editor{q: tx, Before: e.Before, refolds: e.refolds}) })
	if err == nil {
		e.Before, err = Load(ctx, e.q)
	}
	return err
}

var slugForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

// CheckSlug reports whether a short name is safe in a URL and on a command line.
func CheckSlug(slug string) error {
	if !slugForm.MatchString(slug) {
		return refusal.Invalid("%q cannot be a short name; use up to 40 letters, digits, - and _", slug)
	}
	return nil
}

func checkLabel(what, text string) error {
	if !IsLine(text, 100) {
		return refusal.Invalid("%q cannot be %s; use one line of 1 to 100 characters", text, what)
	}
	return nil
}

// checkSite also takes the spaces off the ends of the name.
func (e *Editor) checkSite(s *Site) error {
	if s.Name = strings.TrimSpace(s.Name); s.Name == "" {
		return refusal.Invalid("give the site a name")
	}
	if earlier, _ := e.Before.EverBySlug(s.Slug); earlier.Merged() {
		return e.Before.checkUnmerged(earlier.ID)
	}
	if err := s.checkTargets(e.Before.bySlug[s.Slug]); err != nil {
		return err
	}
	if s.WarnWaitS < 0 || s.WarnCallers < 0 {
		return refusal.Invalid("a warning threshold cannot be negative; give 0 to warn at the target, or to leave the number of callers out")
	}
	if err := CheckSlug(s.Slug); err != nil {
		return err
	}
	if err := checkLabel("a site's name", s.Name); err != nil {
		return err
	}
	return e.checkNameFree(*s)
}

// AddSite stores a new site and returns its id. Its hours and targets hold for any past that is
// imported. The short name of a closed site reopens that site, with these settings from now on.
func (e *Editor) AddSite(ctx context.Context, s Site) (int32, error) {
	if earlier := e.Before.bySlug[s.Slug]; earlier.Closed() {
		return earlier.ID, e.reopenAs(ctx, earlier, s)
	}
	if err := e.checkSite(&s); err != nil {
		return 0, err
	}
	id, err := practicedb.New(e.q).SiteAdd(ctx, practicedb.SiteAddParams{
		Slug: s.Slug, Name: s.Name, Zone: s.Zone.String(), Hours: s.Hours.stored(),
		TargetS: s.TargetS, ShortS: s.ShortS, CreatedAt: s.CreatedAt, WarnWaitS: s.WarnWaitS, WarnCallers: s.WarnCallers,
		CallbackTries: s.CallbackTries(), CallbackTargetMin: s.CallbackTargetMin(),
	})
	if postgres.IsUniqueViolation(err) {
		return 0, errNameTaken.WithCommand(fmt.Sprintf(`site %q exists already, and "callvault site change" edits it`, s.Slug))
	}
	if err != nil {
		return 0, fmt.Errorf("add site: %w", err)
	}
	s.ID = id
	e.Before.groupTargets.giveHistory(&s)
	if err := e.storeEarlierTerms(ctx, s); err != nil {
		return 0, err
	}
	e.added = append(e.added, s)
	e.refoldListed(func(ext extension) bool { return s.hasName(ext.site) })
	return id, nil
}

func (e *Editor) reopenAs(ctx context.Context, closed, s Site) error {
	// Settings that were written afresh, and not amended from the site's own, must not reach back over its history.
	if s.ID != closed.ID {
		fresh := s
		s.absorbed = closed.absorbed
		s.ID, s.earlier, s.Hours, s.TargetS, s.ShortS = closed.ID, closed.earlier, closed.Hours, closed.TargetS, closed.ShortS
		if err := s.Amend(Amendment{Hours: &fresh.Hours, TargetS: &fresh.TargetS, ShortS: &fresh.ShortS}, s.CreatedAt); err != nil {
			return err
		}
	}
	if err := e.ChangeSite(ctx, s); err != nil {
		return err
	}
	return e.ReopenSite(ctx, s.ID, s.CreatedAt)
}

// Site finds the site to edit.
func (e *Editor) Site(slug string) (Site, error) { return e.Before.unmergedSite(slug) }

// ChangeSite stores a site's name, zone, hours, targets, call-back rules and warning thresholds. Earlier
// days keep their hours and targets if those were changed through Site.Amend.
func (e *Editor) ChangeSite(ctx context.Context, s Site) error {
	if err := e.checkSite(&s); err != nil {
		return err
	}
	for _, changed := range append([]Site{s}, s.absorbed...) {
		if err := e.storeSite(ctx, changed); err != nil {
			return err
		}
	}
	e.refoldListed(func(ext extension) bool { return s.hasName(ext.site) != (ext.siteID == s.ID) })
	return nil
}

func (e *Editor) storeSite(ctx context.Context, s Site) error {
	err := practicedb.New(e.q).SiteChange(ctx, practicedb.SiteChangeParams{
		ID: s.ID, Name: s.Name, Zone: s.Zone.String(), Hours: s.Hours.stored(), TargetS: s.TargetS, ShortS: s.ShortS,
		WarnWaitS: s.WarnWaitS, WarnCallers: s.WarnCallers,
		CallbackTries: s.CallbackTries(), CallbackTargetMin: s.CallbackTargetMin(),
	})
	if err != nil {
		return fmt.Errorf("change site: %w", err)
	}
	return e.storeEarlierTerms(ctx, s)
}

// Map gives a place to a site. A place that no site has takes its unassigned
// calls along. One that another site has moves only from since, which the admin
// must choose, since it rewrites both sites' history. A closed site's moves from its closing.
func (e *Editor) Map(ctx context.Context, siteID int32, p call.Place, since *time.Time) error {
	last := e.Before.latest(p)
	switch owner := e.Before.Site(last.siteID); {
	case since != nil:
		return e.setMapping(ctx, p, *since, siteID)
	case last.siteID == siteID:
		return nil
	case owner.Closed():
		return e.setMapping(ctx, p, Later(last.since, owner.ClosedAt), siteID)
	case last.siteID != call.Unassigned:
		return refusal.Invalid("%s %s belongs to %s", p.Kind, p.Value, owner.Name).WithCures(
			"to move it, choose “Move or take away” beside it under Numbers",
			"to move it, add --since with the date from which its calls move, or --since now")
	case p.Kind == call.PlaceQueue:
		return e.mapFreeQueue(ctx, siteID, p, last.since)
	}
	return e.setMapping(ctx, p, last.since, siteID)
}

// mapFreeQueue starts after the queue's last call at another site. A queue outranks
// whatever placed that call, so from any earlier it would rewrite that site's history.
func (e *Editor) mapFreeQueue(ctx context.Context, siteID int32, p call.Place, freeSince time.Time) error {
	places := []string{p.String()}
	for id, ext := range e.Before.extensions {
		if ext.number == p.Value || ext.Name == p.Value {
			places = append(places, call.Place{Kind: p.Kind, Value: id}.String())
		}
	}
	after, err := practicedb.New(e.q).CallsElsewhereEnd(ctx, practicedb.CallsElsewhereEndParams{Places: places, SiteID: siteID, Since: freeSince})
	if err != nil {
		return fmt.Errorf("look for the queue's calls at other sites: %w", err)
	}
	return e.setMapping(ctx, p, after, siteID)
}

// Unmap takes a place from a site. Calls before since stay where they are.
func (e *Editor) Unmap(ctx context.Context, siteID int32, p call.Place, since time.Time) error {
	if e.Before.latest(p).siteID != siteID {
		return refusal.Invalid(`%s %s does not belong to site %s; "callvault site list" shows what does`, p.Kind, p.Value, e.Before.Site(siteID).Slug)
	}
	return e.setMapping(ctx, p, since, call.Unassigned)
}

func (e *Editor) setMapping(ctx context.Context, p call.Place, since time.Time, siteID int32) error {
	row := practicedb.MappingSetParams{Kind: string(p.Kind), Value: p.Value, Since: since, SiteID: siteID}
	if last := e.Before.latest(p); siteID == call.Unassigned {
		row.FormerSiteID = cmp.Or(last.givenID, last.formerID)
	}
	if err := e.moveImported(ctx, p, since, siteID); err != nil {
		return err
	}
	if err := practicedb.New(e.q).MappingSet(ctx, row); err != nil {
		return fmt.Errorf("map %s: %w", p.Kind, err)
	}
	e.refoldListed(func(ext extension) bool { return ext.number == p.Value || ext.Name == p.Value })
	e.refold([]string{p.String()}, since)
	return nil
}

func (e *Editor) refold(places []string, since time.Time) {
	if len(places) > 0 {
		e.refolds[since.UTC()] = append(e.refolds[since.UTC()], places...)
	}
}

// queueRefolds waits for the end of the edit, because each search reads every call, however many places it is for.
func (e *Editor) queueRefolds(ctx context.Context) error {
	for since, places := range e.refolds {
		if err := practicedb.New(e.q).RefoldByPlace(ctx, practicedb.RefoldByPlaceParams{Places: places, Since: since}); err != nil {
			return fmt.Errorf("find the calls to place again: %w", err)
		}
	}
	return nil
}

// SetSourceSites says which sites a source serves. Its only site takes the calls
// that nothing else places; calls that an earlier only site took stay there.
func (e *Editor) SetSourceSites(ctx context.Context, sourceID int32, siteIDs []int32, now time.Time) error {
	if err := practicedb.New(e.q).SourceSitesSet(ctx, practicedb.SourceSitesSetParams{SourceID: sourceID, SiteIds: siteIDs}); err != nil {
		return fmt.Errorf("set the source's sites: %w", err)
	}
	only, p := call.Unassigned, call.SourcePlace(sourceID)
	if len(siteIDs) == 1 {
		only = siteIDs[0]
	}
	switch last := e.Before.latest(p); last.siteID {
	case only:
		return nil
	case call.Unassigned:
		return e.setMapping(ctx, p, last.since, only)
	}
	return e.setMapping(ctx, p, now, only)
}
