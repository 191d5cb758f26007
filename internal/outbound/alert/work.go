package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/practice"
)

const (
	// workReadLimit is also the oldest that a reading can be when it is judged.
	workReadLimit = 10 * time.Second
	// workSendLimit stops a receiver that never answers from keeping the sites unwatched.
	workSendLimit = 15 * time.Second
)

// WorkDeps is what a WorkNotifier reads.
type WorkDeps struct {
	Live      func(context.Context) (map[int32]report.SiteLive, error)
	Staff     func(context.Context) (map[int32]staffing.Site, error)
	Callbacks func(context.Context, []practice.Site) (map[int32]callback.DueList, error)
	Users     func(context.Context) ([]auth.Account, error)
}

// WorkNotifier tells each site's own people of a long queue, of nobody signed in, and of overdue
// call-backs. Each site has a ledger in the database, so no restart or second instance repeats a notice.
type WorkNotifier struct {
	WorkDeps

	n       *Notifier
	tests   *rate.Limiter // apart from the admins', so that no manager can use theirs up
	ticking sync.Mutex
}

// ForWork returns a notifier that shares this one's settings and senders.
func (n *Notifier) ForWork(deps WorkDeps) *WorkNotifier {
	return &WorkNotifier{WorkDeps: deps, n: n, tests: rate.NewLimiter(rate.Every(testEvery), testBurst)}
}

func (w *WorkNotifier) ledgerOf(site practice.Site) sharedLedger {
	return sharedLedger{w.n.DB, fmt.Sprintf("site:%d", site.ID)}
}

func (w *WorkNotifier) writerFor(site practice.Site) writer {
	return writer{now: w.n.Now().In(site.Zone), publicURL: w.n.PublicURL}
}

// read looks at every site's work, but at the call-backs only of some, which cost the most.
func (w *WorkNotifier) read(ctx context.Context, withCallbacks []practice.Site) (func(siteID int32) Work, error) {
	ctx, cancel := context.WithTimeout(ctx, workReadLimit)
	defer cancel()
	due, dueErr := w.Callbacks(ctx, withCallbacks)
	staff, staffErr := w.Staff(ctx)
	live, liveErr := w.Live(ctx)
	return func(id int32) Work { return Work{live[id], staff[id], due[id]} }, errors.Join(dueErr, staffErr, liveErr)
}

// Tick looks at the work of each site that has alerts, and sends what is due.
func (w *WorkNotifier) Tick(ctx context.Context) error {
	w.ticking.Lock()
	defer w.ticking.Unlock()
	n, before := w.n, w.n.Verdict()
	if before.CannotRead {
		return nil
	}
	rules, err := w.rules(ctx)
	if err != nil || len(rules) == 0 {
		return err
	}
	refreshErr := n.refresh(ctx)
	settings, lockedErr := n.Settings()
	users, err := w.Users(ctx)
	if err := errors.Join(refreshErr, lockedErr, err); err != nil {
		return err
	}
	sites := slices.DeleteFunc(slices.Clone(n.Directory().AllSites()), func(s practice.Site) bool { _, has := rules[s.ID]; return !has })
	work, readErr := w.read(ctx, slices.DeleteFunc(slices.Clone(sites), func(s practice.Site) bool { return !rules[s.ID].Callbacks || s.Closed() }))

	errs, after, now := []error{readErr}, n.Verdict(), n.Now()
	var waiting []practice.Site
	for _, site := range sites {
		stale := readErr != nil || after.CannotRead || after.ClockLeap != 0 || before.Stale(site.ID) || after.Stale(site.ID)
		findings, to := rules[site.ID].judge(site, work(site.ID), stale, now), settings.forSite(site.ID, rules[site.ID], users).Destinations()
		errs = append(errs, w.ledgerOf(site).update(ctx, now, func(l *ledger) error {
			l.tellWork(site, findings, now, w.writerFor(site), to)
			if slices.Contains(to, ToWebhook) && !site.Closed() && settled(after) && l.takeMonthly(now.In(site.Zone)) {
				l.post(w.writerFor(site).workMonthly(site), []Destination{ToWebhook})
			}
			if slices.ContainsFunc(l.Deliveries, func(d Delivery) bool { return d.State == Waiting }) {
				waiting = append(waiting, site)
			}
			return nil
		}))
	}
	began := time.Now()
	for _, site := range waiting {
		if time.Since(began) < workSendLimit {
			errs = append(errs, n.decideAndSend(ctx, w.ledgerOf(site), settings.forSite(site.ID, rules[site.ID], users), func(*ledger) error { return nil }))
		}
	}
	return errors.Join(errs...)
}

func (l *ledger) tellWork(site practice.Site, findings []finding, now time.Time, words writer, to []Destination) {
	if len(to) == 0 {
		l.Episodes = nil // Whoever listens next must hear of what is open then.
		return
	}
	l.observeWork(site, findings, now)
	for _, e := range l.ending(now) {
		l.post(words.workNotice(Ended, site, e), to)
	}
	for _, e := range l.opening(now) {
		l.post(words.workNotice(Opened, site, e), to)
	}
}
