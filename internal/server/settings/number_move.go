package settings

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errMappingGone = refusal.NotFound("It has been moved or taken away since. The Numbers page shows where it is now.").
	Titled("Not found")

func (h *Handlers) assignmentInPath(r *http.Request, directory *practice.Directory) (practice.Assignment, error) {
	for _, a := range directory.Assignments(h.Now()) {
		if fmt.Sprint(a.ID) == r.PathValue("mapping") {
			return a, nil
		}
	}
	return practice.Assignment{}, errMappingGone
}

func (h *Handlers) drawMove(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Move or take away", refused)
	if err != nil {
		return err
	}
	directory := f.Directory
	a, err := h.assignmentInPath(f.R, directory)
	if err != nil {
		return err
	}
	return f.Render(pages.Move(pages.MoveView{
		SetupFrame: frame, AssignmentRow: assignmentRow(directory, a), When: cmp.Or(f.Trimmed("when"), "now"), Date: f.Trimmed("date"),
		To: templates.Choice{
			Options: append(format.SiteOptions(directory.Sites()), templates.Option{Value: practice.UnassignedSlug, Label: "No site"}),
			Chosen:  cmp.Or(f.Trimmed("site"), directory.Site(a.SiteID).SlugOrUnassigned()),
		},
	}))
}

func (h *Handlers) numberMove(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		a, err := h.assignmentInPath(f.R, e.Before)
		if err != nil {
			return err
		}
		to, clock := e.Before.Unassigned(), e.Before.Site(a.SiteID).Zone
		if slug := f.Trimmed("site"); slug != practice.UnassignedSlug {
			if to, err = chosenSite(e.Before, slug); err != nil {
				return err
			}
			clock = to.Zone
		}
		since, words, err := h.moveTime(f, clock)
		if err != nil {
			return err
		}
		if to.ID == a.SiteID && !since.Before(a.Since) {
			return refusal.Invalid("it is at that site already; choose another")
		}
		server.AuditDetail(f.R, fmt.Sprintf("a %s from %s to %s, %s", a.Kind, e.Before.Site(a.SiteID).Name, to.Name, words))
		return e.Map(f.Context(), to.ID, a.Place, &since)
	})
	if err != nil {
		return h.drawMove(f, err)
	}
	return f.Finish(string(templates.TabNumbers), "moved")
}

func (h *Handlers) moveTime(f *server.Form, zone *time.Location) (since time.Time, words string, err error) {
	switch when, date := f.Trimmed("when"), f.Trimmed("date"); {
	case when != "date" && date != "":
		return since, "", refusal.Invalid("a date is filled in but not chosen; choose it, or clear it")
	case when == "now":
		return h.Now(), "from now", nil
	case when == "always":
		return time.Time{}, "with all its calls", nil
	case date == "":
		return since, "", refusal.Invalid("give the date from which its calls move")
	default:
		day, err := practice.ParseDate(date)
		return day.Start(zone), "from " + day.String(), err
	}
}
