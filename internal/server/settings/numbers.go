package settings

import (
	"context"
	"slices"
	"strings"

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

func chosenSite(directory *practice.Directory, slug string) (practice.Site, error) {
	site, ok := directory.SiteBySlug(slug)
	if !ok || site.Closed() {
		return site, refusal.Invalid("choose a site from the list")
	}
	return site, nil
}

// placeName is what a number, queue or extension is called, if that is more than its id.
func placeName(directory *practice.Directory, p call.Place) string {
	kind := practice.StaffNames
	if p.Kind == call.PlaceQueue {
		kind = practice.QueueNames
	}
	if name := directory.Names(kind).Key(p.Value); name != p.Value {
		return name
	}
	return ""
}

func placeView(directory *practice.Directory, p call.Place) pages.PlaceView {
	view := pages.PlaceView{Value: p.Value, Note: placeName(directory, p)}
	view.Kind = placeLabel(p.Kind)
	if p.Kind == call.PlaceNumber {
		view.Value = format.Number(p.Value, "")
	}
	return view
}

func (h *Handlers) drawNumbers(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Numbers", refused)
	if err != nil {
		return err
	}
	directory := f.Directory
	offers, err := setup.Offers(f.Context(), h.DB, directory, h.Now())
	if err != nil {
		return err
	}
	view := pages.NumbersView{
		SetupFrame: frame, Values: f.Trimmed("values"),
		Kind: templates.Choice{Options: placeKinds, Chosen: f.Trimmed("kind")},
		Site: templates.Choice{Options: format.SiteOptions(directory.Sites()), Chosen: f.Trimmed("site")},
	}
	choices := format.SiteOptions(directory.Sites(), templates.Option{Label: "Leave for now"})
	for _, o := range offers {
		row := pages.OfferRow{
			PlaceView: placeView(directory, o.Place), Key: o.String(), Calls: templates.Count(o.Calls), Last: format.Minute(o.LastAt, directory.Site(o.SiteID)),
			Site: templates.Choice{Options: choices, Chosen: f.Value(o.String())},
		}
		switch {
		case o.Kind != call.PlaceNumber, row.Note != "":
		case o.Dialled:
			row.Note = "Callers dial it"
		case o.SiteID != call.Unassigned:
			row.Note = "A phone that rings for " + directory.Site(o.SiteID).Name
		default:
			row.Note = "A phone that rings"
		}
		view.Offers = append(view.Offers, row)
	}
	for _, a := range directory.Assignments(h.Now()) {
		view.Mapped = append(view.Mapped, assignmentRow(directory, a))
	}
	return f.Render(pages.Numbers(view))
}

func assignmentRow(directory *practice.Directory, a practice.Assignment) pages.AssignmentRow {
	site := directory.Site(a.SiteID)
	row := pages.AssignmentRow{PlaceView: placeView(directory, a.Place), ID: a.ID, Site: site.Label(), Since: "Always"}
	if !a.Since.IsZero() {
		row.Since = format.Minute(a.Since, site)
	}
	return row
}

func (h *Handlers) numbersAdd(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		site, err := chosenSite(e.Before, f.Trimmed("site"))
		if err != nil {
			return err
		}
		if f.Trimmed("values") == "" {
			return refusal.Invalid("type at least one number, queue or extension")
		}
		server.AuditDetail(f.R, "site "+site.Slug)
		return mapTyped(f.Context(), e, site.ID, call.PlaceKind(f.Trimmed("kind")), f.Trimmed("values"))
	})
	if err != nil {
		return h.drawNumbers(f, err)
	}
	return f.Finish(string(templates.TabNumbers), "mapped")
}

// mapOffers maps offers. Each field is named for a place, and holds a site or nothing.
func (h *Handlers) mapOffers(f *server.Form) error {
	var slugs []string
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		if len(f.R.PostForm) > setup.OffersMax {
			return refusal.Invalid("map at most %d at a time", setup.OffersMax)
		}
		for place := range f.R.PostForm {
			if f.Trimmed(place) == "" {
				continue
			}
			site, err := chosenSite(e.Before, f.Trimmed(place))
			if err != nil {
				return err
			}
			kind, value, _ := strings.Cut(place, ":")
			if err := mapTyped(f.Context(), e, site.ID, call.PlaceKind(kind), value); err != nil {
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
		return h.drawNumbers(f, err)
	}
	slices.Sort(slugs)
	server.AuditDetail(f.R, "site "+strings.Join(slices.Compact(slugs), ", "))
	return f.Finish(string(templates.TabNumbers), "mapped")
}
