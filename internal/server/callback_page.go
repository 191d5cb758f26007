package server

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
	"callvault/internal/server/board"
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
	keep      []uuid.UUID // calls whose rows the viewer is working on
}

func (s *Server) readCallbackQuery(r *http.Request, v auth.Viewer) (q callbackQuery, err error) {
	if q.apiParams, err = readParams(r); err != nil {
		return q, err
	}
	page, err := strconv.ParseUint(cmp.Or(q.Get("page"), "1"), 10, 16)
	if err != nil || page == 0 {
		return q, badParam("page", "give a whole number from 1")
	}
	for _, text := range q.Values["keep"] {
		id, err := uuid.Parse(text)
		if q.keep = append(q.keep, id); err != nil || len(q.keep) > callbacksPerPage {
			return q, badParam("keep", fmt.Sprintf("give the ids of at most %d calls", callbacksPerPage))
		}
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

func (q callbackQuery) want() callback.Want {
	return callback.Want{Scope: q.viewer.Scope, Sites: q.shown, Skip: q.skip(), Limit: callbacksPerPage, Holder: q.viewer.Name, Keep: q.keep}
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
	return callbackFoot(q.page, more, func(page int) string { return q.url(path, page) })
}

func callbackFoot(page int, more bool, address func(page int) string) templates.CallbackFoot {
	foot := templates.CallbackFoot{Showing: fmt.Sprintf("Page %d, with up to %d on each", page, callbacksPerPage)}
	if page > 1 {
		foot.PreviousURL = address(page - 1)
	}
	if more {
		foot.NextURL = address(page + 1)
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
	if view.Notice, err = s.takeCallbackNotice(w, r, q); err != nil {
		return err
	}
	return render(w, r, http.StatusOK, templates.Callbacks(view))
}

func (s *Server) callbacksView(r *http.Request, q callbackQuery) (templates.CallbacksView, error) {
	list, err := s.Callbacks.View(r.Context(), q.want())
	if err != nil {
		return templates.CallbacksView{}, err
	}
	view := q.view(list)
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
	notes, err := s.Callbacks.Notes(r.Context(), q.shown, int32(q.skip()), callbacksPerPage+1)
	if err != nil {
		return err
	}
	view := templates.ClosedCallbacksView{
		Frame: s.pageFrame(v, templates.SectionCallbacks, "Recent call-back notes"),
		Lede:  "All that staff recorded in the last " + templates.Span(callback.NoteLife) + ", newest first. Rows that a call cleared are here only if someone recorded an outcome.",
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
			ReopenedBy: n.ReopenedBy, Closing: n.Outcome != callback.Retry,
			MayReopen: n.Outcome != callback.Retry && n.ReopenedBy == "" && !phone.IsAlias(n.Number),
		})
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{
			Title: "Nothing recorded here", Advice: "When staff record what came of a call-back, it is listed here with their note.",
			LinkText: "Open the call-back list", LinkURL: view.Action,
		}
	}
	return render(w, r, http.StatusOK, templates.ClosedCallbacks(view))
}
