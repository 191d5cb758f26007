package people

import (
	"fmt"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const tokensPath = string(templates.TabTokens)

// tokensPage lists display links and API tokens, and takes the form that makes one.
func (s *Handlers) tokensPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	view := pages.TokensView{Frame: s.PageFrame(v, templates.SectionSettings, "Links and tokens")}
	if f.Sent {
		if view.Made, err = s.makeToken(f); err != nil {
			view.Name = f.Typed("name")
			if err := f.refuse(err); err != nil {
				return err
			}
		}
	}
	tokens, err := s.Accounts.Tokens(r.Context())
	if err != nil {
		return err
	}
	for _, token := range tokens {
		view.Tokens = append(view.Tokens, pages.TokenRow{
			Name: token.Name, Role: string(token.Role), Sites: f.sitesOf(token.Scope), Made: f.When(token.CreatedAt), Maker: token.Maker,
			RevokeURL: fmt.Sprintf("%s/%d/remove", tokensPath, token.ID),
		})
	}
	view.Result, view.Grant = f.Result, f.grantFields(auth.Viewer{Role: auth.Display})
	return server.Render(w, r, f.Status, pages.Tokens(view))
}

func (s *Handlers) makeToken(f *accessForm) (pages.Handover, error) {
	role, scope, err := f.grant()
	if err != nil {
		return pages.Handover{}, err
	}
	name := strings.TrimSpace(f.Value("name"))
	secret, err := s.Accounts.AddTokenAs(f.R.Context(), f.Viewer, name, role, scope)
	if err != nil {
		return pages.Handover{}, err
	}
	server.AuditDetail(f.R, f.describe(name, role, scope))
	if role == auth.Display {
		return pages.Handover{
			Title: "The link for “" + name + "”", Label: "Display link", Secret: s.PublicOrigin() + "/wall/" + secret,
			Advice: "Open it on the screen. It needs no sign-in, and works until you revoke it. Callvault cannot show it again, so copy it now.",
		}, nil
	}
	advice := "Have the program send it as “Authorization: Bearer TOKEN”. Callvault cannot show it again, so copy it now."
	if f.Viewer.UserID != 0 {
		advice += " It stops if you are removed or are no longer an admin."
	}
	return pages.Handover{Title: "The token for “" + name + "”", Label: "API token", Secret: secret, Advice: advice}, nil
}

func (s *Handlers) tokenRemove(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	token, err := accountInPath(r, s.Accounts.Tokens)
	if err != nil {
		return err
	}
	server.AuditDetail(r, token.Name)
	view := pages.AccessConfirmView{
		Tab: templates.TabTokens, BackURL: tokensPath, Question: "Revoke “" + token.Name + "”?", Button: "Revoke", Danger: true,
		Effect: "Every screen or program that uses it stops within seconds. It cannot be brought back, but you can make a new one.",
	}
	return s.confirmAccess(f, view, func() error {
		if err := s.Accounts.RemoveToken(r.Context(), token.Name); err != nil {
			return err
		}
		return f.Finish(tokensPath, "revoked")
	})
}
