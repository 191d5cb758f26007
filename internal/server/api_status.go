package server

import (
	"net/http"
	"time"

	"callvault/internal/auth"
	"callvault/internal/trust"
	"callvault/internal/vault"
)

type statusJSON struct {
	Trust   string       `json:"trust"`
	Reasons []reasonJSON `json:"reasons"`
	Vault   vaultJSON    `json:"vault"`
}

type reasonJSON struct {
	Code    trust.Code `json:"code"`
	Site    *string    `json:"site"`
	Source  *string    `json:"source"`
	Since   *string    `json:"since"`
	Message string     `json:"message"`
	Remedy  string     `json:"remedy"`
}

type vaultJSON struct {
	Events     int64 `json:"events"`
	Depth      int64 `json:"depth"`
	OldestAgeS int64 `json:"oldest_age_s"`
	Dead       int64 `json:"dead"`
	Spooled    int64 `json:"spooled"` // always 0: an event is committed or refused
}

func (s *Server) apiStatus(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := readAPIParams(r); err != nil {
		return err
	}
	events, err := vault.Count(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	// Measured now and after the count, so a depth of 0 means that every counted event is dealt with.
	backlog, err := vault.ReadBacklog(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	verdict := s.Trust.Check(r.Context())
	reply := statusJSON{
		Trust:   apiTrust(verdict.AnyStale()),
		Reasons: make([]reasonJSON, len(verdict.Reasons)),
		Vault: vaultJSON{
			Events: events, Depth: backlog.Depth, Dead: backlog.Dead,
			OldestAgeS: int64(backlog.OldestAge(s.Now()) / time.Second),
		},
	}
	directory := s.Practice.Current()
	for i, reason := range verdict.Reasons {
		reply.Reasons[i] = reasonJSON{
			Code: reason.Code, Site: nullText(directory.Site(reason.SiteID).Slug), Source: nullText(reason.Source),
			Since: nullTime(reason.Since), Message: reason.Message, Remedy: reason.Remedy,
		}
	}
	return sendJSON(w, http.StatusOK, reply)
}
