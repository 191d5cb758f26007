package board

import (
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/insight/report"
	"callvault/internal/server"
	"callvault/web/templates"
)

// liveSiteJSON goes to display tokens, so it must never gain a caller's number or a person's name.
type liveSiteJSON struct {
	Site         *string `json:"site"`
	Trust        string  `json:"trust"`
	Polled       bool    `json:"polled"`
	Waiting      *int    `json:"waiting"`
	Doubtful     *int    `json:"doubtful"`
	Talking      *int    `json:"talking"`
	LongestWaitS *int    `json:"longest_wait_s"`
	Free         *int    `json:"free"`
	Away         *int    `json:"away"`
}

// seenBy makes null the figures that a display link leaves out.
func (row liveSiteJSON) seenBy(v auth.Viewer) liveSiteJSON {
	if !v.Sees(auth.FigureWaiting) {
		row.Waiting, row.Doubtful = nil, nil
	}
	if !v.Sees(auth.FigureLongestWait) {
		row.LongestWaitS = nil
	}
	if !v.Sees(auth.FigureOnACall) {
		row.Talking = nil
	}
	if !v.Sees(auth.FigureStaff) {
		row.Free, row.Away = nil, nil
	}
	return row
}

type liveJSON struct {
	Sites []liveSiteJSON `json:"sites"`
}

func (h *Handlers) apiLive(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, "site", "group")
	if err != nil {
		return err
	}
	sites, err := params.Sites(directory, v.Scope)
	if err != nil {
		return err
	}
	present, err := h.Reports.Live(r.Context())
	if err != nil {
		return err
	}
	staffed, err := h.Staff.Sites(r.Context())
	if err != nil {
		return err
	}
	verdict, now := h.Trust.Current(), h.Now()
	reply := liveJSON{Sites: []liveSiteJSON{}}
	for _, site := range sites {
		calls := present[site.ID]
		if site.Closed() || site.ID == call.Unassigned && len(calls.Waiting)+calls.Talking == 0 {
			continue
		}
		row := liveSiteJSON{Site: server.NullText(site.Slug), Trust: templates.TrustWord(verdict.Stale(site.ID)), Polled: calls.Polled}
		if calls.Coverage == report.Covered {
			row.Waiting, row.Doubtful = new(len(calls.Waiting)), new(calls.Doubtful())
			if !calls.TalkingUnknown {
				row.Talking = new(calls.Talking)
			}
			if _, known := calls.FirstInLine(); known || len(calls.Waiting) == 0 {
				row.LongestWaitS = new(int(calls.LongestWait(now) / time.Second))
			}
		}
		if people := staffed[site.ID]; people.Counted() {
			row.Free, row.Away = new(people.Count(staff.Free)), new(people.Count(staff.Away))
		}
		reply.Sites = append(reply.Sites, row.seenBy(v))
	}
	return server.SendJSON(w, http.StatusOK, reply)
}
