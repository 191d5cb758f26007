package people

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/internal/server/format"
	pages "callvault/web/templates/people"
)

// enrolPath is where someone whose sign-in needs a code sets up their authenticator.
const enrolPath = "/login/app"

func (h *SSOHandlers) begin(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.leadToProvider(w, r, sso.Purpose{Next: safeNext(r.URL.Query().Get("next"))})
}

func (h *SSOHandlers) beginUnlock(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.whileLocked(w, r, safeNext(r.URL.Query().Get("next")), func(v auth.Viewer, form pages.UnlockView) error {
		return h.leadToProvider(w, r, sso.Purpose{Next: form.Next, Unlock: v.UserID})
	})
}

// beginWithLink leaves the link unspent until the provider has vouched for someone.
func (h *SSOHandlers) beginWithLink(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := h.Accounts.LinkHolder(r.Context(), r.PathValue("token")); err != nil {
		return err
	}
	return h.leadToProvider(w, r, sso.Purpose{Next: "/", Connect: &auth.Proof{Link: r.PathValue("token")}})
}

func (h *SSOHandlers) leadToProvider(w http.ResponseWriter, r *http.Request, purpose sso.Purpose) error {
	address, err := h.SSO.Begin(w, r, purpose)
	if err != nil {
		return h.drawRefusal(w, r, purpose, err)
	}
	return server.Redirect(w, r, address)
}

func (h *SSOHandlers) finish(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	arrival, err := h.SSO.Finish(w, r)
	server.AuditActor(r, arrival.Email)
	next, stillToCome := safeNext(arrival.Next), ""
	switch {
	case arrival.Again != "":
		next, stillToCome = arrival.Again, "consent still to come"
	case errors.Is(err, auth.ErrCodeNeeded):
		next, stillToCome = server.WithNext(codePath, next), "code still to come"
	case errors.Is(err, auth.ErrEnrolmentNeeded):
		next, stillToCome = server.WithNext(enrolPath, next), "code still to come"
	case err != nil:
		if refused, ok := refusal.As(err); ok {
			server.AuditDetail(r, joinDetails(audit.Name(arrival.Label), refused.Words()))
		}
		return h.drawRefusal(w, r, arrival.Purpose, err)
	}
	server.AuditDetail(r, joinDetails(audit.Name(arrival.Label), purposeWords(arrival.Purpose), arrival.ByRule, stillToCome))
	return server.Redirect(w, r, next)
}

func purposeWords(p sso.Purpose) string {
	switch {
	case p.Trial:
		return "the new details are now in use"
	case p.Connect != nil:
		return "work account connected"
	case p.Unlock != 0:
		return "to unlock"
	default:
		return ""
	}
}

func joinDetails(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// drawRefusal shows a refusal on the page where the trip began, or the nearest to it.
func (h *SSOHandlers) drawRefusal(w http.ResponseWriter, r *http.Request, purpose sso.Purpose, err error) error {
	refused, ok := refusal.As(err)
	if !ok {
		return err
	}
	if err.Error() != refused.Error() { // It has a cause that the page leaves out.
		h.Log.Warn("single sign-on failed", "error", err)
	}
	status, words, next := server.ProblemOf(err).Status, format.Sentence(refused.Words()), safeNext(purpose.Next)
	switch {
	case purpose.Trial:
		return server.Render(w, r, status, pages.TrialFailed(words))
	case purpose.Unlock != 0:
		return h.whileLocked(w, r, next, func(v auth.Viewer, form pages.UnlockView) error {
			server.AuditActor(r, v.Name)
			form.Error = words
			return h.drawLocked(w, r, status, v, form)
		})
	default:
		return h.drawLogin(w, r, status, pages.LoginView{Next: next, Error: words})
	}
}

// connect asks for the password even of someone who is signed in, since a desk's browser is often left open.
func (h *SSOHandlers) connect(f *form) error {
	if f.signOn.Name == "" {
		return sso.ErrOff
	}
	view := pages.LoginView{Email: f.Typed("email"), SignOn: f.signOn}
	if !f.Sent {
		return f.Render(pages.Connect(view))
	}
	server.AuditActor(f.R, h.Sessions.KnownEmail(f.Context(), f.Value("email")))
	proof, err := h.Sessions.ProvePassword(f.R, f.Value("email"), f.Value("password"), f.Value("code"))
	if err != nil {
		if f.Status, view.Error = signInRefusal(f.W, f.R, err, "That e-mail address and password do not match."); f.Status == 0 {
			return err
		}
		return f.Render(pages.Connect(view))
	}
	purpose := sso.Purpose{Next: "/", Connect: &proof}
	address, err := h.SSO.Begin(f.W, f.R, purpose)
	if err != nil {
		return h.drawRefusal(f.W, f.R, purpose, err)
	}
	return f.Render(pages.ConnectNext(view, address))
}

func (h *SSOHandlers) enrol(f *form) error {
	next := safeNext(f.R.Form.Get("next"))
	email, err := h.Sessions.AwaitedEnrolment(f.R)
	if errors.Is(err, auth.ErrAnonymous) {
		return h.drawLogin(f.W, f.R, http.StatusBadRequest, pages.LoginView{Next: next, Error: tookTooLong})
	}
	if err != nil {
		return err
	}
	server.AuditActor(f.R, email)
	return h.enrolling(f, email,
		func(e auth.Enrolment) ([]string, error) { return h.Sessions.EnrolAwaited(f.W, f.R, e, f.Value("code")) },
		func(codes []string) error { return f.Render(pages.EnrolledAtSignIn(codes, next)) },
		func(view pages.EnrolView) error { return f.Render(pages.EnrolAtSignIn(view, f.signOn)) })
}

// rescue spends its link only on a POST, since a terminal or a chat program may open it first.
func (h *SSOHandlers) rescue(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	hideAddress(w)
	email, err := h.Accounts.RescueLinkHolder(r.Context(), r.PathValue("token"))
	if err != nil {
		return err
	}
	if r.Method != http.MethodPost {
		return server.Render(w, r, http.StatusOK, pages.Rescue(email, auth.RescueSessionLifetime))
	}
	server.AuditActor(r, email)
	if err := h.Sessions.UseRescueLink(w, r, r.PathValue("token")); err != nil {
		return err
	}
	return server.Redirect(w, r, ssoPath)
}
