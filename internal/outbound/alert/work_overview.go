package alert

import (
	"context"
	"slices"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// WorkOverview is what a site's page of alerts shows.
type WorkOverview struct {
	Rules      WorkRules
	Webhook    Webhook
	People     []auth.Account // who could be e-mailed
	HasMail    bool           // an admin has set up a mail server
	Locked     bool
	Work       Work
	Deliveries []Delivery // newest first

	settings Settings // the site's own
}

// Reaches reports whether a notice would go anywhere.
func (o WorkOverview) Reaches() bool { return len(o.settings.Destinations()) > 0 }

// Overview reads a site's alerts afresh, as someone with a role may see them.
func (w *WorkNotifier) Overview(ctx context.Context, site practice.Site, by auth.Role) (o WorkOverview, err error) {
	rules, err := w.rules(ctx)
	if err != nil {
		return o, err
	}
	users, err := w.Users(ctx)
	if err != nil {
		return o, err
	}
	work, err := w.read(ctx, nil)
	if err != nil {
		return o, err
	}
	l, _, err := w.ledgerOf(site).read(ctx, w.n.Now())
	if err != nil {
		return o, err
	}
	if err := w.n.refresh(ctx); err != nil {
		return o, err
	}
	all, locked := w.n.Settings()
	own := all.forSite(site.ID, rules[site.ID], users)
	o = WorkOverview{
		Rules: rules[site.ID], Webhook: own.Webhook, People: mayBeTold(users, site.ID), HasMail: all.Mail.IsSet(),
		Locked: locked != nil, Work: work(site.ID), settings: own,
	}
	for _, d := range slices.Backward(l.Deliveries) {
		o.Deliveries = append(o.Deliveries, d.seenBy(by))
	}
	return o, nil
}

// seenBy keeps from managers what a server said, since it may be one on the practice's own network.
func (d Delivery) seenBy(role auth.Role) Delivery {
	if d.Error != "" && role != auth.Admin {
		d.Error = map[Channel]string{
			ByMail:    "the mail server did not take it; an admin can see why on this page",
			ByWebhook: "the chat channel did not take it; check its address, or ask an admin, who can see why on this page",
		}[d.To.Channel()]
	}
	return d
}

// SendTest tries each of a site's destinations once, now, and returns the first failure as a refusal.
func (w *WorkNotifier) SendTest(ctx context.Context, site practice.Site, by auth.Role) error {
	o, err := w.Overview(ctx, site, by)
	switch {
	case err != nil:
		return err
	case !o.Reaches():
		return refusal.Invalid("there is nobody to send it to")
	case !w.tests.AllowN(w.n.Now(), 1):
		return ErrTooManyTests
	}
	failed, err := w.n.tryOnce(ctx, w.ledgerOf(site), o.settings, w.writerFor(site).workTest(site), o.settings.Destinations())
	if failed != nil {
		return refusal.Invalid("%s", failed.seenBy(by).Error)
	}
	return err
}
