package people

// This file gathers everyone and everything that can see a site, or is sent news of one.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/practice"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

// The kinds of entry, in the order of the page.
const (
	kindPerson     = "Person"
	kindInvitation = "Invitation"
	kindRule       = "Single sign-on rule"
	kindToken      = "API token"
	kindLink       = "Display link"
	kindSummary    = "Summary by e-mail"
	kindAlert      = "Alerts"
)

// reviewEntry is one way in which a site's data gets out.
type reviewEntry struct {
	kind, name, email, url string
	role                   auth.Role // empty for what is only sent something
	scope                  practice.Scope
	state                  templates.Badge
	note                   string
	added, used, ends      *time.Time
}

// reviewEntries lists them all, or those that reach the site in the address.
func (h *ReviewHandlers) reviewEntries(f *form) (entries []reviewEntry, err error) {
	for _, list := range []func(*form) ([]reviewEntry, error){h.peopleEntries, h.ruleEntries, h.tokenEntries, h.summaryEntries, h.alertEntries} {
		more, err := list(f)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	slug := f.R.Form.Get("site")
	if slug == "" {
		return entries, nil
	}
	ids, err := f.Directory.SiteIDs([]string{slug})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e reviewEntry) bool { return !e.scope.Allows(ids[0]) }), nil
}

func (h *ReviewHandlers) peopleEntries(f *form) (entries []reviewEntry, err error) {
	users, err := h.Accounts.Users(f.Context())
	for _, user := range users {
		row := h.personRow(f, user)
		e := reviewEntry{
			kind: kindPerson, name: user.FullName, email: user.Name, url: row.URL, role: user.Role, scope: user.Scope,
			state: row.SignIn, added: &user.CreatedAt, used: user.SignedInAt,
		}
		switch {
		case user.Invited:
			e.kind, e.ends = kindInvitation, user.LinkExpiresAt
			if user.LinkManager != "" {
				e.note = "Invited by " + user.LinkManager
			}
		case row.LinkUntil != "":
			e.note = "A link to this account is out until " + row.LinkUntil
		}
		entries = append(entries, e)
	}
	return entries, err
}

func (h *ReviewHandlers) ruleEntries(f *form) (entries []reviewEntry, err error) {
	rules, err := h.SSO.Rules(f.Context(), f.Directory)
	for _, rule := range rules {
		entries = append(entries, reviewEntry{
			kind: kindRule, name: cmp.Or(rule.Value, "Everyone in the organisation"), url: ssoPath, role: rule.Role, scope: rule.Scope,
			state: templates.Badge{Text: f.signOn.Name, Tone: templates.Plain},
		})
	}
	return entries, err
}

func (h *ReviewHandlers) tokenEntries(f *form) (entries []reviewEntry, err error) {
	tokens, err := h.Accounts.Tokens(f.Context())
	for _, token := range tokens {
		e := reviewEntry{
			kind: kindToken, name: token.Name, url: tokensPath, role: token.Role, scope: token.Scope,
			state: f.expiry(token), added: &token.CreatedAt, used: token.UsedAt, ends: token.ExpiresAt,
		}
		switch {
		case token.ExpiresAt == nil:
			e.state.Text = "Never expires"
		case token.ExpiresAt.After(f.Now):
			e.state.Text = "Expires " + e.state.Text
		}
		if token.Maker != "" {
			e.note = "Made by " + token.Maker
		}
		if token.Role == auth.Display {
			e.kind, e.note = kindLink, "Shows "+shownFigures(token.Viewer)
		}
		entries = append(entries, e)
	}
	return entries, err
}

func (h *ReviewHandlers) summaryEntries(f *form) (entries []reviewEntry, err error) {
	subscriptions, err := h.Digests.Subscriptions(f.Context())
	for _, sub := range subscriptions {
		var when []string
		for _, s := range sub.Schedules {
			when = append(when, s.String())
		}
		entries = append(entries, reviewEntry{
			kind: kindSummary, name: sub.FullName, email: sub.Name, url: personPath(sub.Account), scope: sub.Scope,
			state: templates.Badge{Text: "E-mail", Tone: templates.Plain}, note: strings.Join(when, ". "),
		})
	}
	return entries, err
}

func (h *ReviewHandlers) alertEntries(f *form) (entries []reviewEntry, err error) {
	recipients, locked, err := h.Alerts.Recipients(f.Context(), f.Directory.Sites())
	if locked {
		return []reviewEntry{{
			kind: kindAlert, name: "Cannot be listed", url: string(templates.TabAlerts), scope: practice.Scope{All: true},
			state: templates.Badge{Text: "Key lost", Tone: templates.Bad}, note: "The alert settings cannot be decrypted",
		}}, nil
	}
	for _, to := range recipients {
		e := reviewEntry{
			kind: kindAlert, email: to.Name, url: string(templates.TabAlerts), scope: to.Scope,
			state: templates.Badge{Text: "E-mail", Tone: templates.Plain}, note: "Trouble with Callvault or its feeds",
		}
		if to.Channel == alert.ByWebhook {
			e.name, e.email, e.state.Text = to.Name, "", "Webhook"
		}
		if !to.Scope.All {
			e.url, e.note = string(templates.TabSites)+"/"+f.Directory.Site(to.Scope.Sites[0]).Slug+"/alerts", "The site’s queues and call-backs"
		}
		entries = append(entries, e)
	}
	return entries, err
}

func (f *form) reviewRow(e reviewEntry) pages.ReviewRow {
	row := pages.ReviewRow{
		Name: cmp.Or(e.name, e.email), URL: e.url, Role: string(e.role), Sites: f.sitesOf(e.scope), State: e.state, Note: e.note, LastUse: f.whenIfEver(e.used),
	}
	if e.name != "" {
		row.Email = e.email
	}
	return row
}
