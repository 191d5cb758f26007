package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/boombuler/barcode/qr"

	"callvault/internal/access/auth"
	"callvault/web/templates"
)

const accountPath = "/account"

var (
	errNoOwnAccount = &problemError{http.StatusBadRequest, "A token has no account", "This page is for people who sign in with a password."}
	errNoLink       = &problemError{http.StatusNotFound, "This link no longer works",
		"It has been used, has expired, or was replaced by a newer one. If you have chosen a password, sign in with it. Otherwise ask your administrator for a new link."}
)

// ownAccount serves a page about whoever is signed in.
func (s *Server) ownAccount(serve accountHandler) handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		// A token may be named like anyone's address.
		if _, isToken := bearerToken(r); isToken {
			return errNoOwnAccount
		}
		f, err := s.readAccessForm(w, r, v)
		if err != nil {
			return err
		}
		user, err := findAccount(r, s.Accounts.Users, func(a auth.Account) bool { return a.Name == v.Name })
		if err != nil {
			return err
		}
		return serve(f, user)
	}
}

func (s *Server) accountPage(f *accessForm, user auth.Account) error {
	if f.sent {
		password, err := f.newPassword()
		if err == nil {
			err = s.sessions.ChangePassword(f.w, f.r, user.Name, f.value("current"), password)
		}
		if err == nil {
			return f.finish(accountPath, "password")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return render(f.w, f.r, f.status, templates.Account(templates.AccountView{
		Frame: s.pageFrame(f.viewer, "", "Your account"), Result: f.result, PersonRow: s.personRow(f, user),
		HasTOTP: user.HasTOTP(), KeyLost: s.sessions.KeyLost(user), RecoveryCodes: user.RecoveryCodes,
	}))
}

// totpOn keeps the new secret in the form, so nothing is stored until a code has proved it.
func (s *Server) totpOn(f *accessForm, user auth.Account) error {
	if user.HasTOTP() {
		http.Redirect(f.w, f.r, accountPath, http.StatusSeeOther)
		auditDetail(f.r, "it was on already")
		return nil
	}
	enrolment, err := auth.NewEnrolment(user.Name, f.value("secret"))
	if err != nil {
		return err
	}
	if f.sent {
		codes, err := s.sessions.EnableTOTP(f.w, f.r, user.Name, f.value("current"), enrolment, f.value("code"))
		if err == nil {
			return s.showRecoveryCodes(f, "Two-step sign-in is on, and your other browsers are signed out.", codes)
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	picture, err := qr.Encode(enrolment.URL, qr.M, qr.Auto)
	if err != nil {
		return fmt.Errorf("draw a QR code: %w", err)
	}
	return render(f.w, f.r, f.status, templates.EnrolTOTP(templates.EnrolView{
		Frame: s.pageFrame(f.viewer, "", "Turn on two-step sign-in"), Result: f.result, Secret: enrolment.Secret, QR: picture,
	}))
}

func (s *Server) totpOff(f *accessForm, user auth.Account) error {
	view := templates.AccessConfirmView{
		BackURL: accountPath, Question: "Turn off two-step sign-in?", Button: "Turn it off", Danger: true, NeedsProof: true,
		Effect: "Your password alone will sign you in. To move to a new phone, turn it off here and then on again.",
	}
	return s.confirmAccess(f, view, func() error {
		if err := s.sessions.DisableTOTP(f.w, f.r, user.Name, f.value("current"), f.value("code")); err != nil {
			return err
		}
		return f.finish(accountPath, "off")
	})
}

func (s *Server) totpCodes(f *accessForm, user auth.Account) error {
	view := templates.AccessConfirmView{
		BackURL: accountPath, Question: "Make new recovery codes?", Button: "Make new codes", NeedsProof: true,
		Effect: "The ones that you have now stop working.",
	}
	return s.confirmAccess(f, view, func() error {
		codes, err := s.sessions.RenewRecoveryCodes(f.r, user.Name, f.value("current"), f.value("code"))
		if err != nil {
			return err
		}
		return s.showRecoveryCodes(f, "Your earlier codes no longer work.", codes)
	})
}

func (s *Server) showRecoveryCodes(f *accessForm, done string, codes []string) error {
	return render(f.w, f.r, http.StatusOK, templates.RecoveryCodes(s.pageFrame(f.viewer, "", "Your recovery codes"), done, codes))
}

// passwordLink is where an invitation or a reset leads.
func (s *Server) passwordLink(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	err := s.choosePassword(w, r, v)
	if errors.Is(err, auth.ErrNoLink) {
		return errNoLink
	}
	return err
}

func (s *Server) choosePassword(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	w.Header().Set("X-Robots-Tag", "noindex")
	// The address holds the secret. Unlike no-referrer, this still lets the form name its Origin.
	w.Header().Set("Referrer-Policy", "strict-origin")
	email, invited, err := s.Accounts.LinkHolder(r.Context(), r.PathValue("token"))
	if err != nil {
		return err
	}
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	if f.sent {
		auditActor(r, email)
		password, err := f.newPassword()
		if err == nil {
			err = s.sessions.UseLink(w, r, r.PathValue("token"), password)
		}
		if leadOn(w, r, err, "/") {
			return nil
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return render(w, r, f.status, templates.ChoosePassword(templates.LoginView{Email: email, Error: f.result.Error}, invited))
}
