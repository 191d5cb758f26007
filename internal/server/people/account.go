package people

import (
	"fmt"
	"net/http"

	"github.com/boombuler/barcode/qr"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	pages "callvault/web/templates/people"
)

const accountPath = "/account"

var errNoOwnAccount = refusal.Invalid("This page is for people who sign in with a password.").Titled("A token has no account")

// ownAccount serves a page about whoever is signed in.
func (h *Handlers) ownAccount(serve accountHandler) server.Handler {
	return h.withForm(func(f *form) error {
		// A token may be named like anyone's address.
		if _, isToken := server.BearerToken(f.R); isToken {
			return errNoOwnAccount
		}
		user, err := findAccount(f.R, h.Accounts.Users, func(a auth.Account) bool { return a.Name == f.Viewer.Name })
		if err != nil {
			return err
		}
		return serve(f, user)
	})
}

func (h *Handlers) accountPage(f *form, user auth.Account) error {
	if f.Sent {
		password, err := f.newPassword()
		if err == nil {
			err = h.Sessions.ChangePassword(f.W, f.R, user.Name, f.Value("current"), password)
		}
		if err == nil {
			return f.Finish(accountPath, "password")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return h.drawAccount(f, user)
}

func (h *Handlers) accountName(f *form, user auth.Account) error {
	if f.Sent {
		err := h.Accounts.SetFullName(f.Context(), user.Name, f.Value("name"))
		if err == nil {
			server.AuditDetail(f.R, renamed(user.FullName, f.Trimmed("name")))
			return f.Finish(accountPath, "named")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
		user.FullName = f.Typed("name")
	}
	return h.drawAccount(f, user)
}

// renamed words a change of name for the audit log.
func renamed(from, to string) string { return fmt.Sprintf("name %q, was %q", to, from) }

func (h *Handlers) drawAccount(f *form, user auth.Account) error {
	summary, err := h.summaryMailView(f, user)
	if err != nil {
		return err
	}
	return f.Render(pages.Account(pages.AccountView{
		Frame: h.PageFrame(f.Viewer, "", "Your account"), Result: f.Result, PersonRow: h.personRow(f, user),
		HasTOTP: user.HasTOTP(), KeyLost: h.Sessions.KeyLost(user), RecoveryCodes: user.RecoveryCodes, SignOn: f.signOn, Summary: summary,
	}))
}

func (h *Handlers) totpOn(f *form, user auth.Account) error {
	if user.HasTOTP() {
		http.Redirect(f.W, f.R, accountPath, http.StatusSeeOther)
		server.AuditDetail(f.R, "it was on already")
		return nil
	}
	return h.enrolling(f, user.Name,
		func(e auth.Enrolment) ([]string, error) {
			return h.Sessions.EnableTOTP(f.W, f.R, user.Name, f.Value("current"), e, f.Value("code"))
		},
		func(codes []string) error {
			return h.showRecoveryCodes(f, "Two-step sign-in is on, and your other browsers are signed out.", codes)
		},
		func(view pages.EnrolView) error {
			view.Frame = h.PageFrame(f.Viewer, "", "Turn on two-step sign-in")
			return f.Render(pages.EnrolTOTP(view))
		})
}

func enrolView(f *form, enrolment auth.Enrolment) (pages.EnrolView, error) {
	picture, err := qr.Encode(enrolment.URL, qr.M, qr.Auto)
	if err != nil {
		return pages.EnrolView{}, fmt.Errorf("draw a QR code: %w", err)
	}
	return pages.EnrolView{Result: f.Result, Secret: enrolment.Secret, QR: picture}, nil
}

func (h *Handlers) totpOff(f *form, user auth.Account) error {
	if user.TwoStepRequired {
		return auth.ErrTwoStepRequired // Before a recovery code is spent on it.
	}
	view := pages.ConfirmView{
		BackURL: accountPath, Question: "Turn off two-step sign-in?", Button: "Turn it off", Danger: true, NeedsProof: true,
		Effect: "Your password alone will sign you in.",
	}
	return h.confirm(f, view, func() error {
		if err := h.Sessions.DisableTOTP(f.W, f.R, user.Name, f.Value("current"), f.Value("code")); err != nil {
			return err
		}
		return f.Finish(accountPath, "off")
	})
}

func (h *Handlers) totpCodes(f *form, user auth.Account) error {
	view := pages.ConfirmView{
		BackURL: accountPath, Question: "Make new recovery codes?", Button: "Make new codes", NeedsProof: true,
		Effect: "The ones that you have now stop working.",
	}
	return h.confirm(f, view, func() error {
		codes, err := h.Sessions.RenewRecoveryCodes(f.R, user.Name, f.Value("current"), f.Value("code"))
		if err != nil {
			return err
		}
		return h.showRecoveryCodes(f, "Your earlier codes no longer work.", codes)
	})
}

func (h *Handlers) showRecoveryCodes(f *form, done string, codes []string) error {
	return server.Render(f.W, f.R, http.StatusOK, pages.RecoveryCodes(h.PageFrame(f.Viewer, "", "Your recovery codes"), done, codes))
}

// hideAddress is for a page whose address holds a secret.
func hideAddress(w http.ResponseWriter) {
	w.Header().Set("X-Robots-Tag", "noindex")
	// Unlike no-referrer, this still lets the form name its Origin.
	w.Header().Set("Referrer-Policy", "strict-origin")
}

// passwordLink is where an invitation or a reset leads.
func (h *Handlers) passwordLink(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	hideAddress(w)
	holder, err := h.Accounts.LinkHolder(r.Context(), r.PathValue("token"))
	if err != nil {
		return err
	}
	return h.withForm(func(f *form) error {
		if f.Sent {
			server.AuditActor(r, holder.Name)
			password, err := f.newPassword()
			if err == nil && holder.Invited && f.Trimmed("name") != "" {
				holder.FullName = f.Typed("name")
				err = h.Accounts.SetFullName(r.Context(), holder.Name, f.Value("name"))
			}
			if err == nil {
				err = h.Sessions.UseLink(w, r, r.PathValue("token"), password)
			}
			if redirectIfAccepted(w, r, err, "/") {
				return nil
			}
			if err := f.refuse(err); err != nil {
				return err
			}
		}
		return server.Render(w, r, f.Status, pages.ChoosePassword(pages.LoginView{Email: holder.Name, Name: holder.FullName, Error: f.Result.Error, SignOn: f.signOn}, holder.Invited, r.URL.EscapedPath()+"/sso"))
	})(w, r, v)
}
