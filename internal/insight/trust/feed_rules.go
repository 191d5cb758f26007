package trust

import (
	"fmt"
	"time"

	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

const (
	pollsMissed = 3
	// rejectedLeast keeps one or two odd deliveries from being taken for a changed secret.
	rejectedLeast = 3
)

// Polling is how a source that has no webhooks is being read.
type Polling struct {
	Every   time.Duration
	Error   string // of the latest poll
	Refused bool   // the provider turned its credentials down
	Sites   []PolledSite
}

// PolledSite is a site and when it was last polled, or else when polling could have begun.
type PolledSite struct {
	practice.Site
	At time.Time
}

// judgeLostFeed is about a site whose sources have all been removed.
func judgeLostFeed(site SiteState) []Reason {
	if site.FeedLostAt.IsZero() {
		return nil
	}
	return []Reason{{
		Code: NoFeed, SiteID: site.ID, Since: site.FeedLostAt,
		Message: site.Name + " is no longer connected to a phone system. Phones may still be ringing.",
		Remedy:  "Its last source was removed. Add a source for it, or give it to one that exists. This also clears with its first call from any source.",
	}}
}

// judgePolling is told whether this instance has only just started, and so has had no time to poll.
func judgePolling(s SourceState, now time.Time, starting bool) []Reason {
	p := s.Polling
	if p == nil {
		return nil
	}
	r := Reason{
		Code: NoFeed, Since: now, Message: "Callvault cannot read calls from the phone provider. Phones may still be ringing.",
		Remedy: fmt.Sprintf("Source %s has no webhooks, and polling it fails: %s.", s.Name, p.Error),
	}
	allowed := pollsMissed * p.Every
	if p.Error == "" {
		// One slow poll, or a hand-over between instances, is not three missed.
		allowed, r.Provisional = max(allowed, instance.Lapse), starting
		r.Remedy = fmt.Sprintf("Source %s has no webhooks, and has missed three polls. Check that this server can reach the provider's API.", s.Name)
	}
	if len(p.Sites) == 0 && p.Refused {
		return s.atItsSites(r)
	}
	var reasons []Reason
	for _, site := range p.Sites {
		// Nothing is polled while a site is closed.
		if _, missed := site.OpenFor(allowed, site.At, now); site.OpenAt(now) && (missed || p.Refused) {
			r.SiteID, r.Since = site.ID, site.At
			if site.At.IsZero() {
				r.Since = now
			}
			reasons = append(reasons, s.own(r))
		}
	}
	return reasons
}

// judgeRejectionRun names each site, since that is what gives a rejection the banner.
func judgeRejectionRun(s SourceState, sites []SiteState) []Reason {
	run := s.RejectionRun
	if run.Deliveries < rejectedLeast || s.CustodyOnly {
		return nil
	}
	if len(s.SiteIDs) == 0 {
		for _, site := range sites {
			s.SiteIDs = append(s.SiteIDs, site.ID)
		}
	}
	remedy := Explain(run.Cause, s.Cures).Remedy
	if run.Cause == vault.WrongSecret || run.Cause == vault.Mismatch {
		remedy = "Copy the provider's current secret into the source. If that is right, check CALLVAULT_PUBLIC_URL."
	}
	return s.atItsSites(Reason{
		Code: Rejected, Since: run.FirstAt,
		Message: "Callvault is turning away call updates from the phone provider. Phones may still be ringing.",
		Remedy:  fmt.Sprintf("Deliveries to source %s from its own account keep failing verification, and none has passed since. %s", s.Name, remedy),
	})
}
