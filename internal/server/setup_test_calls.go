package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/simulated"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
)

func (s *Server) testCallRoutes() []route {
	return []route{
		{pattern: "GET " + templates.TestCallsPath, least: auth.Admin, handle: s.testCallsPage},
		{pattern: "POST " + templates.TestCallsPath + "/mark", least: auth.Admin, handle: posted(s.testCallMark), audit: "call.test"},
		{pattern: "POST " + templates.TestCallsPath + "/unmark", least: auth.Admin, handle: posted(s.testCallUnmark), audit: "call.untest"},
		{pattern: "GET " + templates.SimulatedPath, least: auth.Admin, handle: s.simulatedPage, stream: true},
		{pattern: "POST " + templates.SimulatedPath + "/remove", least: auth.Admin, handle: confirmedPost(s.simulatedRemove), stream: true, audit: "simulate.remove"},
	}
}

func (s *Server) testCallsPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	frame, status, err := s.setupFrame(r, v, "Test calls", nil)
	if err != nil {
		return err
	}
	directory, view := s.Practice.Current(), templates.TestCallsView{SetupFrame: frame}
	newest, err := setup.TestCandidates(r.Context(), s.Queries, directory, s.Now())
	if err != nil {
		return err
	}
	for _, c := range newest {
		site, caller := directory.Site(c.SiteID), "No number"
		if phone.IsNumber(c.FromNumber) {
			caller = "Ending " + c.FromNumber[len(c.FromNumber)-4:]
		}
		view.Newest = append(view.Newest, templates.TestCallRow{ID: c.ID.String(), When: siteMinute(c.StartedAt, site), Site: site.Name, Caller: caller})
	}
	marked, err := setup.TestCalls(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	for _, c := range marked {
		site := directory.Site(c.SiteID)
		view.Marked = append(view.Marked, templates.TestCallRow{ID: c.CallID.String(), When: siteMinute(c.StartedAt, site), Site: site.Name})
	}
	return render(w, r, status, templates.TestCalls(view))
}

func postedCall(r *http.Request) (uuid.UUID, error) {
	id, err := uuid.Parse(typedIn(r, "call"))
	if err != nil {
		return id, badParam("call", "give a call's id")
	}
	auditDetail(r, "call "+id.String())
	return id, nil
}

func (s *Server) testCallMark(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	id, err := postedCall(r)
	if err != nil {
		return err
	}
	if err := setup.MarkTest(r.Context(), s.Queries, id); errors.Is(err, setup.ErrNoCall) {
		return errNotFound
	} else if err != nil {
		return err
	}
	s.importer.Stored()
	return onwardTo(w, r, templates.TestCallsPath, "test-marked")
}

func (s *Server) testCallUnmark(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	id, err := postedCall(r)
	if err != nil {
		return err
	}
	if err := setup.UnmarkTest(r.Context(), s.Queries, id); err != nil {
		return err
	}
	s.importer.Stored()
	return onwardTo(w, r, templates.TestCallsPath, "test-unmarked")
}

// offersRemoval reports whether calls were simulated since the last removal. It asks the audit
// log, because finding them takes a reading of the whole vault. The demo has no other calls.
func (s *Server) offersRemoval(r *http.Request) (bool, error) {
	if s.Demo != nil {
		return false, nil
	}
	return s.Queries.SimulatedSinceRemoval(r.Context())
}

func (s *Server) simulatedPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := takeLonger(w, r)
	defer cancel()
	frame, status, err := s.setupFrame(r.WithContext(ctx), v, "Simulated calls", nil)
	if err != nil {
		return err
	}
	found, err := simulated.Find(ctx, s.Queries)
	if err != nil {
		return err
	}
	view := templates.SimulatedView{SetupFrame: frame}
	for _, f := range found {
		view.Sources = append(view.Sources, templates.SimulatedSource{Name: f.Source, Calls: f.Calls, Events: f.Events})
	}
	return render(w, r, status, templates.Simulated(view))
}

func (s *Server) simulatedRemove(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	ctx, cancel := takeLonger(w, r)
	defer cancel()
	removed, err := simulated.Remove(ctx, s.importer.Pool, 0)
	s.importer.Stored()
	if err != nil {
		return err
	}
	calls := 0
	for _, f := range removed {
		calls += f.Calls
	}
	auditDetail(r, fmt.Sprintf("%d calls", calls))
	return onwardTo(w, r, templates.SimulatedPath, "simulated-removed")
}
