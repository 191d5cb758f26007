package settings

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) siteAlertsPage(f *server.Form, _ error) error {
	site, err := server.OwnSite(f.Directory, f.Viewer, f.R.PathValue("site"))
	if err != nil {
		return err
	}
	return h.drawSiteAlerts(f, site, nil)
}

// drawSiteAlerts shows what is saved, or else a form that was refused. It never holds a saved address.
func (h *Handlers) drawSiteAlerts(f *server.Form, site practice.Site, refused *pages.SiteAlertsForm) error {
	o, err := h.WorkAlerts.Overview(f.Context(), site, f.Viewer.Role)
	if err != nil {
		return err
	}
	r := o.Rules
	view := pages.SiteAlertsView{
		Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Alerts for "+site.Name), Result: f.Result,
		Slug: site.Slug, Name: site.Name, Admin: f.Viewer.Role == auth.Admin, Closed: site.Closed(), Locked: o.Locked,
		Unheard: !o.Reaches() && (r.Callers > 0 || r.WaitMin > 0 || r.Nobody || r.Callbacks),
		HasMail: o.HasMail, SavedHost: alert.HostOf(o.Webhook.URL), MaxPeople: alert.MaxPeople, CallbackTarget: templates.Span(site.CallbackTarget()),
		TellsQueue: o.Work.TellsQueue(), TellsStaff: o.Work.TellsStaff(), TellsCallbacks: o.Work.TellsCallbacks(),
		Form: pages.SiteAlertsForm{
			Callers: blankIfZero(r.Callers), Wait: blankIfZero(r.WaitMin), Nobody: r.Nobody, Callbacks: r.Callbacks, People: r.People, Format: string(o.Webhook.Format),
		},
	}
	if refused != nil {
		view.Form = *refused
	}
	names, err := h.Accounts.Names(f.Context())
	if err != nil {
		return err
	}
	for _, u := range o.People {
		view.People = append(view.People, pages.AlertPerson{ID: u.ID, Name: names.Of(u.Name)})
	}
	for _, d := range o.Deliveries {
		view.Notices = append(view.Notices, noticeRow(d, site.Zone))
	}
	return f.Render(pages.SiteAlerts(view))
}

func (h *Handlers) siteAlertsChange(f *server.Form) error {
	site, err := server.OwnSite(f.Directory, f.Viewer, f.R.PathValue("site"))
	if err != nil {
		return err
	}
	form, change, err := readSiteAlerts(f)
	if err == nil {
		err = h.WorkAlerts.Change(f.Context(), site, change, f.Viewer.Role)
	}
	if f.Refuse("Not saved", err) {
		return h.drawSiteAlerts(f, site, &form)
	}
	if err != nil {
		return err
	}
	tested := f.Value("action") == "test"
	server.AuditDetail(f.R, siteAlertsDetail(site, change, tested))
	if f.Result.Done = "Saved."; tested {
		send := func(ctx context.Context) error { return h.WorkAlerts.SendTest(ctx, site, f.Viewer.Role) }
		if f.Status, f.Result, err = testAlerts(f.Context(), send, "Saved, and a test was sent. Check that it arrives."); err != nil {
			return err
		}
	}
	return h.drawSiteAlerts(f, site, nil)
}

func readSiteAlerts(f *server.Form) (form pages.SiteAlertsForm, change alert.WorkChange, err error) {
	number := func(what, text string) int32 {
		n, bad := strconv.ParseUint(text, 10, 31)
		if bad != nil && text != "" {
			err = refusal.Invalid("%s must be a whole number", what)
		}
		return int32(n)
	}
	form = pages.SiteAlertsForm{
		Callers: f.Trimmed("callers"), Wait: f.Trimmed("wait"), Nobody: f.Value("nobody") != "", Callbacks: f.Value("callbacks") != "",
		Format: f.Trimmed("format"), URL: strings.TrimSpace(f.Typed("url")),
	}
	for _, id := range f.R.PostForm["person"] {
		form.People = append(form.People, number("each person", id))
	}
	change.Webhook = alert.Webhook{URL: form.URL, Format: alert.Format(form.Format)}
	change.Rules = alert.WorkRules{
		Callers: number("the number of callers", form.Callers), WaitMin: number("the wait", form.Wait),
		Nobody: form.Nobody, Callbacks: form.Callbacks, People: slices.Compact(slices.Sorted(slices.Values(form.People))),
	}
	return form, change, err
}

// siteAlertsDetail names no more of an address than its host, since the rest is a secret.
func siteAlertsDetail(site practice.Site, change alert.WorkChange, tested bool) string {
	r, parts := change.Rules, []string{}
	add := func(on bool, text string) {
		if on {
			parts = append(parts, text)
		}
	}
	add(r.Callers > 0, fmt.Sprintf("%d callers", r.Callers))
	add(r.WaitMin > 0, fmt.Sprintf("a wait of %d min", r.WaitMin))
	add(r.Nobody, "nobody signed in")
	add(r.Callbacks, "overdue call-backs")
	add(len(parts) == 0, "off")
	add(true, fmt.Sprintf("e-mail to %d", len(r.People)))
	add(change.Webhook.Format != "", string(change.Webhook.Format)+" webhook")
	add(change.Webhook.URL != "", "new address at "+alert.HostOf(change.Webhook.URL))
	add(tested, "tested")
	return "site " + site.Slug + ": " + strings.Join(parts, ", ")
}
