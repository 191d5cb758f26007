package alert

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

func TestANoticeAboutASiteKeepsThatSitesClock(t *testing.T) {
	now := time.Date(2026, time.March, 3, 15, 12, 0, 0, time.UTC)
	w := writer{now: now, sites: []practice.Site{{Name: "Head office", Zone: time.UTC}, {Name: "Northside", Zone: time.FixedZone("EST", -5*3600)}}}
	text := w.notice(Opened, []Episode{{Code: trust.Silence, Site: "Northside", Since: now, Message: "No call data for Northside since 10:12."}}).Text()
	if !strings.Contains(text, "It began at 10:12 EST") {
		t.Error(text)
	}
}
