package main

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

// watched is a server on the installation's private database, inside the test.
type watched struct {
	*app.App
	install
	ahead atomic.Int64 // how far its clock is set forward
}

func (i install) watch(tweaks ...func(*app.Config)) *watched {
	i.t.Helper()
	w := &watched{install: i}
	c := app.Defaults()
	c.DataDir, c.Listen, c.Log = i.data, i.listen, slog.New(slog.NewTextHandler(i.t.Output(), nil))
	c.Grace = apptest.Grace
	c.Now = func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	for _, tweak := range tweaks {
		tweak(&c)
	}
	var err error
	w.App, err = app.Start(i.t.Context(), c)
	i.check(err)
	i.t.Cleanup(func() { i.check(w.Close()) })
	apptest.Eventually(i.t, "the database", func() bool { return !w.Trust.Check(i.t.Context()).CannotRead })
	return w
}

// awaitReason waits for a reason with the code and those words in its remedy, and for its incident, which alerts follow.
func (w *watched) awaitReason(code trust.Code, words string) {
	w.t.Helper()
	apptest.Eventually(w.t, "the reason "+string(code), func() bool {
		incidents, _ := trust.RecentIncidents(w.t.Context(), w.Pool, 0, 100)
		return slices.ContainsFunc(w.Trust.Current().Reasons, func(r trust.Reason) bool { return r.Code == code && strings.Contains(r.Remedy, words) }) &&
			slices.ContainsFunc(incidents, func(i trust.Incident) bool { return i.Code == code && i.EndedAt.IsZero() })
	})
}

func (w *watched) awaitNoReason(code trust.Code) {
	w.t.Helper()
	apptest.Eventually(w.t, "the end of "+string(code), func() bool {
		v := w.Trust.Current()
		return !v.CannotRead && !slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == code })
	})
}

// underTraffic does the work while webhooks arrive, and checks that each is acknowledged and ends up stored.
func (w *watched) underTraffic(work func()) {
	w.t.Helper()
	twilio := twiliosim.Account{URL: "http://" + w.listen + "/hooks/twilio/main", Token: "token"}
	var done atomic.Bool
	var sent int
	var sender sync.WaitGroup
	defer sender.Wait()
	defer done.Store(true)
	sender.Go(func() {
		for ; !done.Load(); time.Sleep(10 * time.Millisecond) {
			sent++
			body := fmt.Appendf(nil, "CallSid=CAlive%d&CallStatus=completed&CallbackSource=x", sent)
			if err := sim.Send(w.t.Context(), twilio, sim.Webhook{Body: func() []byte { return body }}); err != nil {
				w.t.Errorf("webhook %d: %v", sent, err)
			}
		}
	})
	work()
	done.Store(true)
	sender.Wait()
	apptest.Eventually(w.t, "every acknowledged webhook to become a call", func() bool {
		var calls int
		err := w.Pool.QueryRow(w.t.Context(), "SELECT count(*) FROM calls WHERE provider_call_id LIKE 'CAlive%'").Scan(&calls)
		return err == nil && calls == sent
	})
}

func TestTheServerFindsDamageThatNoQueryHasMet(t *testing.T) {
	i := withHistory(t)
	i.flipBits(1, longValues)
	w := i.watch()
	w.ahead.Store(int64(2 * time.Minute))
	w.awaitReason(trust.Damage, "1 page of the table events")

	w.underTraffic(func() { i.run("repair", "--accept-loss") })
	w.awaitNoReason(trust.Damage)
}

func TestDamageThatAQueryMeetsIsRaisedAndMailed(t *testing.T) {
	i := withHistory(t)
	i.flipBits(1, longValues)
	w := i.watch()
	mailbox := alerttest.NewMailbox(t, mail.NoTLS, "")
	i.check(w.Alerts.Change(t.Context(), func(s *alert.Settings) error {
		s.Mail = mailbox.Settings
		return nil
	}))
	if _, err := w.Pool.Exec(t.Context(), "SELECT md5(body) FROM events"); err == nil {
		t.Fatal("the damaged event can be read")
	}
	w.awaitReason(trust.Damage, "callvault repair")
	apptest.Eventually(t, "the alert", func() bool {
		w.ahead.Add(int64(200 * time.Millisecond))
		return slices.ContainsFunc(mailbox.Letters(), func(l alerttest.Letter) bool { return strings.Contains(l.Body, "damaged on disk") })
	})
}

func TestTheLossOfPostgreSQLsProgramsIsRaisedAndCuredWhileServing(t *testing.T) {
	i := withHistory(t)
	calls := i.value(allCalls)
	w := i.watch()
	i.says(i.doctorOn(trust.PostgresPrograms), "ok postgres_programs")

	i.loseThePrograms()
	w.awaitReason(trust.PostgresPrograms, "callvault upgrade-database")
	i.says(i.doctorOn(trust.PostgresPrograms), "FAIL postgres_programs", "callvault upgrade-database", "postgresql-12")

	w.underTraffic(func() { i.says(i.run("upgrade-database"), "is now on PostgreSQL", "no longer needs PostgreSQL 12") })
	w.awaitNoReason(trust.PostgresPrograms)
	if i.value(allCalls+" WHERE provider_call_id NOT LIKE 'CAlive%'") != calls {
		t.Error("the calls have changed")
	}
	i.says(i.run("upgrade-database"), "Nothing was changed")
	i.mustFail("only the private database", "upgrade-database", "--database-url", "postgres://"+i.listen+"/callvault")
}
