package server_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/digest"
	"callvault/internal/outbound/mail"
	"callvault/internal/practice"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func TestSomeoneDisabledAtTheProviderGetsNoMoreMail(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	m := &mailRoom{office: &office{App: o.App, t: t, clock: o.clock}, box: alerttest.NewMailbox(t, mail.NoTLS, "")}
	m.instances, m.letters = append(m.instances, o.App), m.box.Letters
	m.use(m.box.Settings)
	ids := map[string]int32{}
	for _, name := range []string{"stays", "reads", "alerted"} {
		o.connected(name, auth.Manager)
		// They have not signed in for a long time, so mail is all that they have to lose.
		var id int32
		m.must(o.Pool.QueryRow(t.Context(), "UPDATE users SET signed_in_at = 'epoch' WHERE email = $1 RETURNING id", name+"@example.org").Scan(&id))
		ids[name] = id
	}
	for _, name := range []string{"stays", "reads"} {
		m.must(o.Digests.Choose(t.Context(), ids[name], []digest.Schedule{{Period: digest.Week, Day: 1, Hour: 7}}))
	}
	alerts := o.Alerts.ForWork(alert.WorkDeps{Users: o.Pages.Accounts.Users})
	m.must(alerts.Change(t.Context(), o.north, alert.WorkChange{Rules: alert.WorkRules{Callers: 3, People: []int32{ids["stays"], ids["alerted"]}}}, auth.Admin))
	wantAlerted := func(want ...string) {
		t.Helper()
		recipients, _, err := alerts.Recipients(t.Context(), []practice.Site{o.north})
		m.must(err)
		var got []string
		for _, r := range recipients {
			if !r.Scope.All {
				got = append(got, r.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the site's alerts go to %q, want %q", got, want)
		}
	}
	wantAlerted("alerted@example.org", "stays@example.org")

	o.disable("reads")
	o.disable("alerted")
	o.pass(sso.CheckEvery)
	wantAlerted("stays@example.org")
	m.at(firstSummaryDue, "stays@example.org")

	apptest.Eventually(t, "the check that is due by now ends", func() bool {
		m.must(o.SSO.CheckDue(t.Context()))
		return o.count("sso_identities WHERE user_id = $1 AND confirmed_until > $2", ids["stays"], o.clock.Now()) == 1
	})

	// Turning single sign-on off forgets who was turned down.
	m.must(pgx.BeginFunc(t.Context(), o.Pool, func(tx pgx.Tx) error { return auth.DropIdentities(t.Context(), tx, "") }))
	wantAlerted("stays@example.org")
	m.at(firstSummaryDue.AddDate(0, 0, 7), "stays@example.org")
}
