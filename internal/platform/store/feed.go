package store

import "time"

// HasGap reports whether a probe has found a missing call since the last webhook.
func (f Feed) HasGap() bool { return f.MissedAt != nil && !OrZero(f.WebhookAt).After(*f.MissedAt) }

// ReportsLive reports whether the site's webhooks tell of calls while they go on.
// Two days of webhooks without any that did mean that its set-up has changed.
func (f Feed) ReportsLive() bool {
	return f.LiveAt != nil && OrZero(f.WebhookAt).Sub(*f.LiveAt) < 48*time.Hour
}

// Active reports whether the subscription is known to be delivering.
func (s Subscription) Active(now time.Time) bool {
	return s.ProviderID != "" && (s.ExpiresAt.IsZero() || s.ExpiresAt.After(now))
}
