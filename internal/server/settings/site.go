package settings

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func siteFormOf(site practice.Site) pages.SiteForm {
	blankIfZero := func(n int32) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }
	return pages.SiteForm{
		Name: site.Name, Zone: site.Zone.String(), Days: site.Hours.Days(), Target: fmt.Sprint(site.TargetS), Short: fmt.Sprint(site.ShortS),
		WarnWait: blankIfZero(site.WarnWaitS), WarnCallers: blankIfZero(site.WarnCallers),
	}
}

// readSiteForm lays what was typed over a form. Only the hours and targets are a manager's to change.
func readSiteForm(r *http.Request, v auth.Viewer, f pages.SiteForm) pages.SiteForm {
	for i, day := range practice.Week {
		f.Days[i] = TypedIn(r, day.String())
	}
	f.Target, f.Short = TypedIn(r, "target"), TypedIn(r, "short")
	f.HoursSince, f.TargetsSince = TypedIn(r, "hours_since"), TypedIn(r, "targets_since")
	if v.Role == auth.Admin {
		f.Name, f.Zone, f.WarnWait, f.WarnCallers = TypedIn(r, "name"), TypedIn(r, "zone"), TypedIn(r, "warn_wait"), TypedIn(r, "warn_callers")
		f.Slug, f.Numbers = TypedIn(r, "slug"), TypedIn(r, "numbers")
	}
	return f
}

// applySiteForm sets what has no history, and returns the hours and targets, which have.
func applySiteForm(f pages.SiteForm, site *practice.Site) (typed practice.Terms, err error) {
	site.Name = f.Name
	if err := site.SetZone(f.Zone); err != nil {
		return typed, err
	}
	if typed.Hours, err = practice.HoursOfDays(f.Days); err != nil {
		return typed, err
	}
	for _, field := range []struct {
		what, text string
		into       *int32
	}{
		{"the time to answer within", f.Target, &typed.TargetS}, {"the limit for quick hang-ups", f.Short, &typed.ShortS},
		{"the wait to warn of", cmp.Or(f.WarnWait, "0"), &site.WarnWaitS}, {"the number of callers to warn of", cmp.Or(f.WarnCallers, "0"), &site.WarnCallers},
	} {
		n, err := strconv.ParseUint(field.text, 10, 31)
		if err != nil {
			return typed, refusal.Invalid("%s must be a whole number", field.what)
		}
		*field.into = int32(n)
	}
	return typed, nil
}

func (s *Handlers) drawSiteForm(w http.ResponseWriter, r *http.Request, v auth.Viewer, site practice.Site, form pages.SiteForm, refused error) error {
	frame, status, err := s.setupFrame(r, v, cmp.Or(site.Name, "Add a site"), refused)
	if err != nil {
		return err
	}
	view := pages.SiteSettingsView{SetupFrame: frame, Form: form, Slug: site.Slug, Admin: v.Role == auth.Admin}
	for i, day := range practice.Week {
		view.DayNames[i] = day.String()
	}
	if site.Slug != "" {
		view.ZoneWarning = site.ZoneWarning()
		view.HoursHistory, view.TargetsHistory = siteHistory(site)
		if view.Standing, err = s.siteStanding(r.Context(), site); err != nil {
			return err
		}
	}
	return server.Render(w, r, status, pages.SiteSettings(view))
}

func (s *Handlers) siteAddPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	form := pages.SiteForm{Target: fmt.Sprint(practice.TargetDefault), Short: fmt.Sprint(practice.ShortDefault)}
	copy(form.Days[:], slices.Repeat([]string{"08:00-18:00"}, 5))
	if sites := s.Practice.Current().Sites(); len(sites) > 0 {
		form.Zone = sites[0].Zone.String()
	}
	return s.drawSiteForm(w, r, v, practice.Site{}, form, nil)
}

func (s *Handlers) siteAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, form := r.Context(), readSiteForm(r, v, pages.SiteForm{})
	site, news := practice.Site{CreatedAt: s.Now()}, "site-added"
	err := s.EditPractice(ctx, func(e *practice.Editor) error {
		typed, err := applySiteForm(form, &site)
		if err != nil {
			return err
		}
		site.Hours, site.TargetS, site.ShortS = typed.Hours, typed.TargetS, typed.ShortS
		site.Slug = cmp.Or(form.Slug, e.Before.FreeSlug(site.Name))
		if earlier, _ := e.Before.SiteBySlug(site.Slug); earlier.Closed() {
			news = "site-reopened"
		}
		if site.ID, err = e.AddSite(ctx, site); err != nil {
			return err
		}
		return mapTyped(ctx, e, site.ID, call.PlaceNumber, form.Numbers)
	})
	if err != nil {
		return s.drawSiteForm(w, r, v, practice.Site{}, form, err)
	}
	server.AuditDetail(r, "site "+site.Slug)
	return onwardTo(w, r, string(templates.TabSites), news)
}

// ownSite finds a site of the viewer's. Someone with only some sites cannot tell which others exist.
func ownSite(directory *practice.Directory, v auth.Viewer, slug string) (practice.Site, error) {
	site, ok := directory.SiteBySlug(slug)
	switch {
	case !ok && v.Scope.All:
		return site, server.ErrNotFound
	case !ok || !v.Scope.Allows(site.ID):
		return practice.Site{}, server.ErrSiteForbidden
	}
	return site, nil
}

func (s *Handlers) siteSettings(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	directory, err := s.Directory(r.Context())
	if err != nil {
		return err
	}
	site, err := ownSite(directory, v, r.PathValue("site"))
	if err != nil {
		return err
	}
	return s.drawSiteForm(w, r, v, site, siteFormOf(site), nil)
}

func (s *Handlers) siteChange(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	var before, after practice.Site
	var form pages.SiteForm
	err := s.EditPractice(r.Context(), func(e *practice.Editor) (err error) {
		if before, err = ownSite(e.Before, v, r.PathValue("site")); err != nil {
			return err
		}
		after, form = before, readSiteForm(r, v, siteFormOf(before))
		typed, err := applySiteForm(form, &after)
		if err != nil {
			return err
		}
		if err := amendFromForm(&after, typed, form, s.Now()); err != nil {
			return err
		}
		return e.ChangeSite(r.Context(), after)
	})
	if err != nil {
		return s.drawSiteForm(w, r, v, before, form, err)
	}
	detail := fmt.Sprintf("site %s: %s, open %s, target %d s", after.Slug, after.Zone, after.Hours, after.TargetS)
	if form.HoursSince != "" || form.TargetsSince != "" {
		detail += fmt.Sprintf("; hours from %s, targets from %s", cmp.Or(form.HoursSince, "today"), cmp.Or(form.TargetsSince, "today"))
	}
	server.AuditDetail(r, detail)
	return onwardTo(w, r, string(templates.TabSites), "site-saved")
}
