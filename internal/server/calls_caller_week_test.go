package server_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
)

func TestStaffSeeACallersWeekByTheWholeNumberOnly(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	yesterday, page := c.northYesterday, "/calls/"+recordID(c.northYesterday)
	desk := stranger(t, c.App).bearing(c.AddToken("desk", auth.Staff, c.north))
	giving := func(number string) client { return desk.with("Callvault-Number", number) }
	linkFrom := func(typed string) string {
		list := desk.get(desk.leadsTo("/calls", "number", typed)).body
		return html.UnescapeString(regexp.MustCompile(page + `[^"]*`).FindString(list))
	}

	for _, whole := range []string{yesterday.Patient, "(312) 555-0141", "1 312 555 0141"} {
		desk.wantCalls("number="+url.QueryEscape(whole), yesterday)
		giving(whole).wantCalls("", yesterday)
		wantStatus(t, "the call in the API", giving(whole).get("/api/v1"+page), http.StatusOK)
		link := linkFrom(whole)
		if link == "" || strings.Contains(link, "5550141") {
			t.Fatalf("%s leads to %q", whole, link)
		}
		wantWords(t, desk.get(link), http.StatusOK, "the only one at your sites in the last seven days")
		if desk.get(strings.Replace(link, "?", "/voicemail?", 1)).status == http.StatusForbidden {
			t.Error("the search does not reach the call's voicemail")
		}
	}
	_, otherSearch, _ := strings.Cut(desk.leadsTo("/calls", "number", c.northAnswered.Patient), "?")
	for _, query := range []string{"", otherSearch, "number=" + url.QueryEscape(yesterday.Patient)} {
		wantStatus(t, "the call's page with "+query, desk.get(page+"?"+query), http.StatusForbidden)
	}
	for _, part := range []string{"0141", "555-0141", "125550141", "+1312"} {
		giving(part).wantCalls("")
		giving(part).wantAPIError(page[1:], http.StatusForbidden)
	}
	giving(yesterday.Patient).wantAPIError("calls?number=0141", http.StatusBadRequest)
	giving(c.southAnswered.Patient).wantCalls("")
	giving(c.southAnswered.Patient).wantAPIError("calls/"+recordID(c.southAnswered), http.StatusForbidden)
	if log := c.admin.get("/settings/audit").body; !strings.Contains(log, "last seven days") || strings.Contains(log, "5550141") {
		t.Errorf("the audit log has %s", visibleWords(log))
	}

	link := linkFrom(yesterday.Patient)
	c.clock.Advance(5 * 24 * time.Hour)
	giving(yesterday.Patient).wantCalls("from=2026-01-01", yesterday)
	c.clock.Advance(24 * time.Hour)
	giving(yesterday.Patient).wantCalls("from=2026-01-01")
	wantStatus(t, "the call's page after a week", desk.get(link), http.StatusForbidden)
}
