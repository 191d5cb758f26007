package people

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const peoplePath = string(templates.TabPeople)

// accountHandler serves a page about one user.
type accountHandler func(f *form, user auth.Account) error

// withPeople serves a page about other people. A manager's token is kept out, since the people that it invited would outlast it.
func (h *Handlers) withPeople(serve func(*form) error) server.Handler {
	return h.withForm(func(f *form) error {
		if _, isToken := server.BearerToken(f.R); isToken && f.Viewer.Role != auth.Admin {
			return refusal.Forbidden("Sign in as a manager to see or invite staff.").Titled("A token cannot do that")
		}
		return serve(f)
	})
}

// listPage lists everyone whom the viewer manages, and takes the form that invites one more.
func (h *Handlers) listPage(f *form) error {
	view := pages.ListView{Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "People")}
	if f.Sent {
		var err error
		if view.Link, err = h.invite(f); err != nil {
			view.Email, view.Name = f.Typed("email"), f.Typed("name")
			if err := f.refuse(err); err != nil {
				return err
			}
		}
	}
	users, err := h.Accounts.As(f.Viewer).Users(f.Context())
	if err != nil {
		return err
	}
	for _, user := range users {
		view.People = append(view.People, h.personRow(f, user))
	}
	if view.Checklist, err = h.OpenChecklist(f.Context(), f.Viewer, f.Directory); err != nil {
		return err
	}
	view.Result, view.Grant = f.Result, f.grantFields(auth.Viewer{Role: auth.Staff})
	return f.Render(pages.List(view))
}

func (h *Handlers) invite(f *form) (pages.ShownSecret, error) {
	role, scope, err := f.grant()
	if err != nil {
		return pages.ShownSecret{}, err
	}
	if email, err := auth.CleanEmail(f.Value("email")); err == nil && f.Viewer.Role != auth.Admin {
		server.AuditDetail(f.R, audit.Name(email)) // An admin can then see which addresses a manager has tried.
	}
	link, err := h.Accounts.As(f.Viewer).Invite(f.Context(), f.Value("email"), f.Value("name"), role, scope)
	if err != nil {
		return pages.ShownSecret{}, err
	}
	server.AuditDetail(f.R, f.describe(link.Email, role, scope))
	return h.linkSecret(f, link), nil
}

func (h *Handlers) linkSecret(f *form, link auth.Link) pages.ShownSecret {
	return pages.ShownSecret{
		Title: "Give this link to " + link.Email, Label: "One-time link", Secret: h.PublicOrigin() + link.Path(),
		Advice: "It lets them " + f.signOn.LinkUse() + ". It works once, until " + link.ExpiresAt.In(f.Now.Location()).Format("Monday 2 January at 15:04") +
			". Callvault does not send it and cannot show it again, so copy it now.",
	}
}

func (h *Handlers) personRow(f *form, user auth.Account) pages.PersonRow {
	row := pages.PersonRow{
		URL: personPath(user), Email: user.Name, Name: user.FullName, Role: string(user.Role), Sites: f.sitesOf(user.Scope), Own: user.Name == f.Viewer.Name,
		TwoStepRequired: user.TwoStepRequired,
		SignIn:          templates.Badge{Text: "Password", Tone: templates.Plain},
	}
	if user.SignedInAt != nil {
		row.LastSeen = f.When(*user.SignedInAt)
	}
	if user.LinkExpiresAt != nil && user.LinkExpiresAt.After(f.Now) {
		row.LinkUntil = f.When(*user.LinkExpiresAt)
	}
	switch {
	case user.Invited && row.LinkUntil != "":
		row.SignIn = templates.Badge{Text: "Invited", Tone: templates.Busy}
	case user.Invited:
		row.SignIn = templates.Badge{Text: "Invitation expired", Tone: templates.Warn}
	case user.Identity != nil, user.GaveUpPassword, f.signOn.Required:
		describeIdentity(&row, user, f.signOn)
	case h.Sessions.KeyLost(user):
		row.SignIn = templates.Badge{Text: "Two-step, key lost", Tone: templates.Bad}
	case user.HasTOTP():
		row.SignIn = templates.Badge{Text: "Two-step", Tone: templates.Good}
	case user.TwoStepRequired:
		row.SignIn = templates.Badge{Text: "Two-step to set up", Tone: templates.Warn}
	}
	return row
}

func personPath(user auth.Account) string { return fmt.Sprintf("%s/%d", peoplePath, user.ID) }

// person serves a page about the user whom the address names.
func (h *Handlers) person(serve accountHandler) server.Handler {
	return h.withPeople(func(f *form) error {
		user, err := accountInPath(f.R, h.Accounts.As(f.Viewer).Users)
		if err != nil {
			return err
		}
		server.AuditDetail(f.R, audit.Name(user.Name))
		return serve(f, user)
	})
}

func (h *Handlers) personPage(f *form, user auth.Account) error {
	tokens, err := h.Accounts.TokensMadeBy(f.Context(), user.Name)
	if err != nil {
		return err
	}
	invitees, err := h.Accounts.As(f.Viewer).Invitees(f.Context(), user.Name)
	if err != nil {
		return err
	}
	email := user.Name
	if f.Sent {
		role, scope, err := f.grant()
		grant, detail := auth.Grant{Role: role, Scope: &scope}, f.describe(user.Name, role, scope)+"; was "+f.describeGrant(user.Role, user.Scope)
		if name := f.Typed("name"); f.R.PostForm.Has("name") && name != user.FullName {
			grant.FullName, detail = &name, detail+"; "+renamed(user.FullName, name)
			user.FullName = name
		}
		if f.R.PostForm.Has("email") && !strings.EqualFold(f.Trimmed("email"), user.Name) {
			email = f.Trimmed("email")
			grant.Email, detail = &email, detail+"; new address "+audit.Name(email)
		}
		if err == nil {
			err = h.Accounts.As(f.Viewer).ChangeUser(f.Context(), user.Name, "", grant)
		}
		if err == nil {
			server.AuditDetail(f.R, detail)
			return f.Finish(peoplePath, "changed")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return f.Render(pages.Person(pages.PersonView{
		Frame: h.PageFrame(f.Viewer, templates.SectionSettings, user.Name), Result: f.Result,
		PersonRow: h.personRow(f, user), Grant: f.grantFields(user.Viewer), Invited: user.Invited, HasTOTP: user.HasTOTP(), Tokens: tokens,
		Invitees: len(invitees), NewEmail: email, LinkManager: user.LinkManager, AuditURL: auditPath + "?" + url.Values{"person": {audit.Name(user.Name)}}.Encode(),
	}))
}

func (h *Handlers) personLink(f *form, user auth.Account) error {
	view := pages.ConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Make a password link for " + user.Name + "?", Button: "Make the link",
		Effect: "Whoever opens it chooses the password, so hand it over yourself. It replaces any earlier link. A password that they have works until the link is used.",
	}
	if f.signOn.Name != "" {
		view.Question = "Make a link for " + user.Name + "?"
		view.Effect = "It lets them " + f.signOn.LinkUse() + ". Anyone who opens it could, so hand it over yourself. It replaces any earlier link. Their present way of signing in works until the link is used."
	}
	return h.confirm(f, view, func() error {
		link, err := h.Accounts.As(f.Viewer).NewLink(f.Context(), user.Name)
		if err != nil {
			return err
		}
		return server.Render(f.W, f.R, http.StatusOK, pages.PersonLink(h.PageFrame(f.Viewer, templates.SectionSettings, "One-time link"), h.linkSecret(f, link)))
	})
}

func (h *Handlers) personTOTP(f *form, user auth.Account) error {
	view := pages.ConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Turn off two-step sign-in for " + user.Name + "?", Button: "Turn it off", Danger: true,
		Effect: "Make sure that it is really they who ask. They are signed out everywhere, and their password alone then signs them in.",
	}
	if user.TwoStepRequired {
		view.Effect = "Make sure that it is really they who ask. They are signed out everywhere, and their password alone then lets them set it up again."
	}
	return h.confirm(f, view, func() error {
		// Otherwise a browser left open could do without the password and the code.
		if user.Name == f.Viewer.Name {
			return refusal.Invalid("your own is turned off from your account, with a code")
		}
		if err := h.Accounts.ResetTOTP(f.Context(), user.Name); err != nil {
			return err
		}
		return f.Finish(peoplePath, "reset")
	})
}
