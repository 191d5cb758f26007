package linking_test

import (
	"net/url"
	"slices"
	"testing"

	"callvault/internal/insight/lookup"
	"callvault/internal/insight/report"
)

func TestTheIDOfAJoinedLegFindsTheWholeCall(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"twilio-conference", "twilio-overflow-to-other-site"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t, "twilio")
			var joining []string
			for _, body := range c.capture(file, 0) {
				c.post(body)
				form, err := url.ParseQuery(string(body))
				c.must(err)
				if form.Get("StatusCallbackEvent") == "participant-join" || form.Get("To") == southLine {
					joining = append(joining, form.Get("CallSid"))
				}
			}
			c.Settle()
			finder, calls := lookup.Finder{DB: c.Pool, Reports: report.NewReader(c.Pool, c.Pages.Now), Practice: c.Pages.Practice}, c.Calls()
			joining = slices.DeleteFunc(joining, func(sid string) bool {
				return slices.ContainsFunc(calls, func(r report.Record) bool { return r.ProviderCallID == sid })
			})
			if len(joining) == 0 {
				t.Fatal("the capture has no leg with an id of its own")
			}
			for _, sid := range joining {
				found, err := finder.Find(t.Context(), sid)
				c.must(err)
				if len(found.Calls) == 0 || !slices.ContainsFunc(calls, func(r report.Record) bool { return r.ID == found.Calls[0] }) {
					t.Errorf("%s finds %q, which does not begin with a call", sid, found)
				}
			}
		})
	}
}
