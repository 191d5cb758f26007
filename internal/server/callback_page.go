package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"callvault/internal/auth"
	"callvault/internal/board"
	"callvault/internal/callback"
	"callvault/internal/practice"
	"callvault/web/templates"
)

const callbacksPerPage = 100

// callbackQuery is the part of a list of call-backs that a viewer asked for.
type callbackQuery struct {
	apiParams
	viewer    auth.Viewer
	directory *practice.Directory
	shown     []practice.Site
	page      int
}

func (s *Server) readCallbackQuery(r *http.Request, v auth.Viewer) (q callbackQuery, err error) {
	if q.apiParams, err = readParams(r); err != nil {
		return q, err
	}
	page, err := strconv.ParseUint(cmp.Or(q.Get("page"), "1"), 10, 16)
	if err != nil || page == 0 {
		return q, badParam("page", "give a whole number from 1")
	}
	directory, err := s.Practice.Refresh(r.Context(), s.Queries)
	if err != nil {
		return q, err
	}
	q.viewer, q.page = v, int(page)
	return q.in(directory)
}

// in looks the sites up, which an open socket must do again as they change.
func (q callbackQuery) in(directory *practice.Directory) (_ callbackQuery, err error) {
	q.directory = directory
	q.shown, err = q.sites(directory, q.viewer.Scope)
	return q, err
}

func (q callbackQuery) values(page int) url.Values {
	values := url.Values{}
	if q.Get("site") != "" {
		values["site"] = q.Values["site"]
	}
	if page > 1 {
		values.Set("page", strconv.Itoa(page))
	}
	return values
}

func (q callbackQuery) url(path string, page int) string {
	return (&url.URL{Path: path, RawQuery: q.values(page).Encode()}).String()
}

func (q callbackQuery) skip() int { return (q.page - 1) * callbacksPerPage }

func (q callbackQuery) foot(path string, more bool) templates.CallbackFoot {
	foot := templates.CallbackFoot{Showing: fmt.Sprintf("Page %d, with up to %d on each", q.page, callbacksPerPage)}
	if q.page > 1 {
		foot.PreviousURL = q.url(path, q.page-1)
	}
	if more {
		foot.NextURL = q.url(path, q.page+1)
	}
	return foot
}

// siteChoice is empty for someone who has only one site.
func (q callbackQuery) siteChoice() templates.Choice {
	inScope := q.directory.InScope(q.viewer.Scope)
	if len(inScope) < 2 {
		return templates.Choice{}
	}
	choice := templates.Choice{Chosen: q.Get("site"), Options: []templates.Option{{Label: "All your sites"}}}
	for _, site := range inScope {
		choice.Options = append(choice.Options, templates.Option{Value: board.Slug(site), Label: site.Name})
	}
	return choice
}

func (s *Server) callbacksPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := s.readCallbackQuery(r, v)
	if err != nil {
		return err
	}
	view, err := s.callbacksView(r, q)
	if err != nil {
		return err
	}
	view.Notice = doneNotice(q.Get("done"), q.Get("call"))
	return render(w, r, http.StatusOK, templates.Callbacks(view))
}

func (s *Server) callbacksView(r *http.Request, q callbackQuery) (templates.CallbacksView, error) {
	list, err := s.Callbacks.Open(r.Context(), q.directory.InScope(q.viewer.Scope))
	if err != nil {
		return templates.CallbacksView{}, err
	}
	view := q.view(q.inScope(list))
	view.Frame = s.pageFrame(q.viewer, templates.SectionCallbacks, "")
	view.Site, view.Socket = q.siteChoice(), q.url("/callbacks/ws", q.page)
	view.ShowClosed, view.Definitions = q.viewer.Role.AtLeast(auth.Manager), callbackDefinitions
	return view, nil
}

func (s *Server) closedCallbacksPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := s.readCallbackQuery(r, v)
	if err != nil {
		return err
	}
	notes, err := s.Callbacks.Closings(r.Context(), q.shown, int32(q.skip()), callbacksPerPage+1)
	if err != nil {
		return err
	}
	view := templates.ClosedCallbacksView{
		Frame: s.pageFrame(v, templates.SectionCallbacks, "Recently closed call-backs"),
		Lede:  "What staff closed in the last " + templates.Span(callback.NoteLife) + ", newest first. Rows that a call cleared are here only if someone recorded an outcome.",
		Site:  q.siteChoice(), ShowSite: len(q.shown) > 1, Action: q.url("/callbacks", 1),
		Foot: q.foot("/callbacks/closed", len(notes) > callbacksPerPage),
	}
	now := s.Now()
	for _, n := range notes[:min(len(notes), callbacksPerPage)] {
		site := q.directory.Site(n.SiteID)
		at := n.At.In(site.Zone)
		view.Rows = append(view.Rows, templates.ClosedCallback{
			Call: n.CallID.String(), Day: spellDay(at, now.In(site.Zone)), Time: at.Format("15:04"),
			Number: q.spell(n.Number, n.SiteID, ""), Site: site.Name, Attempts: n.Attempts,
			Outcome: callbackOutcomes[n.Outcome], Note: n.Text, By: n.By, After: spellAge(n.At.Sub(n.OwedSince)),
			ReopenedBy: n.ReopenedBy, MayReopen: n.ReopenedBy == "" && now.Sub(n.OwedSince) < callback.Window,
		})
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{
			Title: "Nothing closed here", Advice: "When staff record what came of a call-back, it is listed here with their note.",
			LinkText: "Open the call-back list", LinkURL: view.Action,
		}
	}
	return render(w, r, http.StatusOK, templates.ClosedCallbacks(view))
}
