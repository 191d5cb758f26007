package server_test

import (
	"net/http"
	"testing"

	"callvault/internal/testkit/apptest"
	"callvault/internal/vault/instance"
)

func TestAnAdminRetiresAnInstanceThatIsGone(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	gone := instance.NewReporter(c.Pool, t.TempDir(), "a process")
	if err := gone.Leave(t.Context(), instance.Report{Spooled: 3}); err != nil {
		t.Fatal(err)
	}
	c.Prove(t.Context())
	c.admin.wantText("/status", "Stale", "Stopped with webhooks in its spool", "Retire this instance", "(this server)")

	for _, step := range []struct {
		path, confirm string
		want          int
	}{
		{gone.ID + "/retire", "", http.StatusBadRequest},
		{c.Trust.Self.ID + "/retire", "yes", http.StatusBadRequest},
		{c.Trust.Self.ID + "/confirm-clock", "yes", http.StatusBadRequest},
		{gone.ID + "/retire", "yes", http.StatusSeeOther},
		{gone.ID + "/retire", "yes", http.StatusNotFound},
	} {
		if got := c.admin.post("/status/instances/"+step.path, formOf("confirm", step.confirm)).status; got != step.want {
			t.Errorf("%+v: status %d", step, got)
		}
	}
	apptest.Eventually(t, "the banner to clear", func() bool { return !c.Trust.Check(t.Context()).AnyStale() })
}

func TestRemovingASourceNamesTheSitesThatItFeeds(t *testing.T) {
	t.Parallel()
	newClinic(t).admin.wantText("/settings/sources/main", "Without it no calls arrive for Northside, Southgate,")
}
