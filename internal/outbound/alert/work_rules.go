package alert

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Limits on a site's rules.
const (
	// MaxPeople keeps a round of sending to a silent mail server within claimFor.
	MaxPeople  = 10
	maxCallers = 500
	maxWaitMin = 55 // After an hour without news, a waiting call counts as ended.
)

// WorkRules say what one site wants to hear of, and who is e-mailed.
type WorkRules struct {
	Callers   int32 // this many waiting at once; 0 is off
	WaitMin   int32 // a caller waiting this many minutes; 0 is off
	Nobody    bool  // nobody signed in during opening hours
	Callbacks bool  // a call-back past the site's target
	People    []int32
}

// WorkChange is an edit of one site's alerts.
type WorkChange struct {
	Rules WorkRules
	// Webhook keeps the saved address in place of an empty one. With no format, it is removed.
	Webhook Webhook
}

func (w *WorkNotifier) rules(ctx context.Context) (map[int32]WorkRules, error) {
	rows, err := outbounddb.New(w.n.DB).WorkAlertList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the sites' alerts: %w", err)
	}
	rules := make(map[int32]WorkRules, len(rows))
	for _, r := range rows {
		rules[r.SiteID] = WorkRules{r.Callers, r.WaitMin, r.Nobody, r.Callbacks, r.People}
	}
	return rules, nil
}

// mayBeTold keeps those who have accepted their invitation and may see the site.
func mayBeTold(users []auth.Account, siteID int32) []auth.Account {
	return slices.DeleteFunc(slices.Clone(users), func(u auth.Account) bool { return u.Invited || !u.Scope.Allows(siteID) })
}

// forSite returns the settings by which a site's notices go: the practice's mail server, and the site's own people and webhook.
func (s Settings) forSite(siteID int32, rules WorkRules, users []auth.Account) Settings {
	own := Settings{Mail: Mail{Server: s.Mail.Server}, Webhook: s.SiteWebhooks[siteID]}
	for _, u := range mayBeTold(users, siteID) {
		if s.Mail.IsSet() && slices.Contains(rules.People, u.ID) && !u.TurnedDown() {
			own.Mail.To = append(own.Mail.To, u.Name)
		}
	}
	return own
}

func (r WorkRules) check(allowed []auth.Account) error {
	switch {
	case r.Callers < 0 || r.Callers > maxCallers:
		return refusal.Invalid("the number of callers waiting must be from 1 to %d, or empty", maxCallers)
	case r.WaitMin < 0 || r.WaitMin > maxWaitMin:
		return refusal.Invalid("the wait must be from 1 to %d minutes, or empty", maxWaitMin)
	case len(r.People) > MaxPeople:
		return refusal.Invalid("choose up to %d people; to tell more, use a chat channel", MaxPeople)
	}
	for _, id := range r.People {
		if !slices.ContainsFunc(allowed, func(u auth.Account) bool { return u.ID == id }) {
			return refusal.Invalid("only people who may see this site can be e-mailed; choose from the list again")
		}
	}
	return nil
}

// chatDomains are where Slack and Teams give out webhooks. Their owners answer for
// these names, so nobody can point one at the practice's own network.
var chatDomains = map[Format][]string{
	Slack: {"hooks.slack.com"},
	Teams: {"webhook.office.com", "logic.azure.com", "api.powerplatform.com"},
}

func (w Webhook) isPublicChat() bool {
	u, err := url.Parse(w.URL)
	return err == nil && u.Scheme == "https" && (u.Port() == "" || u.Port() == "443") && slices.ContainsFunc(chatDomains[w.Format], func(domain string) bool {
		return strings.HasSuffix("."+strings.ToLower(u.Hostname()), "."+domain)
	})
}

// setSiteWebhook lets only an admin give an address that could be on the practice's own network.
func (s *Settings) setSiteWebhook(siteID int32, typed Webhook, by auth.Role) error {
	own := Settings{Webhook: s.SiteWebhooks[siteID]}
	switch typed {
	case Webhook{}:
		delete(s.SiteWebhooks, siteID)
		return nil
	case Webhook{Format: own.Webhook.Format}:
		return nil
	}
	if err := own.SetWebhook(typed); err != nil {
		return err
	}
	if by != auth.Admin && !own.Webhook.isPublicChat() {
		return refusal.Invalid("that address is not one of Slack's or Teams' own, or is not for the one that you chose; an admin can add any other")
	}
	if s.SiteWebhooks == nil {
		s.SiteWebhooks = map[int32]Webhook{}
	}
	s.SiteWebhooks[siteID] = own.Webhook
	return nil
}

// Change stores a site's alerts, for someone who may manage that site.
func (w *WorkNotifier) Change(ctx context.Context, site practice.Site, change WorkChange, by auth.Role) error {
	users, err := w.Users(ctx)
	if err != nil {
		return err
	}
	r := change.Rules
	if err := r.check(mayBeTold(users, site.ID)); err != nil {
		return err
	}
	return w.n.changeWith(ctx, func(e *practice.Editor, s *Settings) error {
		exists := practice.IDs(e.Before.AllSites())
		if !slices.Contains(exists, site.ID) {
			return refusal.Invalid("alerts are for a site, and this is not one")
		}
		maps.DeleteFunc(s.SiteWebhooks, func(id int32, _ Webhook) bool { return !slices.Contains(exists, id) })
		if err := s.setSiteWebhook(site.ID, change.Webhook, by); err != nil {
			return err
		}
		return outbounddb.New(e.Tx()).WorkAlertPut(ctx, outbounddb.WorkAlertPutParams{
			SiteID: site.ID, Callers: r.Callers, WaitMin: r.WaitMin, Nobody: r.Nobody, Callbacks: r.Callbacks, People: r.People,
		})
	})
}
