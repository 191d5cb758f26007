package people

import (
	"fmt"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const tokensPath = string(templates.TabTokens)

// tokensPage lists display links and API tokens, and takes the form that makes one.
func (h *Handlers) tokensPage(f *form) error {
	view := pages.TokensView{Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Links and tokens")}
	if f.Sent {
		var err error
		if view.Made, err = h.makeToken(f); err != nil {
			view.Name = f.Typed("name")
			if err := f.refuse(err); err != nil {
				return err
			}
		}
	}
	tokens, err := h.Accounts.Tokens(f.Context())
	if err != nil {
		return err
	}
	for _, token := range tokens {
		view.Tokens = append(view.Tokens, pages.TokenRow{
			Name: token.Name, Role: string(token.Role), Sites: f.sitesOf(token.Scope), Made: f.When(token.CreatedAt), Maker: token.Maker,
			Shows: shownFigures(token.Viewer), RevokeURL: fmt.Sprintf("%s/%d/remove", tokensPath, token.ID),
			LastUse: f.whenIfEver(token.UsedAt), Expiry: f.expiry(token), RenewURL: renewURL(token),
		})
	}
	view.Result, view.Grant = f.Result, f.grantFields(auth.Viewer{Role: auth.Display})
	view.Figures = f.figureTicks()
	view.Term = templates.Choice{Options: append([]templates.Option{{Label: "For the usual time"}}, termOptions...)}
	if f.Result.Error != "" {
		view.Term.Chosen = f.Value("term")
	}
	return f.Render(pages.Tokens(view))
}

func (h *Handlers) makeToken(f *form) (pages.ShownSecret, error) {
	role, scope, err := f.grant()
	if err != nil {
		return pages.ShownSecret{}, err
	}
	name := strings.TrimSpace(f.Value("name"))
	figures := f.figures(role)
	secret, err := h.Accounts.AddTokenAs(f.Context(), f.Viewer, name, role, scope, auth.Term(f.Value("term")), figures...)
	if err != nil {
		return pages.ShownSecret{}, err
	}
	until, err := h.termWords(f, name)
	if err != nil {
		return pages.ShownSecret{}, err
	}
	detail := f.describe(name, role, scope)
	if figures != nil {
		detail += ", showing " + auth.JoinFigures(figures)
	}
	server.AuditDetail(f.R, detail+", "+until)
	if role == auth.Display {
		return pages.ShownSecret{
			Title: "The link for “" + name + "”", Label: "Display link", Secret: h.PublicOrigin() + "/wall/" + secret,
			Advice: "Open it on the screen. It needs no sign-in, and works " + until + ". Callvault cannot show it again, so copy it now.",
		}, nil
	}
	advice := "Have the program send it as “Authorization: Bearer TOKEN”. It works " + until + ". Callvault cannot show it again, so copy it now."
	if f.Viewer.UserID != 0 {
		advice += " It stops if you are removed or are no longer an admin."
	}
	return pages.ShownSecret{Title: "The token for “" + name + "”", Label: "API token", Secret: secret, Advice: advice}, nil
}

func (h *Handlers) tokenRemove(f *form) error {
	token, err := accountInPath(f.R, h.Accounts.Tokens)
	if err != nil {
		return err
	}
	server.AuditDetail(f.R, token.Name)
	view := pages.ConfirmView{
		Tab: templates.TabTokens, BackURL: tokensPath, Question: "Revoke “" + token.Name + "”?", Button: "Revoke", Danger: true,
		Effect: "Every screen or program that uses it stops within seconds. It cannot be brought back, but you can make a new one.",
	}
	return h.confirm(f, view, func() error {
		if err := h.Accounts.RemoveToken(f.Context(), token.Name); err != nil {
			return err
		}
		return f.Finish(tokensPath, "revoked")
	})
}
