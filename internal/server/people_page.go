package server

import (
	"fmt"
	"net/http"
	"net/url"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/web/templates"
)

const peoplePath = string(templates.TabPeople)

// accountHandler serves a page about one user.
type accountHandler func(f *accessForm, user auth.Account) error

// peoplePage lists everyone, and takes the form that invites one more.
func (s *Server) peoplePage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	view := templates.PeopleView{Frame: s.pageFrame(v, templates.SectionSettings, "People")}
	if f.sent {
		if view.Link, err = s.invite(f); err != nil {
			view.Email = f.typed("email")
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
	if view.Checklist, err = s.openChecklist(r.Context(), v, f.directory); err != nil {
		return err
	}
	view.Result, view.Grant = f.result, f.grantFields(auth.Viewer{Role: auth.Staff})
	return render(w, r, f.status, templates.People(view))
}

func (s *Server) invite(f *accessForm) (templates.Handover, error) {
	role, scope, err := f.grant()
	if err != nil {
		return templates.Handover{}, err
	}
	link, err := s.Accounts.Invite(f.r.Context(), f.value("email"), role, scope)
	if err != nil {
		return templates.Handover{}, err
	}
	auditDetail(f.r, f.describe(link.Email, role, scope))
	return s.linkHandover(f, link), nil
}

func (s *Server) linkHandover(f *accessForm, link auth.Link) templates.Handover {
	return templates.Handover{
		Title: "Give this link to " + link.Email, Label: "One-time link", Secret: s.publicOrigin() + link.Path(),
		Advice: "It lets them choose a password. It works once, until " + link.ExpiresAt.In(f.now.Location()).Format("Monday 2 January at 15:04") +
			". Callvault does not send it and cannot show it again, so copy it now.",
	}
}

func (s *Server) personRow(f *accessForm, user auth.Account) templates.PersonRow {
	row := templates.PersonRow{
		URL: personPath(user), Email: user.Name, Role: string(user.Role), Sites: f.sitesOf(user.Scope), Own: user.Name == f.viewer.Name,
		SignIn: templates.Badge{Text: "Password", Tone: templates.Plain},
	}
	if user.SignedInAt != nil {
		row.LastSeen = f.when(*user.SignedInAt)
	}
	if user.LinkExpiresAt != nil && user.LinkExpiresAt.After(f.now) {
		row.LinkUntil = f.when(*user.LinkExpiresAt)
	}
	switch {
	case user.Invited && row.LinkUntil != "":
		row.SignIn = templates.Badge{Text: "Invited", Tone: templates.Busy}
	case user.Invited:
		row.SignIn = templates.Badge{Text: "Invitation expired", Tone: templates.Warn}
	case s.sessions.KeyLost(user):
		row.SignIn = templates.Badge{Text: "Two-step, key lost", Tone: templates.Bad}
	case user.HasTOTP():
		row.SignIn = templates.Badge{Text: "Two-step", Tone: templates.Good}
	}
	return row
}

func personPath(user auth.Account) string { return fmt.Sprintf("%s/%d", peoplePath, user.ID) }

// person serves a page about the user whom the address names.
func (s *Server) person(serve accountHandler) handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		f, err := s.readAccessForm(w, r, v)
		if err != nil {
			return err
		}
		user, err := accountInPath(r, s.Accounts.Users)
		if err != nil {
			return err
		}
		auditDetail(r, audit.Name(user.Name))
		return serve(f, user)
	}
}

func (s *Server) personPage(f *accessForm, user auth.Account) error {
	tokens, err := s.Accounts.TokensMadeBy(f.r.Context(), user.Name)
	if err != nil {
		return err
	}
	if f.sent {
		role, scope, err := f.grant()
		if err == nil {
			err = s.Accounts.ChangeUser(f.r.Context(), user.Name, "", auth.Grant{Role: role, Scope: &scope})
		}
		if err == nil {
			auditDetail(f.r, f.describe(user.Name, role, scope)+"; was "+f.describeGrant(user.Role, user.Scope))
			return f.finish(peoplePath, "changed")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return render(f.w, f.r, f.status, templates.Person(templates.PersonView{
		Frame: s.pageFrame(f.viewer, templates.SectionSettings, user.Name), Result: f.result,
		PersonRow: s.personRow(f, user), Grant: f.grantFields(user.Viewer), Invited: user.Invited, HasTOTP: user.HasTOTP(), Tokens: tokens,
		AuditURL: auditPath + "?" + url.Values{"person": {audit.Name(user.Name)}}.Encode(),
	}))
}

func (s *Server) personLink(f *accessForm, user auth.Account) error {
	view := templates.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Make a password link for " + user.Name + "?", Button: "Make the link",
		Effect: "Whoever opens it chooses the password, so hand it over yourself. It replaces any earlier link. A password that they have works until the link is used.",
	}
	return s.confirmAccess(f, view, func() error {
		link, err := s.Accounts.NewLink(f.r.Context(), user.Name)
		if err != nil {
			return err
		}
		return render(f.w, f.r, http.StatusOK, templates.PersonLink(s.pageFrame(f.viewer, templates.SectionSettings, "Password link"), s.linkHandover(f, link)))
	})
}

func (s *Server) personTOTP(f *accessForm, user auth.Account) error {
	view := templates.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Turn off two-step sign-in for " + user.Name + "?", Button: "Turn it off", Danger: true,
		Effect: "Make sure that it is really they who ask. They are signed out everywhere, and their password alone then signs them in.",
	}
	return s.confirmAccess(f, view, func() error {
		// Otherwise a browser left open could do without the password and the code.
		if user.Name == f.viewer.Name {
			return refusal.Invalid("your own is turned off from your account, with a code")
		}
		if err := s.Accounts.ResetTOTP(f.r.Context(), user.Name); err != nil {
			return err
		}
		return f.finish(peoplePath, "reset")
	})
}

func (s *Server) personRemove(f *accessForm, user auth.Account) error {
	tokens, err := s.Accounts.TokensMadeBy(f.r.Context(), user.Name)
	if err != nil {
		return err
	}
	view := templates.AccessConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Remove " + user.Name + "?", Button: "Remove", Danger: true, Tokens: tokens,
		Effect: "They are signed out everywhere, and their open screens close within seconds. Callers they had claimed are free for others. Their call-back notes and their lines in the audit log stay.",
	}
	return s.confirmAccess(f, view, func() error {
		if err := s.Accounts.RemoveUser(f.r.Context(), user.Name); err != nil {
			return err
		}
		return f.finish(peoplePath, "removed")
	})
}
