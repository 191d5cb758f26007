package people

import (
	"cmp"
	"fmt"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

var termOptions = []templates.Option{
	{Value: "30d", Label: "For 30 days"}, {Value: "90d", Label: "For 90 days"}, {Value: "365d", Label: "For a year"},
	{Value: string(auth.Never), Label: "Until it is revoked"},
}

// expiry is when a token stops, as a badge that stands out once an admin should act.
func (f *form) expiry(token auth.Account) templates.Badge {
	if token.ExpiresAt == nil {
		return templates.Badge{Text: "Never", Tone: templates.Plain}
	}
	day := token.ExpiresAt.In(f.Now.Location()).Format("2 Jan 2006")
	switch left := token.ExpiresAt.Sub(f.Now); {
	case left <= 0:
		return templates.Badge{Text: "Expired " + day, Tone: templates.Bad}
	case left <= auth.ExpiryNotice:
		return templates.Badge{Text: day, Tone: templates.Warn}
	default:
		return templates.Badge{Text: day, Tone: templates.Plain}
	}
}

// whenIfEver is When, or empty.
func (f *form) whenIfEver(t *time.Time) string {
	if t == nil {
		return ""
	}
	return f.When(*t)
}

// termWords says until when the token of that name works.
func (h *Handlers) termWords(f *form, name string) (string, error) {
	token, err := findAccount(f.R, h.Accounts.Tokens, func(a auth.Account) bool { return a.Name == name })
	if err != nil || token.ExpiresAt == nil {
		return "until it is revoked", err
	}
	return "until " + token.ExpiresAt.In(f.Now.Location()).Format("2 January 2006"), nil
}

// renewURL is empty for a token that never expires.
func renewURL(token auth.Account) string {
	if token.ExpiresAt == nil {
		return ""
	}
	return fmt.Sprintf("%s/%d/renew", tokensPath, token.ID)
}

func (h *Handlers) tokenRenew(f *form) error {
	token, err := accountInPath(f.R, h.Accounts.Tokens)
	if err != nil {
		return err
	}
	server.AuditDetail(f.R, audit.Name(token.Name))
	term := cmp.Or(f.Value("term"), "365d")
	view := pages.ConfirmView{
		Tab: templates.TabTokens, BackURL: tokensPath, Question: "Renew “" + token.Name + "”?", Button: "Renew",
		Effect:      "It stays the same, so nothing that uses it has to change. If someone who should not have it may know it, revoke it and make a new one instead.",
		ChoiceLabel: "From today, it works", ChoiceName: "term", Choice: templates.Choice{Chosen: term, Options: termOptions},
	}
	return h.confirm(f, view, func() error {
		if err := h.Accounts.ChangeToken(f.Context(), token.Name, auth.Grant{Term: auth.Term(term)}); err != nil {
			return err
		}
		until, err := h.termWords(f, token.Name)
		if err != nil {
			return err
		}
		server.AuditDetail(f.R, audit.Name(token.Name)+", "+until)
		return f.Finish(tokensPath, "renewed")
	})
}
