package people

// This file requires two-step sign-in by role, and leads those who lack it to set it up.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const twoStepRulePath = reviewPath + "/two-step"

var personRoles = []auth.Role{auth.Admin, auth.Manager, auth.Staff}

func (h *Handlers) twoStepRule(f *form) error {
	required, err := h.Accounts.TwoStepRoles(f.Context())
	if err != nil {
		return err
	}
	if f.Sent {
		var chosen []auth.Role
		for _, role := range f.R.PostForm["required"] {
			chosen = append(chosen, auth.Role(role))
		}
		err := h.Accounts.RequireTwoStep(f.Context(), chosen)
		if err == nil {
			server.AuditDetail(f.R, "for "+roleList(chosen)+"; was for "+roleList(required))
			return f.Finish(reviewPath, "changed")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	users, err := h.Accounts.Users(f.Context())
	if err != nil {
		return err
	}
	view := pages.TwoStepRuleView{Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Require two-step sign-in"), Result: f.Result, SignOn: f.signOn}
	for _, role := range personRoles {
		tick := pages.TwoStepTick{Role: string(role), Ticked: slices.Contains(required, role)}
		for _, user := range users {
			if user.Role == role && !user.Invited && user.Identity == nil && !user.HasTOTP() {
				tick.Lacking++
				view.OwnLacking = view.OwnLacking || user.Name == f.Viewer.Name
			}
		}
		view.Roles = append(view.Roles, tick)
	}
	return f.Render(pages.TwoStepRule(view))
}

func roleList(roles []auth.Role) string {
	var words []string
	for _, role := range personRoles {
		if slices.Contains(roles, role) {
			words = append(words, map[auth.Role]string{auth.Admin: "admins", auth.Manager: "managers", auth.Staff: "staff"}[role])
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nobody")
}

// twoStepSetUp is the only page for a session that needs it. It asks for the password, since the session may have been left idle.
func (h *Handlers) twoStepSetUp(f *form) error {
	next := safeNext(f.R.Form.Get("next"))
	v, _, err := h.Sessions.ViewerEvenIfLocked(f.Context(), f.R)
	switch {
	case errors.Is(err, auth.ErrTwoStepNeeded):
	case err == nil || errors.Is(err, auth.ErrAnonymous):
		server.AuditDetail(f.R, "it was not being asked for")
		return server.Redirect(f.W, f.R, next)
	default:
		return err
	}
	server.AuditActor(f.R, v.Name)
	return h.enrolling(f, v.Name,
		func(e auth.Enrolment) ([]string, error) {
			return h.Sessions.EnableTOTP(f.W, f.R, v.Name, f.Value("current"), e, f.Value("code"))
		},
		func(codes []string) error { return f.Render(pages.EnrolledAtSignIn(codes, next)) },
		func(view pages.EnrolView) error { return f.Render(pages.TwoStepSetUp(view, v.Name)) })
}

func (h *Handlers) totpMove(f *form, user auth.Account) error {
	if !user.HasTOTP() {
		server.AuditDetail(f.R, "it was off")
		return server.Redirect(f.W, f.R, accountPath)
	}
	return h.enrolling(f, user.Name,
		func(e auth.Enrolment) ([]string, error) {
			return h.Sessions.ReplaceTOTP(f.W, f.R, user.Name, f.Value("current"), f.Value("old_code"), e, f.Value("code"))
		},
		func(codes []string) error {
			return h.showRecoveryCodes(f, "It has moved. The old app and your earlier codes no longer work, and your other browsers are signed out.", codes)
		},
		func(view pages.EnrolView) error {
			view.Frame, view.Moving = h.PageFrame(f.Viewer, "", "Move two-step sign-in to a new phone"), true
			return f.Render(pages.EnrolTOTP(view))
		})
}

// enrolling keeps a new secret in the form, so nothing is stored until enrol has had a code that proves it.
func (h *Handlers) enrolling(f *form, email string, enrol func(auth.Enrolment) ([]string, error), done func(codes []string) error, ask func(pages.EnrolView) error) error {
	enrolment, err := auth.NewEnrolment(email, f.Value("secret"))
	if err != nil {
		return err
	}
	if f.Sent {
		codes, err := enrol(enrolment)
		if err == nil {
			return done(codes)
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	view, err := enrolView(f, enrolment)
	if err != nil {
		return err
	}
	return ask(view)
}
