package alert

import (
	"context"

	"callvault/internal/practice"
)

// Recipient is somewhere that alerts go.
type Recipient struct {
	Channel Channel
	// Name is an e-mail address, or the part of a webhook's address that may be shown.
	Name string
	// Scope is all sites for IT's alerts, and one site for those of the work.
	Scope practice.Scope
}

// Recipients lists everywhere that any alert goes. It is locked if the settings cannot be decrypted.
func (w *WorkNotifier) Recipients(ctx context.Context, sites []practice.Site) (all []Recipient, locked bool, err error) {
	rules, err := w.rules(ctx)
	if err != nil {
		return nil, false, err
	}
	users, err := w.Users(ctx)
	if err != nil {
		return nil, false, err
	}
	if err := w.n.refresh(ctx); err != nil {
		return nil, false, err
	}
	settings, unreadable := w.n.Settings()
	all = settings.recipients(practice.Scope{All: true})
	for _, site := range sites {
		all = append(all, settings.forSite(site.ID, rules[site.ID], users).recipients(practice.Scope{Sites: []int32{site.ID}})...)
	}
	return all, unreadable != nil, nil
}

func (s Settings) recipients(scope practice.Scope) (all []Recipient) {
	for _, to := range s.Destinations() {
		name := string(to)
		if to == ToWebhook {
			name = HostOf(s.Webhook.URL)
		}
		all = append(all, Recipient{Channel: to.Channel(), Name: name, Scope: scope})
	}
	return all
}
