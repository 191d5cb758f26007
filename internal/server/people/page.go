package people

import (
	"fmt"
	"net/http"
	"net/url"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const peoplePath = string(templates.TabPeople)

// accountHandler serves a page about one user.
type accountHandler func(f *accessForm, user auth.Account) error

// peoplePage lists everyone, and takes the form that invites one more.
func (s *Handlers) peoplePage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	view := pages.PeopleView{Frame: s.PageFrame(v, templates.SectionSettings, "People")}
	if f.Sent {
		if view.Link, err = s.invite(f); err != nil {
			view.Email = f.Typed("email")
			if err := f.refuse(err); err != nil {
				return err
			}
		}
	}
	users, err := s.Accounts.Users(r.Context())
	if err != nil {
		return err
	}
	for _, user := range users {
		view.People = append(view.People, s.personRow(f, user))
	}
	if view.Checklist, err = s.OpenChecklist(r.Context(), v, f.Directory); err != nil {
		return err
	}
	view.Result, view.Grant = f.Result, f.grantFields(auth.Viewer{Role: auth.Staff})
	return server.Render(w, r, f.Status, pages.People(view))
}

func (s *Handlers) invite(f *accessForm) (pages.Handover, error) {
	role, scope, err := f.grant()
	if err != nil {
		return pages.Handover{}, err
	}
	link, err := s.Accounts.Invite(f.R.Context(), f.Value("email"), role, scope)
	if err != nil {
		return pages.Handover{}, err
	}
	server.AuditDetail(f.R, f.describe(link.Email, role, scope))
	return s.linkHandover(f, link), nil
}

func (s *Handlers) linkHandover(f *accessForm, link auth.Link) pages.Handover {
	return pages.Handover{
		Title: "Give this link to " + link.Email, Label: "One-time link", Secret: s.PublicOrigin() + link.Path(),
		Advice: "It lets them choose a password. It works once, until " + link.ExpiresAt.In(f.Now.Location()).Format("Monday 2 January at 15:04") +
			". Callvault does not send it and cannot show it again, so copy it now.",
	}
}

func (s *Handlers) personRow(f *accessForm, user auth.Account) pages.PersonRow {
	row := pages.PersonRow{
		URL: personPath(user), Email: user.Name, Role: string(user.Role), Sites: f.sitesOf(user.Scope), Own: user.Name == f.Viewer.Name,
		SignIn: templates.Badge{Text: "Password", Tone: templates.Plain},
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
	case s.Sessions.KeyLost(user):
		row.SignIn = templates.Badge{Text: "Two-step, key lost", Tone: templates.Bad}
	case user.HasTOTP():
		row.SignIn = templates.Badge{Text: "Two-step", Tone: templates.Good}
	}
	return row
}

func personPath(user auth.Account) string { return fmt.Sprintf("%s/%d", peoplePath, user.ID) }

// person serves a page about the user whom the address names.
func (s *Handlers) person(serve accountHandler) server.Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		f, err := s.readAccessForm(w, r, v)
		if err != nil {
			return err
		}
		user, err := accountInPath(r, s.Accounts.Users)
		if err != nil {
			return err
		}
		server.AuditDetail(r, audit.Name(user.Name))
		return serve(f, user)
	}
}

func (s *Handlers) personPage(f *accessForm, user auth.Account) error {
	tokens, err := s.Accounts.TokensMadeBy(f.R.Context(), user.Name)
	if err != nil {
		return err
	}
	if f.Sent {
		role, scope, err := f.grant()
		if err == nil {
			err = s.Accounts.ChangeUser(f.R.Context(), user.Name, "", auth.Grant{Role: role, Scope: &scope})
		}
		if err == nil {
			server.AuditDetail(f.R, f.describe(user.Name, role, scope)+"; was "+f.describeGrant(user.Role, user.Scope))
			return f.Finish(peoplePath, "changed")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return server.Render(f.W, f.R, f.Status, pages.Person(pages.PersonView{
		Frame: s.PageFrame(f.Viewer, templates.SectionSettings, user.Name), Result: f.Result,
		PersonRow: s.personRow(f, user), Grant: f.grantFields(user.Viewer), Invited: user.Invited, HasTOTP: user.HasTOTP(), Tokens: tokens,
		AuditURL: auditPath + "?" + url.Values{"person": {audit.Name(user.Name)}}.Encode(),
	}))
}

func (s *Handlers) personLink(f *accessForm, user auth.Account) error {
	view := pages.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Make a password link for " + user.Name + "?", Button: "Make the link",
		Effect: "Whoever opens it chooses the password, so hand it over yourself. It replaces any earlier link. A password that they have works until the link is used.",
	}
	return s.confirmAccess(f, view, func() error {
		link, err := s.Accounts.NewLink(f.R.Context(), user.Name)
		if err != nil {
			return err
		}
		return server.Render(f.W, f.R, http.StatusOK, pages.PersonLink(s.PageFrame(f.Viewer, templates.SectionSettings, "Password link"), s.linkHandover(f, link)))
	})
}

func (s *Handlers) personTOTP(f *accessForm, user auth.Account) error {
	view := pages.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Turn off two-step sign-in for " + user.Name + "?", Button: "Turn it off", Danger: true,
		Effect: "Make sure that it is really they who ask. They are signed out everywhere, and their password alone then signs them in.",
	}
	return s.confirmAccess(f, view, func() error {
		// Otherwise a browser left open could do without the password and the code.
		if user.Name == f.Viewer.Name {
			return refusal.Invalid("your own is turned off from your account, with a code")
		}
		if err := s.Accounts.ResetTOTP(f.R.Context(), user.Name); err != nil {
			return err
		}
		return f.Finish(peoplePath, "reset")
	})
}

func (s *Handlers) personRemove(f *accessForm, user auth.Account) error {
	tokens, err := s.Accounts.TokensMadeBy(f.R.Context(), user.Name)
	if err != nil {
		return err
	}
	view := pages.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Remove " + user.Name + "?", Button: "Remove", Danger: true, Tokens: tokens,
		Effect: "They are signed out everywhere, and their open screens close within seconds. Callers they had claimed are free for others. Their call-back notes and their lines in the audit log stay.",
	}
	return s.confirmAccess(f, view, func() error {
		if err := s.Accounts.RemoveUser(f.R.Context(), user.Name); err != nil {
			return err
		}
		return f.Finish(peoplePath, "removed")
	})
}
