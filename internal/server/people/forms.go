package people

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

// form is a form about people or tokens.
type form struct {
	*server.Form
	signOn pages.SignOn
}

// withForm is WithForm for this area, whose pages tell of what was last done.
func (h *Handlers) withForm(serve func(*form) error) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		if !f.Sent {
			f.Result.Done = doneMessages[f.R.Form.Get("done")]
		}
		return serve(&form{f, h.signOn(f.Context())})
	})
}

// doneMessages is keyed by the `done` of the page that a form leads to.
var doneMessages = map[string]string{
	"named":    "Your name was saved.",
	"changed":  "Saved. It counts from now, on every screen that they have open.",
	"removed":  "Removed, and signed out everywhere.",
	"several":  "Removed with those whom you ticked, and all signed out everywhere.",
	"reset":    "Two-step sign-in is off for them. They can turn it on again from their account.",
	"renewed":  "Renewed. Nothing that uses it has to change.",
	"revoked":  "Revoked. It no longer opens anything.",
	"password": "Your password is changed, and your other browsers are signed out.",
	"mailed":   "Saved.",
	"unmailed": "Your summary by e-mail is off.",
	"sent":     "Sent. If it does not arrive in a few minutes, look in your junk folder.",
	"off":      "Two-step sign-in is off.",
}

// refuse puts a refusal into the page, and returns any other error.
func (f *form) refuse(err error) error {
	if f.Refuse("Nothing was changed", err) {
		return nil
	}
	if f.Status, f.Result.Error = signInRefusal(f.W, f.R, err, "That is not your current password."); f.Status == 0 {
		return err
	}
	if f.Status == http.StatusUnauthorized {
		f.Status = http.StatusBadRequest // They are still signed in.
	}
	return nil
}

// newPassword reads a password that was typed twice.
func (f *form) newPassword() (string, error) {
	if f.Value("password") != f.Value("again") {
		return "", refusal.Invalid("the two new passwords differ")
	}
	return f.Value("password"), nil
}

// grant reads the role and the sites. Ticking nothing never means all of them.
func (f *form) grant() (auth.Role, practice.Scope, error) {
	role, slugs := auth.Role(f.Value("role")), f.R.PostForm["site"]
	switch ids, err := f.Directory.SiteIDs(slugs); {
	case role.AlwaysAllSites(), f.Value("all_sites") != "":
		return role, practice.Scope{All: true}, nil
	case f.R.PostForm.Has("group"):
		scope, err := f.Directory.RegionScope(f.R.PostForm["group"])
		return role, scope, err
	case len(slugs) == 0 && !f.Viewer.Scope.All:
		return role, practice.Scope{}, refusal.Invalid("tick at least one site")
	case err != nil:
		return role, practice.Scope{}, refusal.Invalid("one of those sites has been removed")
	case len(ids) == 0:
		return role, practice.Scope{}, refusal.Invalid("tick either “All sites” or some of the sites")
	default:
		return role, practice.Scope{Sites: ids}, nil
	}
}

// grantFields shows what was sent, or else what the account has.
func (f *form) grantFields(has auth.Viewer) pages.GrantFields {
	fields := pages.GrantFields{Role: string(has.Role), AllSites: has.Scope.All}
	failed := f.Result.Error != ""
	if failed {
		fields = pages.GrantFields{Role: f.Value("role"), AllSites: f.Value("all_sites") != ""}
	}
	fields.StaffOnly, fields.OwnSitesOnly = f.Viewer.Role != auth.Admin, !f.Viewer.Scope.All
	for _, region := range f.Directory.Regions() {
		ticked := slices.Contains(has.Scope.Regions, region.ID)
		if failed {
			ticked = slices.Contains(f.R.PostForm["group"], region.Name)
		}
		if f.Viewer.Scope.Includes(practice.Scope{Regions: []int32{region.ID}}) {
			fields.Regions = append(fields.Regions, pages.RegionTick{Name: region.Name, Ticked: ticked})
		}
	}
	// Closed sites too, or saving the form would take their history from its readers.
	for _, site := range f.Directory.AllSites() {
		if !f.Viewer.Scope.Allows(site.ID) {
			continue
		}
		ticked := len(has.Scope.Regions) == 0 && slices.Contains(has.Scope.Sites, site.ID)
		if failed {
			ticked = slices.Contains(f.R.PostForm["site"], site.Slug)
		}
		fields.Sites = append(fields.Sites, templates.SiteTick{Slug: site.Slug, Name: site.Label(), Ticked: ticked})
	}
	return fields
}

func (f *form) sitesOf(scope practice.Scope) string {
	if scope.All {
		return "All sites"
	}
	var names []string
	for _, site := range f.Directory.InScope(scope) {
		names = append(names, site.Label())
	}
	if regions := f.Directory.RegionNames(scope); len(regions) > 0 {
		return "Region " + strings.Join(regions, ", ") + ": " + cmp.Or(strings.Join(names, ", "), "no sites yet")
	}
	return cmp.Or(strings.Join(names, ", "), "No sites")
}

// describe is an account as the audit log has it.
func (f *form) describe(name string, role auth.Role, scope practice.Scope) string {
	return audit.Name(name) + ", " + f.describeGrant(role, scope)
}

func (f *form) describeGrant(role auth.Role, scope practice.Scope) string {
	return string(role) + " (" + f.sitesOf(scope) + ")"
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
		return auth.Account{}, server.ErrNotFound
	}
	return accounts[i], nil
}

// confirm asks, and on a POST acts. An act that works has sent its own reply.
func (h *Handlers) confirm(f *form, view pages.ConfirmView, act func() error) error {
	if f.Sent {
		err := act()
		if err == nil {
			return nil
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	view.Frame, view.Result = h.PageFrame(f.Viewer, templates.SectionSettings, view.Question), f.Result
	return f.Render(pages.Confirm(view))
}
