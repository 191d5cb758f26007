package server_test

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

// exportedRows is a CSV download without its header.
func exportedRows(t *testing.T, r reply) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(r.body)).ReadAll()
	if err != nil || r.status != http.StatusOK || !strings.HasPrefix(r.header.Get("Content-Disposition"), "attachment") {
		t.Fatalf("status %d, %v: %.300s", r.status, err, r.body)
	}
	return rows[1:]
}

// newReviewedOffice has one of each thing that can see a site.
func newReviewedOffice(t *testing.T) *office {
	t.Helper()
	o := newOffice(t)
	o.AddUser(deskEmail, auth.Manager, o.north)
	o.it.post("/settings/people", url.Values{"email": {"new@example.org"}, "role": {"staff"}, "site": {"south"}})
	o.makeToken("=excel", "manager", "")
	o.AddToken("lobby", auth.Display, o.south)
	mailbox := alerttest.NewMailbox(t, mail.NoTLS, "")
	err := o.Alerts.Change(t.Context(), func(s *alert.Settings) error {
		s.Mail, s.Mail.To = mailbox.Settings, []string{"help@example.org"}
		s.SiteWebhooks = map[int32]alert.Webhook{o.south.ID: {URL: "http://" + apptest.ReserveAddress(t) + "/hook-secret", Format: alert.Slack}}
		return nil
	})
	if err == nil {
		_, err = o.Pool.Exec(t.Context(), `WITH summary AS (INSERT INTO digests VALUES ($1, 'week', 1, 7, $3)), rules AS (INSERT INTO work_alerts VALUES ($2, 0, 0, false, false))
			INSERT INTO work_alert_people VALUES ($2, $1)`, path.Base(o.pathOf(deskEmail)), o.north.ID, o.clock.Now())
	}
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestTheAccessReviewListsAndExportsAllThatSeesASite(t *testing.T) {
	t.Parallel()
	o := newReviewedOffice(t)
	for site, want := range map[string][]string{
		"north": {
			"Person||" + deskEmail + "|manager|Northside", "Person||" + itEmail + "|admin|All sites", "API token|'=excel||manager|All sites",
			"Summary by e-mail||" + deskEmail + "||Northside", "Alerts||help@example.org||All sites", "Alerts||" + deskEmail + "||Northside",
		},
		"south": {
			"Person||" + itEmail + "|admin|All sites", "Invitation||new@example.org|staff|Southgate", "API token|'=excel||manager|All sites",
			"Display link|lobby||display|Southgate", "Alerts||help@example.org||All sites", "Alerts|127.0.0.1|||Southgate",
		},
	} {
		page := o.it.get("/settings/access?site=" + site)
		var got []string
		for _, row := range exportedRows(t, o.it.get("/settings/access.csv?site="+site)) {
			got = append(got, strings.Join(row[:5], "|"))
			wantWords(t, page, http.StatusOK, strings.TrimPrefix(row[1]+row[2], "'"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", site, got, want)
		}
	}
	all := o.it.get("/settings/access.csv")
	if n := len(exportedRows(t, all)); n != 9 || strings.Contains(all.body+o.it.get("/settings/access").body, "hook-secret") {
		t.Errorf("%d rows, or a secret among them: %s", n, all.body)
	}
	if r := o.it.get("/settings/access?site=nowhere"); r.status != http.StatusBadRequest && r.status != http.StatusNotFound {
		t.Errorf("an unknown site got %d", r.status)
	}
	o.wantLine("access.export", "site north")
}

func TestTheAuditLogExportsEveryLineThatMatches(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	const lines = 4100 // more than two batches
	if _, err := o.Pool.Exec(t.Context(), `INSERT INTO audit_log (at, actor, via, address, action, detail, outcome)
		SELECT $1, '=old', 'browser', '', 'call.view', n::text, 'done' FROM generate_series(1, $2::int) n`, clinicNoon, lines); err != nil {
		t.Fatal(err)
	}
	wantWords(t, o.it.get("/settings/audit?action=call.view"), http.StatusOK, `href="/settings/audit.csv?action=call.view"`)
	rows := exportedRows(t, o.it.get("/settings/audit.csv?action=call.view"))
	if len(rows) != lines || rows[0][7] != "4100" || rows[lines-1][7] != "1" || rows[0][2] != "'=old" || rows[0][5] != "View a call" {
		t.Errorf("%d rows, from %q to %q", len(rows), rows[0], rows[len(rows)-1])
	}
	if rows = exportedRows(t, o.it.get("/settings/audit.csv")); len(rows) <= lines || rows[0][6] != "audit.export" || rows[0][2] != itEmail {
		t.Errorf("%d rows, of which the newest is %q and not the earlier export", len(rows), rows[0])
	}
}

func TestTheAuditLogsRetentionIsStatedAndChanged(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.requireTwoStep("staff") // which makes the row that both share
	wantWords(t, o.it.get("/settings/audit"), http.StatusOK, "kept for 6 years")
	for _, bad := range []string{"", "-1", "5", "4294967296"} {
		wantStatus(t, bad, o.it.post("/settings/audit/retention", url.Values{"years": {bad}}), http.StatusBadRequest)
	}
	o.it.post("/settings/audit/retention", url.Values{"years": {"10"}})
	o.wantLine("audit.retention", "for 10 years; was for 6 years")
	review := o.it.get("/settings/access")
	wantWords(t, review, http.StatusOK, "kept for 10 years")
	wantWords(t, review, http.StatusOK, "required for staff")
}
