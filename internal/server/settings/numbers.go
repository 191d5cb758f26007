package settings

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// typedPlacesMax keeps one form from pausing the workers for long.
const typedPlacesMax = 100

var placeKinds = []templates.Option{
	{Value: string(call.PlaceNumber), Label: "Number"}, {Value: string(call.PlaceQueue), Label: "Queue"}, {Value: string(call.PlaceExtension), Label: "Extension"},
}

func placeLabel(kind call.PlaceKind) string {
	for _, option := range placeKinds {
		if option.Value == string(kind) {
			return option.Label
		}
	}
	return ""
}

// mapTyped gives a site the places in a box, one to a line.
func mapTyped(ctx context.Context, e *practice.Editor, siteID int32, kind call.PlaceKind, text string) error {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > typedPlacesMax {
		return refusal.Invalid("add at most %d at a time", typedPlacesMax)
	}
	for _, line := range lines {
		p, err := practice.ParsePlace(kind, strings.TrimSpace(line))
		if err != nil {
			return err
		}
		if err := e.Map(ctx, siteID, p, nil); err != nil {
			return err
		}
	}
	return nil
}

func siteOptions(directory *practice.Directory, first ...templates.Option) []templates.Option {
	for _, site := range directory.Sites() {
		first = append(first, templates.Option{Value: site.Slug, Label: site.Name})
	}
	return first
}

func chosenSite(directory *practice.Directory, slug string) (practice.Site, error) {
	site, ok := directory.SiteBySlug(slug)
	if !ok || site.Closed() {
		return site, refusal.Invalid("choose a site from the list")
	}
	return site, nil
}

func placeView(directory *practice.Directory, p call.Place) pages.PlaceView {
	view := pages.PlaceView{Value: p.Value, Note: directory.Extension(p.Value).Name}
	view.Kind = placeLabel(p.Kind)
	if p.Kind == call.PlaceNumber {
		view.Value = format.Number(p.Value, "")
	}
	return view
}

func siteMinute(t time.Time, site practice.Site) string {
	return t.In(site.Zone).Format("2 Jan 2006 15:04")
}

func (s *Handlers) numbersSettings(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.drawNumbers(w, r, v, nil)
}

func (s *Handlers) drawNumbers(w http.ResponseWriter, r *http.Request, v auth.Viewer, refused error) error {
	frame, status, err := s.setupFrame(r, v, "Numbers", refused)
	if err != nil {
		return err
	}
	directory := s.Practice.Current()
	offers, err := setup.Offers(r.Context(), s.DB, directory, s.Now())
	if err != nil {
		return err
	}
	view := pages.NumbersView{
		SetupFrame: frame, Values: TypedIn(r, "values"),
		Kind: templates.Choice{Options: placeKinds, Chosen: TypedIn(r, "kind")},
		Site: templates.Choice{Options: siteOptions(directory), Chosen: TypedIn(r, "site")},
	}
	choices := siteOptions(directory, templates.Option{Label: "Leave for now"})
	for _, o := range offers {
		row := pages.OfferRow{
			PlaceView: placeView(directory, o.Place), Key: o.String(), Calls: templates.Count(o.Calls), Last: siteMinute(o.LastAt, directory.Site(o.SiteID)),
			Site: templates.Choice{Options: choices, Chosen: r.PostForm.Get(o.String())},
		}
		switch {
		case o.Kind != call.PlaceNumber:
		case o.Dialled:
			row.Note = "Callers dial it"
		case o.SiteID != call.Unassigned:
			row.Note = "A phone that rings for " + directory.Site(o.SiteID).Name
		default:
			row.Note = "A phone that rings"
		}
		view.Offers = append(view.Offers, row)
	}
	for _, a := range directory.Assignments(s.Now()) {
		view.Mapped = append(view.Mapped, assignmentRow(directory, a))
	}
	return server.Render(w, r, status, pages.NumbersSettings(view))
}

func assignmentRow(directory *practice.Directory, a practice.Assignment) pages.AssignmentRow {
	site := directory.Site(a.SiteID)
	row := pages.AssignmentRow{PlaceView: placeView(directory, a.Place), ID: a.ID, Site: site.Label(), Since: "Always"}
	if !a.Since.IsZero() {
		row.Since = siteMinute(a.Since, site)
	}
	return row
}

func (s *Handlers) numbersAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error {
		site, err := chosenSite(e.Before, TypedIn(r, "site"))
		if err != nil {
			return err
		}
		if TypedIn(r, "values") == "" {
			return refusal.Invalid("type at least one number, queue or extension")
		}
		server.AuditDetail(r, "site "+site.Slug)
		return mapTyped(r.Context(), e, site.ID, call.PlaceKind(TypedIn(r, "kind")), TypedIn(r, "values"))
	})
	if err != nil {
		return s.drawNumbers(w, r, v, err)
	}
	return onwardTo(w, r, string(templates.TabNumbers), "mapped")
}

// numbersTake maps offers. Each field is named for a place, and holds a site or nothing.
func (s *Handlers) numbersTake(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	var slugs []string
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error {
		if len(r.PostForm) > setup.OffersMax {
			return refusal.Invalid("map at most %d at a time", setup.OffersMax)
		}
		for place := range r.PostForm {
			if TypedIn(r, place) == "" {
				continue
			}
			site, err := chosenSite(e.Before, TypedIn(r, place))
			if err != nil {
				return err
			}
			kind, value, _ := strings.Cut(place, ":")
			if err := mapTyped(r.Context(), e, site.ID, call.PlaceKind(kind), value); err != nil {
				return err
			}
			slugs = append(slugs, site.Slug)
		}
		if len(slugs) == 0 {
			return refusal.Invalid("choose a site for at least one of them")
		}
		return nil
	})
	if err != nil {
		return s.drawNumbers(w, r, v, err)
	}
	slices.Sort(slugs)
	server.AuditDetail(r, "site "+strings.Join(slices.Compact(slugs), ", "))
	return onwardTo(w, r, string(templates.TabNumbers), "mapped")
}
