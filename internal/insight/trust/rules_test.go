package trust_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

var limits = trust.Limits{SilenceAfter: time.Hour, BacklogAfter: 30 * time.Second, BacklogDepth: 1000}

func northside(t *testing.T) (practice.Site, func(day, hour, minute int) time.Time) {
	t.Helper()
	zone, zoneErr := practice.ParseZone("America/New_York")
	hours, hoursErr := practice.ParseHours("mon-fri 08:00-18:00")
	if err := errors.Join(zoneErr, hoursErr); err != nil {
		t.Fatal(err)
	}
	march := func(day, hour, minute int) time.Time { return time.Date(2026, 3, day, hour, minute, 0, 0, zone) }
	return practice.Site{ID: 1, Name: "Northside", Zone: zone, Hours: hours, CreatedAt: march(2, 9, 0)}, march
}

func TestSilenceCountsOnlyOpeningTime(t *testing.T) {
	site, march := northside(t)
	cases := []struct {
		name         string
		heardAt, now time.Time
		message      string
	}{
		{"new site", time.Time{}, march(2, 9, 59), ""},
		{"never heard from", time.Time{}, march(2, 10, 0), "No call data for Northside since 09:00. Phones may still be ringing."},
		{"closed for the night", march(3, 12, 0), march(3, 23, 0), ""},
		{"early on Monday", march(6, 17, 50), march(9, 8, 49), ""},
		{"later on Monday", march(6, 17, 50), march(9, 8, 50), "No call data for Northside since 17:50 on Fri 6 Mar. Phones may still be ringing."},
	}
	for _, c := range cases {
		v := trust.Judge(trust.Observations{Now: c.now, Proof: vault.Proof{Passed: true}, Sites: []trust.SiteState{{Site: site, HeardAt: c.heardAt}}}, limits)
		got := ""
		if len(v.Reasons) > 0 {
			got = v.Reasons[0].Message
		}
		if got != c.message || v.Stale(1) != (c.message != "") || v.Stale(2) {
			t.Errorf("%s: %+v", c.name, v.Reasons)
		}
	}
}

func TestWhichFaultsRaiseTheBanner(t *testing.T) {
	now := time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)
	source := func(s trust.SourceState) trust.Observations {
		s.ID, s.Name, s.SiteIDs = 7, "main", []int32{1}
		return trust.Observations{Sources: []trust.SourceState{s}}
	}
	cases := []struct {
		name  string
		seen  trust.Observations
		codes []trust.Code
		stale []int32
	}{
		{"young backlog", trust.Observations{Backlog: vault.Backlog{LiveDepth: 2000, OldestAt: now.Add(-29 * time.Second)}}, []trust.Code{trust.BacklogDepth}, nil},
		{"one old event", trust.Observations{Backlog: vault.Backlog{LiveDepth: 1, OldestAt: now.Add(-31 * time.Second)}}, []trust.Code{trust.BacklogAge}, []int32{1, 2}},
		{"an import", trust.Observations{Backlog: vault.Backlog{Depth: 50_000}}, nil, nil},
		{"dead events", trust.Observations{Backlog: vault.Backlog{Dead: 3, Unresolved: 3}}, []trust.Code{trust.DeadEvents}, nil},
		{"cannot read", trust.Observations{CannotRead: true}, []trust.Code{trust.Database}, []int32{1, 2}},
		{"spooling", trust.Observations{Custody: vault.Custody{Diverted: true}}, []trust.Code{trust.Database}, []int32{1, 2}},
		{"draining", trust.Observations{Custody: vault.Custody{Spool: vault.SpoolState{Events: 1}}}, []trust.Code{trust.Database}, []int32{1, 2}},
		{"custody only", source(trust.SourceState{CustodyOnly: true, Locked: errors.New("no key")}), []trust.Code{trust.Rejected}, nil},
		{"missing call", source(trust.SourceState{Gaps: []trust.Gap{{Site: practice.Site{ID: 2, Zone: time.UTC}}}}), []trust.Code{trust.FeedGap}, []int32{2}},
		{"blacklisted", source(trust.SourceState{Subscription: &trust.SubscriptionState{}}), []trust.Code{trust.Subscription}, []int32{1}},
		{"two failed sweeps", source(trust.SourceState{SweepFailures: 2}), nil, nil},
		{"three failed sweeps", source(trust.SourceState{SweepFailures: 3}), []trust.Code{trust.Reconcile}, nil},
		{"lost key", source(trust.SourceState{Locked: errors.New("no key")}), []trust.Code{trust.Database}, []int32{1}},
		{"one odd event", source(trust.SourceState{RecentEvents: 1, RecentFailed: 1}), nil, nil},
		{"half failing", source(trust.SourceState{RecentEvents: 10, RecentFailed: 5}), nil, nil},
		{"most failing", source(trust.SourceState{RecentEvents: 10, RecentFailed: 6}), []trust.Code{trust.Unreadable}, []int32{1}},
		{"strangers", source(trust.SourceState{Rejected: &vault.Rejections{Cause: vault.Unsigned}}), []trust.Code{trust.Rejected}, nil},
		{"steering goes first", source(trust.SourceState{Rejected: &vault.Rejections{Cause: vault.Unsigned}, Notices: map[provider.Notice]practice.Period{provider.Steering: {From: now, To: now}}}), []trust.Code{trust.Steering, trust.Rejected}, nil},
		{"steering", source(trust.SourceState{Notices: map[provider.Notice]practice.Period{provider.Steering: {From: now, To: now}}}), []trust.Code{trust.Steering}, nil},
	}
	for _, c := range cases {
		c.seen.Now, c.seen.Proof = now, vault.Proof{Passed: true}
		v := trust.Judge(c.seen, limits)
		var codes []trust.Code
		for _, r := range v.Reasons {
			codes = append(codes, r.Code)
		}
		stale := slices.DeleteFunc([]int32{1, 2}, func(id int32) bool { return !v.Stale(id) })
		if !slices.Equal(codes, c.codes) || !slices.Equal(stale, c.stale) {
			t.Errorf("%s: codes %v and stale sites %v, want %v and %v", c.name, codes, stale, c.codes, c.stale)
		}
	}
}
