package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/practice/holiday"
	"callvault/internal/testkit/apptest"
)

func TestTheWeekdaysThatScotlandAndNorthernIrelandTakeOff(t *testing.T) {
	for _, c := range []struct {
		code string
		year int
		want string
	}{
		{"GB-SCT", 2027, "01-01 01-04 03-26 05-03 05-31 08-02 11-30 12-27 12-28"},
		{"GB-SCT", 2028, "01-03 01-04 04-14 05-01 05-29 08-07 11-30 12-25 12-26"},
		{"GB-SCT", 2034, "01-02 01-03 04-07 05-01 05-29 08-07 11-30 12-25 12-26"},
		{"GB-NIR", 2026, "01-01 03-17 04-03 04-06 05-04 05-25 07-13 08-31 12-25 12-28"},
	} {
		calendar, err := holiday.Find(c.code)
		var days []string
		for _, day := range calendar.Coming(practice.Date{Year: c.year - 1, Month: time.December, Day: 31}) {
			if weekday := day.First.Weekday(); weekday != time.Saturday && weekday != time.Sunday {
				days = append(days, day.First.String()[5:])
			}
		}
		if got := strings.Join(days, " "); err != nil || got != c.want {
			t.Errorf("%s in %d has %s (%v), want %s", c.code, c.year, got, err, c.want)
		}
	}
}

func TestHolidaysCloseOnlyTheConfirmedDaysAndSites(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t, apptest.NewClock(clinicNoon).Use)
	north := a.AddSite("north", "Northside", "+12025550100")
	a.AddSite("south", "Southgate")
	admin := stranger(t, a).bearing(a.AddToken("admin", auth.Admin))

	// 1 January 2028 is a Saturday, so it is observed in the year before.
	page := admin.get("/settings/holidays").body
	for date, proposed := range map[string]bool{"2026-02-16": false, "2026-07-03": true, "2026-07-04": true, "2027-12-31": true, "2028-01-01": false} {
		if strings.Contains(page, date) != proposed {
			t.Errorf("%s proposed: %v", date, !proposed)
		}
	}
	const path = "/settings/holidays?country=US"
	wantStatus(t, "a yearly closure", admin.post("/settings/closures", url.Values{"site": {"north"}, "first": {"2025-12-25"}, "yearly": {"1"}}), http.StatusSeeOther)
	wantStatus(t, "a past holiday", admin.post(path, url.Values{"all_sites": {"1"}, "day": {"2026-02-16"}}), http.StatusBadRequest)
	wantStatus(t, "no site", admin.post(path, url.Values{"day": {"2026-07-03"}}), http.StatusBadRequest)
	wantStatus(t, "no such country", admin.get("/settings/holidays?country=ZZ"), http.StatusBadRequest)
	for range 2 {
		wantStatus(t, "two holidays", admin.post(path, url.Values{"site": {"north"}, "day": {"2026-07-03", "2026-12-25"}}), http.StatusSeeOther)
	}

	directory, err := practice.Load(t.Context(), a.Pool)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range directory.Closures(practice.Scope{All: true}) {
		if got = append(got, c.First.String()+" "+c.Reason); c.SiteID != north.ID {
			t.Errorf("%s is at site %d", c.Reason, c.SiteID)
		}
	}
	if diff := cmp.Diff([]string{"2025-12-25 Closed", "2026-07-03 Independence Day (observed)"}, got); diff != "" {
		t.Error(diff)
	}
}
