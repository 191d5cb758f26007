package server

import (
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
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
}

type liveJSON struct {
	Sites []liveSiteJSON `json:"sites"`
}

func (s *Server) apiLive(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := readAPIParams(r, "site")
	if err != nil {
		return err
	}
	directory, err := s.Practice.Refresh(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	sites, err := params.sites(directory, v.Scope)
	if err != nil {
		return err
	}
	present, err := s.Reports.Live(r.Context())
	if err != nil {
		return err
	}
	verdict, now := s.Trust.Current(), s.Now()
	reply := liveJSON{Sites: []liveSiteJSON{}}
	for _, site := range sites {
		calls := present[site.ID]
		if site.Closed() || site.ID == call.Unassigned && len(calls.Waiting)+calls.Talking == 0 {
			continue
		}
		row := liveSiteJSON{Site: nullText(site.Slug), Trust: apiTrust(verdict.Stale(site.ID)), Polled: calls.Polled}
		if calls.Coverage == report.Covered {
			row.Waiting, row.Doubtful = new(len(calls.Waiting)), new(calls.Doubtful())
			if !calls.TalkingUnknown {
				row.Talking = new(calls.Talking)
			}
			if _, known := calls.FirstInLine(); known || len(calls.Waiting) == 0 {
				row.LongestWaitS = new(int(calls.LongestWait(now) / time.Second))
			}
		}
		reply.Sites = append(reply.Sites, row)
	}
	return sendJSON(w, http.StatusOK, reply)
}
