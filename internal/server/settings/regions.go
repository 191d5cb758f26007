package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) drawRegions(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Regions", refused)
	if err != nil {
		return err
	}
	view := pages.RegionsView{SetupFrame: frame, New: regionForm(f, practice.Region{})}
	for _, region := range f.Directory.Regions() {
		view.Regions = append(view.Regions, pages.RegionRow{ID: region.ID, Name: region.Name, Sites: siteLabels(region.Among(f.Directory.AllSites()))})
	}
	view.Outside = siteLabels(practice.Region{}.Among(f.Directory.Sites()))
	return f.Render(pages.Regions(view))
}

func siteLabels(sites []practice.Site) string {
	labels := make([]string, len(sites))
	for i, site := range sites {
		labels[i] = site.Label()
	}
	return strings.Join(labels, ", ")
}

// regionForm shows what was sent, or else what the region has. It offers closed sites too, whose history has readers.
func regionForm(f *server.Form, region practice.Region) pages.RegionForm {
	form := pages.RegionForm{Name: region.Name}
	if f.Sent {
		form.Name = f.Trimmed("name")
	}
	for _, site := range f.Directory.AllSites() {
		tick := templates.SiteTick{Slug: site.Slug, Name: site.Label(), Ticked: region.ID != 0 && site.Region == region}
		if site.Region.ID != 0 && site.Region != region {
			tick.Name += " (now in " + site.Region.Name + ")"
		}
		if f.Sent {
			tick.Ticked = slices.Contains(f.R.PostForm["site"], site.Slug)
		}
		form.Sites = append(form.Sites, tick)
	}
	return form
}

func regionInPath(f *server.Form, directory *practice.Directory) (practice.Region, error) {
	for _, region := range directory.Regions() {
		if strconv.Itoa(int(region.ID)) == f.R.PathValue("region") {
			return region, nil
		}
	}
	return practice.Region{}, server.ErrNotFound
}

func (h *Handlers) drawRegion(f *server.Form, refused error) error {
	region, err := regionInPath(f, f.Directory)
	if err != nil {
		return err
	}
	view := pages.RegionView{ID: region.ID, Form: regionForm(f, region)}
	if view.SetupFrame, err = h.frame(f, region.Name, refused); err != nil {
		return err
	}
	users, errUsers := h.Accounts.Users(f.Context())
	tokens, errTokens := h.Accounts.Tokens(f.Context())
	if err := cmp.Or(errUsers, errTokens); err != nil {
		return err
	}
	for _, account := range slices.Concat(users, tokens) {
		if slices.Contains(account.Scope.Regions, region.ID) {
			view.Holders = append(view.Holders, cmp.Or(account.FullName, account.Name))
		}
	}
	return f.Render(pages.Region(view))
}

func (h *Handlers) regionAdd(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		region, err := e.AddRegion(f.Context(), f.Trimmed("name"))
		if err != nil {
			return err
		}
		return fillRegion(f, e, region, audit.Name(region.Name))
	})
	if err != nil {
		return h.drawRegions(f, err)
	}
	return f.Finish(pages.RegionsPath, "region-added")
}

func (h *Handlers) regionChange(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		region, err := regionInPath(f, e.Before)
		if err != nil {
			return err
		}
		name, called := f.Trimmed("name"), audit.Name(region.Name)
		if err := e.RenameRegion(f.Context(), region.ID, name); err != nil {
			return err
		}
		if name != region.Name {
			called += ", renamed " + audit.Name(name)
		}
		return fillRegion(f, e, practice.Region{ID: region.ID, Name: name}, called)
	})
	if err != nil {
		return h.drawRegion(f, err)
	}
	return f.Finish(pages.RegionsPath, "region-saved")
}

// fillRegion leaves the region with exactly the sites that were ticked, and tells the audit log which moved.
func fillRegion(f *server.Form, e *practice.Editor, region practice.Region, called string) error {
	ticked, err := e.Before.SiteIDs(f.R.PostForm["site"])
	if err != nil {
		return err
	}
	detail := []string{"region " + called}
	for _, site := range e.Before.AllSites() {
		switch was, is := site.Region.ID == region.ID, slices.Contains(ticked, site.ID); {
		case is && !was:
			detail = append(detail, site.Slug+" joined")
			_, err = e.SetRegion(f.Context(), site.ID, region.Name)
		case was && !is:
			detail = append(detail, site.Slug+" left")
			_, err = e.SetRegion(f.Context(), site.ID, "")
		}
		if err != nil {
			return err
		}
	}
	server.AuditDetail(f.R, strings.Join(detail, ", "))
	return auth.EndClaimsOutsideRegions(f.Context(), e.Tx())
}

func (h *Handlers) regionRemove(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		region, err := regionInPath(f, e.Before)
		if err != nil {
			return err
		}
		server.AuditDetail(f.R, "region "+audit.Name(region.Name))
		return auth.RemoveRegion(f.Context(), e, region)
	})
	if err != nil {
		return err
	}
	return f.Finish(pages.RegionsPath, "region-removed")
}

// siteRegionChoice is the region on a site's own form, which is empty while there are no regions.
func siteRegionChoice(f *server.Form, site practice.Site) templates.Choice {
	choice := server.RegionChoice(f.Directory, practice.Scope{All: true}, "")
	if len(choice.Options) > 0 {
		choice.Options[0].Label, choice.Chosen = "No region", site.Region.Name
	}
	if f.R.PostForm.Has("group") {
		choice.Chosen = f.Trimmed("group")
	}
	return choice
}

// setSiteRegion stores that choice, and words a move for the audit log. It is an admin's alone, since it decides who sees the site.
func setSiteRegion(f *server.Form, e *practice.Editor, siteID int32) (detail string, err error) {
	name := f.Trimmed("group")
	if f.Viewer.Role != auth.Admin || !f.R.PostForm.Has("group") || name == e.Before.Site(siteID).Region.Name {
		return "", nil
	}
	if detail = "; left its region"; name != "" {
		// SetRegion would bring back one that was removed while the form was open.
		if _, err := e.Before.FindRegion(name); err != nil {
			return "", err
		}
		detail = "; joined region " + audit.Name(name)
	}
	if _, err := e.SetRegion(f.Context(), siteID, name); err != nil {
		return "", err
	}
	return detail, auth.EndClaimsOutsideRegions(f.Context(), e.Tx())
}
