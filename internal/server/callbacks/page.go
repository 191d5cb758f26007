package callbacks

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call/phone"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// PerPage is how many rows a page of call-backs or callers has.
const PerPage = 100

var listParts = []callback.Part{callback.Due, callback.Later, callback.Handed}

// Query is the part of a list of call-backs that a viewer asked for.
type Query struct {
	server.Params
	viewer    auth.Viewer
	Directory *practice.Directory
	people    auth.Names
	shown     []practice.Site
	part      callback.Part
	Page      int
	keep      []uuid.UUID // calls whose rows the viewer is working on

	lacksMailbox func(sourceID int32) bool
}

// ReadQuery reads the sites and the page from a request's address.
func ReadQuery(s *server.Server, r *http.Request, v auth.Viewer) (q Query, err error) {
	if q.Params, err = server.ReadParams(r); err != nil {
		return q, err
	}
	page, err := strconv.ParseUint(cmp.Or(q.Get("page"), "1"), 10, 16)
	if err != nil || page == 0 {
		return q, server.BadParam("page", "give a whole number from 1")
	}
	for _, text := range q.Values["keep"] {
		id, err := uuid.Parse(text)
		if q.keep = append(q.keep, id); err != nil || len(q.keep) > PerPage {
			return q, server.BadParam("keep", fmt.Sprintf("give the ids of at most %d calls", PerPage))
		}
	}
	directory, err := s.Directory(r.Context())
	if err != nil {
		return q, err
	}
	if q.people, err = s.Accounts.Names(r.Context()); err != nil {
		return q, err
	}
	q.viewer, q.Page, q.lacksMailbox = v, int(page), s.LacksMailbox
	return q.in(directory)
}

// readListQuery is ReadQuery for the open list, which has parts.
func (h *Handlers) readListQuery(r *http.Request, v auth.Viewer) (Query, error) {
	q, err := ReadQuery(h.Server, r, v)
	if err != nil {
		return q, err
	}
	part, err := server.Choice(q.Params, "show", listParts)
	q.part = cmp.Or(part, callback.Due)
	return q, err
}

// in looks the sites up, which an open socket must do again as they change.
func (q Query) in(directory *practice.Directory) (_ Query, err error) {
	q.Directory = directory
	q.shown, err = q.Sites(directory, q.viewer.Scope)
	return q, err
}

func (q Query) want() callback.Query {
	return callback.Query{Scope: q.viewer.Scope, Sites: q.shown, Part: q.part, Skip: q.Skip(), Limit: PerPage, Holder: q.viewer.Name, Keep: q.keep}
}

func (q Query) values(page int) url.Values {
	values := url.Values{}
	if q.Get("site") != "" {
		values["site"] = q.Values["site"]
	}
	if q.Get("group") != "" {
		values["group"] = q.Values["group"]
	}
	if q.part == callback.Later || q.part == callback.Handed {
		values.Set("show", string(q.part))
	}
	if page > 1 {
		values.Set("page", strconv.Itoa(page))
	}
	return values
}

func (q Query) url(path string, page int) string {
	return server.WithQuery(path, q.values(page))
}

// Skip is how many rows the earlier pages hold.
func (q Query) Skip() int { return (q.Page - 1) * PerPage }

func (q Query) foot(path string, more bool) templates.ListFoot {
	return Foot(q.Page, more, func(page int) string { return q.url(path, page) })
}

// Foot links a page to those before and after it.
func Foot(page int, more bool, address func(page int) string) templates.ListFoot {
	foot := templates.ListFoot{Showing: fmt.Sprintf("Page %d, with up to %d on each", page, PerPage)}
	if page > 1 {
		foot.PreviousURL = address(page - 1)
	}
	if more {
		foot.NextURL = address(page + 1)
	}
	return foot
}

// siteChoice is empty for someone who has only one site.
func (q Query) siteChoice() templates.Choice {
	inScope := q.Directory.InScope(q.viewer.Scope)
	if len(inScope) < 2 {
		return templates.Choice{}
	}
	return templates.Choice{Chosen: q.Get("site"), Options: format.SiteOptions(inScope, templates.Option{Label: "All your sites"})}
}

func (q Query) regionChoice() templates.Choice {
	return server.RegionChoice(q.Directory, q.viewer.Scope, q.Get("group"))
}

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readListQuery(r, v)
	if err != nil {
		return err
	}
	view, err := h.listView(r, q)
	if err != nil {
		return err
	}
	if view.Notice, err = h.takeNotice(w, r, q); err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.List(view))
}

func (h *Handlers) listView(r *http.Request, q Query) (pages.ListView, error) {
	list, err := h.Callbacks.View(r.Context(), q.want())
	if err != nil {
		return pages.ListView{}, err
	}
	colleagues, err := h.colleagues(r.Context(), q.viewer, q.people)
	if err != nil {
		return pages.ListView{}, err
	}
	view := q.view(list, colleagues)
	view.Frame = h.PageFrame(q.viewer, templates.SectionCallbacks, "")
	view.Region, view.Site, view.Socket = q.regionChoice(), q.siteChoice(), q.url("/callbacks/ws", q.Page)
	view.ShowClosed, view.Definitions = q.viewer.Role.AtLeast(auth.Manager), definitions
	return view, nil
}

func (h *Handlers) closedPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := ReadQuery(h.Server, r, v)
	if err != nil {
		return err
	}
	notes, err := h.Callbacks.Notes(r.Context(), q.shown, int32(q.Skip()), PerPage+1)
	if err != nil {
		return err
	}
	view := pages.ClosedView{
		Frame: h.PageFrame(v, templates.SectionCallbacks, "Recent call-back notes"),
		Lede:  "All that staff recorded in the last " + templates.Span(callback.NoteLife) + ", newest first. Rows that a call cleared are here only if someone recorded an outcome.",
		Site:  q.siteChoice(), Region: q.regionChoice(), ShowSite: len(q.shown) > 1, Action: q.url("/callbacks", 1),
		Foot: q.foot("/callbacks/closed", len(notes) > PerPage),
	}
	now := h.Now()
	for _, n := range notes[:min(len(notes), PerPage)] {
		site := q.Directory.Site(n.SiteID)
		at, reopenedBy := n.At.In(site.Zone), ""
		if n.ReopenedBy != "" {
			reopenedBy = q.people.Of(n.ReopenedBy)
		}
		view.Rows = append(view.Rows, pages.ClosedRow{
			Call: n.CallID.String(), Day: format.Day(at, now.In(site.Zone)), Time: at.Format("15:04"),
			Number: q.spell(n.Number, n.SiteID, ""), Site: site.Name, Attempts: n.Attempts,
			Outcome: q.NoteBadge(n, now), Note: n.Text, By: q.people.Of(n.By), After: spellAge(n.At.Sub(n.OwedSince)),
			ReopenedBy: reopenedBy, Closing: n.Closing,
			MayReopen: n.Closing && n.ReopenedBy == "" && !phone.IsAlias(n.Number),
		})
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{
			Title: "Nothing recorded here", Advice: "When staff record what came of a call-back, it is listed here with their note.",
			LinkText: "Open the call-back list", LinkURL: view.Action,
		}
	}
	return server.Render(w, r, http.StatusOK, pages.Closed(view))
}
