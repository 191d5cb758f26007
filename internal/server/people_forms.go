package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// accessForm is one request for a page about people or tokens, and what has come of it so far.
type accessForm struct {
	w         http.ResponseWriter
	r         *http.Request
	viewer    auth.Viewer
	directory *practice.Directory
	now       time.Time // by the clock of the viewer's first site

	sent   bool // it is a POST, whose form has been read
	status int
	result templates.FormResult
}

// accessDone is keyed by the `done` of the page that a form leads to.
var accessDone = map[string]string{
	"changed":  "Saved. It counts from now, on every screen that they have open.",
	"removed":  "Removed, and signed out everywhere.",
	"reset":    "Two-step sign-in is off for them. They can turn it on again from their account.",
	"revoked":  "Revoked. It no longer opens anything.",
	"password": "Your password is changed, and your other browsers are signed out.",
	"off":      "Two-step sign-in is off.",
}

func (s *Server) readAccessForm(w http.ResponseWriter, r *http.Request, v auth.Viewer) (*accessForm, error) {
	f := &accessForm{w: w, r: r, viewer: v, sent: r.Method == http.MethodPost, status: http.StatusOK}
	err := parseForm(r)
	if err != nil {
		return nil, err
	}
	if f.directory, err = s.Practice.Refresh(r.Context(), s.Queries); err != nil {
		return nil, err
	}
	f.now = s.Now().In(homeSite(f.directory, f.directory.InScope(v.Scope)).Zone)
	if !f.sent {
		f.result.Done = accessDone[r.Form.Get("done")]
	}
	return f, nil
}

func (f *accessForm) value(name string) string { return f.r.PostForm.Get(name) }

// typed is a value that can be put back into its box.
func (f *accessForm) typed(name string) string { return strings.ToValidUTF8(f.value(name), "") }

// refuse puts a refusal into the page, and returns any other error.
func (f *accessForm) refuse(err error) error {
	if refused, ok := refusal.As(err); ok {
		f.status, f.result.Error = http.StatusBadRequest, "Nothing was changed: "+refused.Message+"."
		return nil
	}
	if f.status, f.result.Error = signInRefusal(f.w, f.r, err, "That is not your current password."); f.status == 0 {
		return err
	}
	if f.status == http.StatusUnauthorized {
		f.status = http.StatusBadRequest // They are still signed in.
	}
	return nil
}

func (f *accessForm) finish(page, done string) error {
	http.Redirect(f.w, f.r, page+"?done="+done, http.StatusSeeOther)
	return nil
}

// newPassword reads a password that was typed twice.
func (f *accessForm) newPassword() (string, error) {
	if f.value("password") != f.value("again") {
		return "", refusal.Invalid("the two new passwords differ")
	}
	return f.value("password"), nil
}

// grant reads the role and the sites. Ticking nothing never means all of them.
func (f *accessForm) grant() (auth.Role, practice.Scope, error) {
	role, slugs := auth.Role(f.value("role")), f.r.PostForm["site"]
	switch ids, err := f.directory.SiteIDs(slugs); {
	case role.AlwaysAllSites(), f.value("all_sites") != "":
		return role, practice.Scope{All: true}, nil
	case err != nil:
		return role, practice.Scope{}, refusal.Invalid("one of those sites has been removed")
	case len(ids) == 0:
		return role, practice.Scope{}, refusal.Invalid("tick either “All sites” or some of the sites")
	default:
		return role, practice.Scope{Sites: ids}, nil
	}
}

// grantFields shows what was sent, or else what the account has.
func (f *accessForm) grantFields(has auth.Viewer) templates.GrantFields {
	fields := templates.GrantFields{Role: string(has.Role), AllSites: has.Scope.All}
	failed := f.result.Error != ""
	if failed {
		fields = templates.GrantFields{Role: f.value("role"), AllSites: f.value("all_sites") != ""}
	}
	// Closed sites too, or saving the form would take their history from its readers.
	for _, site := range f.directory.AllSites() {
		ticked := slices.Contains(has.Scope.Sites, site.ID)
		if failed {
			ticked = slices.Contains(f.r.PostForm["site"], site.Slug)
		}
		fields.Sites = append(fields.Sites, templates.SiteTick{Slug: site.Slug, Name: site.Label(), Ticked: ticked})
	}
	return fields
}

func (f *accessForm) sitesOf(scope practice.Scope) string {
	if scope.All {
		return "All sites"
	}
	var names []string
	for _, site := range f.directory.InScope(scope) {
		names = append(names, site.Label())
	}
	return cmp.Or(strings.Join(names, ", "), "No sites")
}

// describe is an account as the audit log has it.
func (f *accessForm) describe(name string, role auth.Role, scope practice.Scope) string {
	return audit.Name(name) + ", " + f.describeGrant(role, scope)
}

func (f *accessForm) describeGrant(role auth.Role, scope practice.Scope) string {
	return string(role) + " (" + f.sitesOf(scope) + ")"
}

func (f *accessForm) when(t time.Time) string {
	t = t.In(f.now.Location())
	return spellDay(t, f.now) + ", " + t.Format("15:04")
}

// accountInPath finds the user or token that the address names.
func accountInPath(r *http.Request, list func(context.Context) ([]auth.Account, error)) (auth.Account, error) {
	return findAccount(r, list, func(a auth.Account) bool { return strconv.Itoa(int(a.ID)) == r.PathValue("id") })
}

func findAccount(r *http.Request, list func(context.Context) ([]auth.Account, error), is func(auth.Account) bool) (auth.Account, error) {
	accounts, err := list(r.Context())
	if err != nil {
		return auth.Account{}, err
	}
	i := slices.IndexFunc(accounts, is)
	if i < 0 {
		return auth.Account{}, errNotFound
	}
	return accounts[i], nil
}

// confirmAccess asks, and on a POST acts. An act that works has sent its own reply.
func (s *Server) confirmAccess(f *accessForm, view templates.AccessConfirmView, act func() error) error {
	if f.sent {
		err := act()
		if err == nil {
			return nil
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	view.Frame, view.Result = s.pageFrame(f.viewer, templates.SectionSettings, view.Question), f.result
	return render(f.w, f.r, f.status, templates.AccessConfirm(view))
}
