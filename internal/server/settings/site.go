package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func blankIfZero(n int32) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }

func siteFormOf(site practice.Site) pages.SiteForm {
	return pages.SiteForm{
		Name: site.Name, Zone: site.Zone.String(), Days: site.Hours.Days(), Target: fmt.Sprint(site.TargetS), Short: fmt.Sprint(site.ShortS),
		WarnWait: blankIfZero(site.WarnWaitS), WarnCallers: blankIfZero(site.WarnCallers),
		CallbackTries: fmt.Sprint(site.CallbackTries()), CallbackTarget: fmt.Sprint(site.CallbackTargetMin()),
	}
}

// readSiteForm lays what was typed over a form. Only the hours, targets and call-back rules are a manager's to change.
func readSiteForm(f *server.Form, form pages.SiteForm) pages.SiteForm {
	for i, day := range practice.Week {
		form.Days[i] = f.Trimmed(day.String())
	}
	form.Target, form.Short = f.Trimmed("target"), f.Trimmed("short")
	form.CallbackTries, form.CallbackTarget = cmp.Or(f.Trimmed("callback_tries"), form.CallbackTries), cmp.Or(f.Trimmed("callback_target"), form.CallbackTarget)
	form.HoursSince, form.TargetsSince = f.Trimmed("hours_since"), f.Trimmed("targets_since")
	if f.Viewer.Role == auth.Admin {
		form.Name, form.Zone, form.WarnWait, form.WarnCallers = f.Trimmed("name"), f.Trimmed("zone"), f.Trimmed("warn_wait"), f.Trimmed("warn_callers")
		form.Slug, form.Numbers = f.Trimmed("slug"), f.Trimmed("numbers")
	}
	return form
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
	var tries, targetMin int32
	for _, field := range []struct {
		what, text string
		into       *int32
	}{
		{"the time to answer within", f.Target, &typed.TargetS}, {"the limit for quick hang-ups", f.Short, &typed.ShortS},
		{"the wait to warn of", cmp.Or(f.WarnWait, "0"), &site.WarnWaitS}, {"the number of callers to warn of", cmp.Or(f.WarnCallers, "0"), &site.WarnCallers},
		{"the number of tries", f.CallbackTries, &tries}, {"the call-back target", f.CallbackTarget, &targetMin},
	} {
		if *field.into, err = wholeNumber(field.what, field.text); err != nil {
			return typed, err
		}
	}
	return typed, site.SetCallbackRules(tries, targetMin)
}

func wholeNumber(what, text string) (int32, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, refusal.Invalid("%s must be a whole number", what)
	}
	return int32(n), nil
}

func optionalDate(text string) (practice.Date, error) {
	if text == "" {
		return practice.Date{}, nil
	}
	return practice.ParseDate(text)
}

func (h *Handlers) drawSiteForm(f *server.Form, site practice.Site, form pages.SiteForm, refused error) error {
	frame, err := h.frame(f, cmp.Or(site.Name, "Add a site"), refused)
	if err != nil {
		return err
	}
	view := pages.SiteView{SetupFrame: frame, Form: form, Slug: site.Slug, Admin: f.Viewer.Role == auth.Admin}
	view.Region = siteRegionChoice(f, site)
	view.TargetsLocked = f.Directory.GroupTargets().Locked
	if site.Slug != "" {
		view.ZoneWarning = site.ZoneWarning()
		view.HoursHistory, view.TargetsHistory = siteHistory(site)
		if view.Standing, err = h.siteStanding(f.Context(), site); err != nil {
			return err
		}
	}
	return f.Render(pages.Site(view))
}

func newSiteForm(directory *practice.Directory) pages.SiteForm {
	group := directory.GroupTargets().Newest()
	var site practice.Site
	return pages.SiteForm{
		Target: fmt.Sprint(group.TargetS), Short: fmt.Sprint(group.ShortS),
		CallbackTries: fmt.Sprint(site.CallbackTries()), CallbackTarget: fmt.Sprint(site.CallbackTargetMin()),
	}
}

func (h *Handlers) siteAddPage(f *server.Form, _ error) error {
	form := newSiteForm(f.Directory)
	copy(form.Days[:], slices.Repeat([]string{"08:00-18:00"}, 5))
	if sites := h.Practice.Current().Sites(); len(sites) > 0 {
		form.Zone = sites[0].Zone.String()
	}
	return h.drawSiteForm(f, practice.Site{}, form, nil)
}

func (h *Handlers) siteAdd(f *server.Form) error {
	ctx, form := f.Context(), readSiteForm(f, newSiteForm(f.Directory))
	site, news, moved := practice.Site{CreatedAt: h.Now()}, "site-added", ""
	err := h.EditPractice(ctx, func(e *practice.Editor) error {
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
		if moved, err = setSiteRegion(f, e, site.ID); err != nil {
			return err
		}
		return mapTyped(ctx, e, site.ID, call.PlaceNumber, form.Numbers)
	})
	if err != nil {
		return h.drawSiteForm(f, practice.Site{}, form, err)
	}
	server.AuditDetail(f.R, "site "+site.Slug+moved)
	return f.Finish(string(templates.TabSites), news)
}

func (h *Handlers) sitePage(f *server.Form, _ error) error {
	site, err := server.OwnSite(f.Directory, f.Viewer, f.R.PathValue("site"))
	if err != nil {
		return err
	}
	return h.drawSiteForm(f, site, siteFormOf(site), nil)
}

func (h *Handlers) siteChange(f *server.Form) error {
	var before, after practice.Site
	var form pages.SiteForm
	var moved string
	err := h.EditPractice(f.Context(), func(e *practice.Editor) (err error) {
		if before, err = server.OwnSite(e.Before, f.Viewer, f.R.PathValue("site")); err != nil {
			return err
		}
		after, form = before, readSiteForm(f, siteFormOf(before))
		typed, err := applySiteForm(form, &after)
		if err != nil {
			return err
		}
		if err := amendFromForm(&after, typed, form, h.Now()); err != nil {
			return err
		}
		if moved, err = setSiteRegion(f, e, before.ID); err != nil {
			return err
		}
		if f.Viewer.Role != auth.Admin {
			return e.ChangeSiteAsManager(f.Context(), after)
		}
		return e.ChangeSite(f.Context(), after)
	})
	if err != nil {
		return h.drawSiteForm(f, before, form, err)
	}
	detail := fmt.Sprintf("site %s: %s, open %s, target %d s", after.Slug, after.Zone, after.Hours, after.TargetS)
	if after.CallbackTries() != before.CallbackTries() || after.CallbackTarget() != before.CallbackTarget() {
		detail += fmt.Sprintf("; call-backs within %d min, %d tries", after.CallbackTargetMin(), after.CallbackTries())
	}
	if form.HoursSince != "" || form.TargetsSince != "" {
		detail += fmt.Sprintf("; hours from %s, targets from %s", cmp.Or(form.HoursSince, "today"), cmp.Or(form.TargetsSince, "today"))
	}
	server.AuditDetail(f.R, detail+moved)
	return f.Finish(string(templates.TabSites), "site-saved")
}

// amendFromForm dates what was changed on a site's form. Its hours and its targets each have a date of their own.
// A date given with nothing changed beside it makes what the form shows hold from then.
func amendFromForm(site *practice.Site, typed practice.Terms, f pages.SiteForm, now time.Time) error {
	var hours, targets practice.Amendment
	if !typed.Hours.Equal(site.Hours) || f.HoursSince != "" {
		hours.Hours = &typed.Hours
	}
	redated := f.TargetsSince != "" && typed.TargetS == site.TargetS && typed.ShortS == site.ShortS
	if redated || typed.TargetS != site.TargetS {
		targets.TargetS = &typed.TargetS
	}
	if redated || typed.ShortS != site.ShortS {
		targets.ShortS = &typed.ShortS
	}
	if err := amendSince(site, hours, f.HoursSince, now); err != nil {
		return err
	}
	return amendSince(site, targets, f.TargetsSince, now)
}

func amendSince(site *practice.Site, a practice.Amendment, since string, now time.Time) (err error) {
	if a.Since, err = optionalDate(since); err != nil {
		return err
	}
	return site.Amend(a, now)
}

// termsHistory lists a site's hours or targets, newest first, or nothing if they never changed.
func termsHistory(all []practice.Terms, spell func(practice.Terms) string) (lines []string) {
	if len(all) < 2 {
		return nil
	}
	for _, t := range slices.Backward(all) {
		lines = append(lines, fmt.Sprintf("%s (%s)", spell(t), t.When()))
	}
	return lines
}

func siteHistory(site practice.Site) (hours, targets []string) {
	var always practice.Date
	return termsHistory(site.HoursIn(always, always), func(t practice.Terms) string { return "Open " + t.Hours.String() }),
		termsHistory(site.TargetsIn(always, always), spellTargets)
}

func spellTargets(t practice.Terms) string {
	return fmt.Sprintf("Answer within %d s, quick hang-ups under %d s", t.TargetS, t.ShortS)
}
