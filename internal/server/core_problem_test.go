package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
)

func TestAFaultOfOursIsNeverShownAsTheFormsFault(t *testing.T) {
	t.Parallel()
	const databaseText = "a row of ours is broken"
	a := apptest.Start(t)
	a.AddSite("north", "Northside")
	admin := stranger(t, a).bearing(a.AddToken("admin", auth.Admin))
	exec := func(sql string) {
		t.Helper()
		if _, err := a.Pool.Exec(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}
	wantFault := func(path string, r reply) {
		t.Helper()
		if r.status < http.StatusInternalServerError || strings.Contains(r.body, databaseText) || strings.Contains(r.body, "SQLSTATE") {
			t.Errorf("%s: status %d, want a 5xx with none of the database's words: %s", path, r.status, r.body)
		}
	}
	practiceForms := map[string]url.Values{
		"/settings/add-site":          siteForm(),
		"/settings/sites/north":       siteForm(),
		"/settings/closures":          formOf("site", "north", "first", "2031-12-24"),
		"/settings/numbers":           formOf("site", "north", "kind", "number", "values", "+12025550100"),
		"/settings/add-source/twilio": formOf("name", "main", "secret", "an auth token"),
		"/settings/alerts":            formOf("channel", "heartbeat", "action", "save", "url", a.Address+"/healthz"),
		"/settings/privacy/erase":     formOf("number", "+13125550142", "confirm", "yes"),
	}
	otherForms := map[string]url.Values{
		"/settings/people":  formOf("email", "ada@clinic.example", "role", "staff", "all_sites", "1"),
		"/settings/tokens":  formOf("name", "lobby", "role", "display", "all_sites", "1"),
		"/settings/privacy": formOf("days", "45", "confirm", "yes"),
		"/vault/replay":     formOf("do", "replay"),
	}

	exec(`CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '` + databaseText + `'; END $$`)
	for table := range strings.FieldsSeq("sites closures mappings sources alert_settings erasures users tokens retention replays imports") {
		exec("CREATE TRIGGER broken BEFORE INSERT OR UPDATE ON " + table + " FOR EACH ROW EXECUTE FUNCTION broken()")
	}
	for _, forms := range []map[string]url.Values{practiceForms, otherForms} {
		for path, form := range forms {
			wantFault(path, admin.post(path, form))
		}
	}
	const imports = "/api/v1/imports"
	wantFault(imports, admin.do(http.MethodPost, imports, "started_at,outcome,site\n2026-03-02T09:00:00Z,answered,north\n"))

	// Here the error is not PostgreSQL's, and comes from the code that refuses hours that were typed.
	exec("DROP FUNCTION broken CASCADE; UPDATE sites SET hours = '" + databaseText + "'")
	for path, form := range practiceForms {
		wantFault(path, admin.post(path, form))
	}
}
