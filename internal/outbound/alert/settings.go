// Package alert tells IT, by e-mail and webhook, when an incident opens and
// when it ends, and proves to an outside monitor that the server is alive. By the same
// ledgers and senders it tells each site's people of trouble with their work (work.go).
package alert

import (
	"cmp"
	"net/url"
	"slices"

	"callvault/internal/outbound/mail"
	"callvault/internal/platform/refusal"
)

// Settings say where alerts go. A part that is zero is switched off. The JSON names are a stored format.
type Settings struct {
	Mail         Mail    `json:"mail"`
	Webhook      Webhook `json:"webhook"`
	HeartbeatURL string  `json:"heartbeat_url"`
	// SiteWebhooks, by site id, take only that site's alerts for the work.
	SiteWebhooks map[int32]Webhook `json:"site_webhooks,omitempty"`
}

// Mail is the way that e-mail goes, and whom to write to.
type Mail struct {
	mail.Server
	To []string `json:"to"`
}

// Format is the shape of a webhook's body.
type Format string

// The formats.
const (
	Slack Format = "slack"
	Teams Format = "teams"
	JSON  Format = "json"
)

// Webhook is a chat channel, or any receiver of JSON.
type Webhook struct {
	URL    string `json:"url"`
	Format Format `json:"format"`
}

// Destination is one recipient's address, or ToWebhook. Each is served apart,
// so that one closed mailbox cannot keep a notice from the others.
type Destination string

// ToWebhook is the webhook, wherever it points when a notice is sent.
const ToWebhook Destination = "webhook"

// Channel is one part of the settings.
type Channel string

// The channels.
const (
	ByMail      Channel = "mail"
	ByWebhook   Channel = "webhook"
	ByHeartbeat Channel = "heartbeat"
)

// Channel is the way to a destination.
func (d Destination) Channel() Channel {
	if d == ToWebhook {
		return ByWebhook
	}
	return ByMail
}

// Destinations lists everywhere that a notice goes.
func (s Settings) Destinations() []Destination {
	var all []Destination
	if s.Webhook.URL != "" {
		all = append(all, ToWebhook)
	}
	for _, address := range s.Mail.To {
		all = append(all, Destination(address))
	}
	return all
}

// Limits on what an admin may enter.
const (
	maxRecipients = 5
	maxURL        = 2000
)

func (m Mail) check() error {
	if err := m.Check(); err != nil {
		return err
	}
	if len(m.To) == 0 || len(m.To) > maxRecipients {
		return refusal.Invalid("give 1 to %d recipients; for more, use a distribution list", maxRecipients)
	}
	return mail.CheckAddresses(m.To...)
}

// SetMail keeps a saved secret in place of an empty one.
func (s *Settings) SetMail(m Mail) error {
	m.Server = m.WithSecretsOf(s.Mail.Server)
	m.To = slices.Compact(slices.Sorted(slices.Values(m.To)))
	s.Mail = m
	return m.check()
}

// SetWebhook keeps the saved address in place of an empty one.
func (s *Settings) SetWebhook(w Webhook) error {
	if !slices.Contains([]Format{Slack, Teams, JSON}, w.Format) {
		return refusal.Invalid("choose what receives the webhook")
	}
	s.Webhook = Webhook{cmp.Or(w.URL, s.Webhook.URL), w.Format}
	return checkURL(s.Webhook.URL)
}

// SetHeartbeat keeps the saved address in place of an empty one.
func (s *Settings) SetHeartbeat(address string) error {
	s.HeartbeatURL = cmp.Or(address, s.HeartbeatURL)
	return checkURL(s.HeartbeatURL)
}

// Remove switches a channel off, and forgets its secrets.
func (s *Settings) Remove(channel Channel) {
	switch channel {
	case ByMail:
		s.Mail = Mail{}
	case ByWebhook:
		s.Webhook = Webhook{}
	case ByHeartbeat:
		s.HeartbeatURL = ""
	}
}

// checkURL never quotes the address, which is a secret.
func checkURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || len(address) > maxURL {
		return refusal.Invalid("paste the whole address, which starts with https:// and has up to %d characters", maxURL)
	}
	return nil
}

// HostOf is the part of a secret address that may be shown.
func HostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
