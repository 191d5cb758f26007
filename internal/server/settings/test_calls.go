package settings

import (
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/simulated"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	pages "callvault/web/templates/settings"
)

func (s *Handlers) testCallsPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	frame, status, err := s.setupFrame(r, v, "Test calls", nil)
	if err != nil {
		return err
	}
	directory, view := s.Practice.Current(), pages.TestCallsView{SetupFrame: frame}
	newest, err := setup.TestCandidates(r.Context(), s.DB, directory, s.Now())
	if err != nil {
		return err
	}
	for _, c := range newest {
		site, caller := directory.Site(c.SiteID), "No number"
		if phone.IsNumber(c.FromNumber) {
			caller = "Ending " + c.FromNumber[len(c.FromNumber)-4:]
		}
		view.Newest = append(view.Newest, pages.TestCallRow{ID: c.ID.String(), When: siteMinute(c.StartedAt, site), Site: site.Name, Caller: caller})
	}
	marked, err := setup.TestCalls(r.Context(), s.DB)
	if err != nil {
		return err
	}
	for _, c := range marked {
		site := directory.Site(c.SiteID)
		view.Marked = append(view.Marked, pages.TestCallRow{ID: c.CallID.String(), When: siteMinute(c.StartedAt, site), Site: site.Name})
	}
	return server.Render(w, r, status, pages.TestCalls(view))
}

func postedCall(r *http.Request) (uuid.UUID, error) {
	id, err := uuid.Parse(TypedIn(r, "call"))
	if err != nil {
		return id, server.BadParam("call", "give a call's id")
	}
	server.AuditDetail(r, "call "+id.String())
	return id, nil
}

func (s *Handlers) testCallMark(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	id, err := postedCall(r)
	if err != nil {
		return err
	}
	if err := setup.MarkTest(r.Context(), s.DB, id); err != nil {
		return err
	}
	s.Importer.Stored()
	return onwardTo(w, r, pages.TestCallsPath, "test-marked")
}

func (s *Handlers) testCallUnmark(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	id, err := postedCall(r)
	if err != nil {
		return err
	}
	if err := setup.UnmarkTest(r.Context(), s.DB, id); err != nil {
		return err
	}
	s.Importer.Stored()
	return onwardTo(w, r, pages.TestCallsPath, "test-unmarked")
}

// offersRemoval reports whether calls were simulated since the last removal. It asks the audit
// log, because finding them takes a reading of the whole vault. The demo has no other calls.
func (s *Handlers) offersRemoval(r *http.Request) (bool, error) {
	if s.IsDemo {
		return false, nil
	}
	return audit.SimulatedSinceRemoval(r.Context(), s.DB)
}

func (s *Handlers) simulatedPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := server.TakeLonger(w, r)
	defer cancel()
	frame, status, err := s.setupFrame(r.WithContext(ctx), v, "Simulated calls", nil)
	if err != nil {
		return err
	}
	found, err := simulated.Find(ctx, s.DB)
	if err != nil {
		return err
	}
	view := pages.SimulatedView{SetupFrame: frame}
	for _, f := range found {
		view.Sources = append(view.Sources, pages.SimulatedSource{Name: f.Source, Calls: f.Calls, Events: f.Events})
	}
	return server.Render(w, r, status, pages.Simulated(view))
}

func (s *Handlers) simulatedRemove(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	ctx, cancel := server.TakeLonger(w, r)
	defer cancel()
	removed, err := simulated.Remove(ctx, s.Importer.Pool, 0)
	s.Importer.Stored()
	if err != nil {
		return err
	}
	calls := 0
	for _, f := range removed {
		calls += f.Calls
	}
	server.AuditDetail(r, fmt.Sprintf("%d calls", calls))
	return onwardTo(w, r, pages.SimulatedPath, "simulated-removed")
}
