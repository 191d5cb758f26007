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
	"callvault/internal/server/format"
	"callvault/internal/server/settings/setup"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) testCallsPage(f *server.Form, _ error) error {
	frame, err := h.frame(f, "Test calls", nil)
	if err != nil {
		return err
	}
	directory, view := f.Directory, pages.TestCallsView{SetupFrame: frame}
	newest, err := setup.TestCandidates(f.Context(), h.DB, directory, h.Now())
	if err != nil {
		return err
	}
	for _, c := range newest {
		site, caller := directory.Site(c.SiteID), "No number"
		if phone.IsNumber(c.FromNumber) {
			caller = "Ending " + c.FromNumber[len(c.FromNumber)-4:]
		}
		view.Newest = append(view.Newest, pages.TestCallRow{ID: c.ID.String(), When: format.Minute(c.StartedAt, site), Site: site.Name, Caller: caller})
	}
	marked, err := setup.TestCalls(f.Context(), h.DB)
	if err != nil {
		return err
	}
	for _, c := range marked {
		site := directory.Site(c.SiteID)
		view.Marked = append(view.Marked, pages.TestCallRow{ID: c.CallID.String(), When: format.Minute(c.StartedAt, site), Site: site.Name})
	}
	return f.Render(pages.TestCalls(view))
}

// markTestCall marks the call that the form names as a test, or takes the mark off.
func (h *Handlers) markTestCall(mark bool) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		id, err := uuid.Parse(f.Trimmed("call"))
		if err != nil {
			return server.BadParam("call", "give a call's id")
		}
		server.AuditDetail(f.R, "call "+id.String())
		change, done := setup.UnmarkTest, "test-unmarked"
		if mark {
			change, done = setup.MarkTest, "test-marked"
		}
		if err := change(f.Context(), h.DB, id); err != nil {
			return err
		}
		h.Importer.Stored()
		return f.Finish(pages.TestCallsPath, done)
	})
}

// offersRemoval reports whether calls were simulated since the last removal. It asks the audit
// log, because finding them takes a reading of the whole vault. The demo has no other calls.
func (h *Handlers) offersRemoval(r *http.Request) (bool, error) {
	if h.IsDemo {
		return false, nil
	}
	return audit.SimulatedSinceRemoval(r.Context(), h.DB)
}

func (h *Handlers) simulatedPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	f, err := h.NewForm(w, r.WithContext(ctx), v)
	if err != nil {
		return err
	}
	frame, err := h.frame(f, "Simulated calls", nil)
	if err != nil {
		return err
	}
	found, err := simulated.Find(ctx, h.DB)
	if err != nil {
		return err
	}
	return f.Render(pages.Simulated(pages.SimulatedView{SetupFrame: frame, Sources: found}))
}

func (h *Handlers) simulatedRemove(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	removed, err := simulated.Remove(ctx, h.Importer.Pool, 0)
	h.Importer.Stored()
	if err != nil {
		return err
	}
	calls := 0
	for _, f := range removed {
		calls += f.Calls
	}
	server.AuditDetail(r, fmt.Sprintf("%d calls", calls))
	return server.Redirect(w, r, pages.SimulatedPath+"?done=simulated-removed")
}
