package alert_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call/staff"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/practice"
	"callvault/internal/testkit/alerttest"
)

// workRig is two instances that watch one site, open from 08:00 to 12:00, whose work the test sets.
type workRig struct {
	*rig
	site     practice.Site
	silence  trust.Reason
	work     alert.Work
	accounts *auth.Accounts
}

func newWorkRig(t *testing.T, rules alert.WorkRules) *workRig {
	r := &workRig{rig: newRig(t)}
	r.silence = r.silenceAt("north", "Northside", "mon-fri 08:00-12:00")
	r.site, r.accounts = r.directory.Site(r.silence.SiteID), auth.NewAccounts(r.pool, func() time.Time { return r.now })
	r.start(t.TempDir())
	r.work.Live.Coverage = report.Covered
	r.must(r.afresh(r.Notifier).Change(t.Context(), r.site, alert.WorkChange{Rules: rules, Webhook: alert.Webhook{URL: r.hook.URL, Format: alert.JSON}}, auth.Admin))
	return r
}

// afresh remembers nothing, as after a restart.
func (r *workRig) afresh(n *alert.Notifier) *alert.WorkNotifier {
	return n.ForWork(alert.WorkDeps{
		Users: r.accounts.Users,
		Live: func(context.Context) (map[int32]report.SiteLive, error) {
			return map[int32]report.SiteLive{r.site.ID: r.work.Live}, nil
		},
		Staff: func(context.Context) (map[int32]staffing.Site, error) {
			return map[int32]staffing.Site{r.site.ID: r.work.Staff}, nil
		},
		Callbacks: func(context.Context, []practice.Site) (map[int32]callback.DueList, error) {
			return map[int32]callback.DueList{r.site.ID: r.work.Callbacks}, nil
		},
	})
}

func (r *workRig) watch(minutes int, reasons ...trust.Reason) {
	r.t.Helper()
	r.verdict.Reasons = reasons
	for range minutes {
		for _, n := range r.instances {
			r.must(r.afresh(n).Tick(r.t.Context()))
		}
		r.now = r.now.Add(time.Minute)
	}
}

func (r *workRig) queue(callers int) {
	r.work.Live.Waiting = slices.Repeat([]report.Caller{{From: "+13125550142", WaitingSince: r.now}}, callers)
}

const queueOpened, queueEnded = "alert: Callers are waiting (Northside)", "alert ended: Callers are waiting (Northside)"

func TestAQueueIsToldOnceAtEachEndAndNeverFromStaleData(t *testing.T) {
	r := newWorkRig(t, alert.WorkRules{Callers: 3, WaitMin: 10})
	r.queue(3)
	r.watch(3, r.silence)
	r.watch(1)
	r.now = r.now.Add(10 * time.Minute) // Nobody watched, so it is not known to have lasted.
	r.queue(3)
	r.watch(1)
	r.want()
	r.watch(1)
	want := "At 09:15 UTC on Tue 3 Mar:\nCallers waiting: 3. Longest wait: 1 min 0 s.\nWhat to do: Ask someone who can to help answer.\n\nOpen the board: https://calls.clinic.example/sites/north"
	if got := r.want(queueOpened); got != want {
		t.Errorf("the notice says:\n%s", got)
	}

	for _, callers := range []int{2, 3, 0, 4} {
		r.queue(callers)
		r.watch(3)
	}
	r.queue(0)
	r.watch(7, r.silence)
	r.want()
	r.watch(6)
	wantText(t, r.want(queueEnded), "back within its limits", "from 09:14 UTC")

	r.queue(1)
	r.watch(10)
	r.want()
	r.watch(2)
	r.want(queueOpened)
}

func TestNobodySignedInNeedsThePhoneSystemsWordAndOpeningHours(t *testing.T) {
	r := newWorkRig(t, alert.WorkRules{Nobody: true})
	r.watch(7)
	r.work.Staff.People = []staffing.Person{{State: staff.Offline}}
	r.watch(5)
	r.want()
	r.watch(1)
	r.want("alert: Nobody is signed in (Northside)")
	r.now = r.now.Add(3 * time.Hour)
	r.watch(8)
	wantText(t, r.want("alert ended: Nobody is signed in (Northside)"), "closing time")
}

func TestOverdueCallbacksLastTheNightAndAClosedSiteRaisesNone(t *testing.T) {
	r := newWorkRig(t, alert.WorkRules{Callbacks: true})
	overdue := callback.DueList{Count: 2, OldestSince: r.now.Add(-time.Hour)}
	r.work.Callbacks = overdue
	r.watch(3)
	wantText(t, r.want("alert: Call-backs are overdue (Northside)"), "Callers to ring back: 2", "/callbacks?site=north")
	for range 2 {
		r.now = r.now.Add(12 * time.Hour)
		r.watch(3)
	}
	r.work.Callbacks = callback.DueList{}
	r.watch(2)
	r.want("alert ended: Call-backs are overdue (Northside)")

	_, err := r.pool.Exec(t.Context(), `INSERT INTO site_shutdowns (site_id, since) VALUES ($1, $2)`, r.site.ID, r.now)
	r.must(err)
	r.directory, err = practice.Load(t.Context(), r.pool)
	r.must(err)
	r.work.Callbacks = overdue
	r.watch(3)
	r.want()
}

func TestMailGoesOnlyToThoseWhoStillSeeTheSite(t *testing.T) {
	r, box := newWorkRig(t, alert.WorkRules{}), alerttest.NewMailbox(t, mail.NoTLS, "")
	r.useMail(box.Settings)
	_, err := r.pool.Exec(t.Context(), `INSERT INTO users (email, password_hash, role, all_sites, created_at)
		VALUES ('stays@clinic.example', 'x', 'staff', true, now()), ('moves@clinic.example', 'x', 'staff', true, now())`)
	r.must(err)
	r.must(r.afresh(r.Notifier).Change(t.Context(), r.site, alert.WorkChange{Rules: alert.WorkRules{Callers: 1, People: []int32{1, 2}}}, auth.Manager))
	_, err = r.pool.Exec(t.Context(), `UPDATE users SET all_sites = false WHERE id = 2`)
	r.must(err)
	r.queue(1)
	r.watch(2)
	r.want()
	if letters := box.Letters(); len(letters) != 1 || letters[0].To != "stays@clinic.example" {
		t.Errorf("the mail server took %+v", letters)
	}
}
