package settings

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errMappingGone = refusal.NotFound("It has been moved or taken away since. The Numbers page shows where it is now.").
	Titled("Not found")

func (s *Handlers) assignmentInPath(r *http.Request, directory *practice.Directory) (practice.Assignment, error) {
	for _, a := range directory.Assignments(s.Now()) {
		if fmt.Sprint(a.ID) == r.PathValue("mapping") {
			return a, nil
		}
	}
	return practice.Assignment{}, errMappingGone
}

func (s *Handlers) numberMovePage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.drawMove(w, r, v, nil)
}

func (s *Handlers) drawMove(w http.ResponseWriter, r *http.Request, v auth.Viewer, refused error) error {
	frame, status, err := s.setupFrame(r, v, "Move or take away", refused)
	if err != nil {
		return err
	}
	directory := s.Practice.Current()
	a, err := s.assignmentInPath(r, directory)
	if err != nil {
		return err
	}
	return server.Render(w, r, status, pages.MoveSettings(pages.MoveView{
		SetupFrame: frame, AssignmentRow: assignmentRow(directory, a), When: cmp.Or(TypedIn(r, "when"), "now"), Date: TypedIn(r, "date"),
		To: templates.Choice{
			Options: append(siteOptions(directory), templates.Option{Value: practice.UnassignedSlug, Label: "No site"}),
			Chosen:  cmp.Or(TypedIn(r, "site"), directory.Site(a.SiteID).SlugOrUnassigned()),
		},
	}))
}

func (s *Handlers) numberMove(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error {
		a, err := s.assignmentInPath(r, e.Before)
		if err != nil {
			return err
		}
		to, clock := e.Before.Unassigned(), e.Before.Site(a.SiteID).Zone
		if slug := TypedIn(r, "site"); slug != practice.UnassignedSlug {
			if to, err = chosenSite(e.Before, slug); err != nil {
				return err
			}
			clock = to.Zone
		}
		since, words, err := s.moveTime(r, clock)
		if err != nil {
			return err
		}
		if to.ID == a.SiteID && !since.Before(a.Since) {
			return refusal.Invalid("it is at that site already; choose another")
		}
		server.AuditDetail(r, fmt.Sprintf("a %s from %s to %s, %s", a.Kind, e.Before.Site(a.SiteID).Name, to.Name, words))
		return e.Map(r.Context(), to.ID, a.Place, &since)
	})
	if err != nil {
		return s.drawMove(w, r, v, err)
	}
	return onwardTo(w, r, string(templates.TabNumbers), "moved")
}

func (s *Handlers) moveTime(r *http.Request, zone *time.Location) (since time.Time, words string, err error) {
	switch when, date := TypedIn(r, "when"), TypedIn(r, "date"); {
	case when != "date" && date != "":
		return since, "", refusal.Invalid("a date is filled in but not chosen; choose it, or clear it")
	case when == "now":
		return s.Now(), "from now", nil
	case when == "always":
		return time.Time{}, "with all its calls", nil
	case date == "":
		return since, "", refusal.Invalid("give the date from which its calls move")
	default:
		day, err := practice.ParseDate(date)
		return day.Start(zone), "from " + day.String(), err
	}
}
