package status

import (
	"context"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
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

// vaultJSON has nulls for what only the database knows, while it is away.
type vaultJSON struct {
	Events     *int64 `json:"events"`
	Depth      *int64 `json:"depth"`
	OldestAgeS *int64 `json:"oldest_age_s"`
	Dead       *int64 `json:"dead"`
	Spooled    int64  `json:"spooled"`
}

func (h *Handlers) measureVault(ctx context.Context) (vaultJSON, error) {
	// Each is measured after the one that feeds it, so that zeros mean that every counted event is dealt with.
	v := vaultJSON{Spooled: h.Trust.Custody().Spool.Events}
	if h.Trust.Current().CannotRead {
		return v, nil
	}
	events, err := vault.Count(ctx, h.DB)
	var backlog vault.Backlog
	if err == nil {
		backlog, err = vault.ReadBacklog(ctx, h.DB)
	}
	if err == nil {
		v.Events, v.Depth, v.Dead, v.OldestAgeS = &events, &backlog.Depth, &backlog.Dead, new(int64(backlog.OldestAge(h.Now())/time.Second))
	} else if server.IsOutage(err) {
		err = nil
	}
	return v, err
}

func (h *Handlers) apiStatus(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	verdict := h.Trust.Check(r.Context())
	measured, err := h.measureVault(r.Context())
	if err != nil {
		return err
	}
	reply := statusJSON{
		Trust:   templates.TrustWord(verdict.AnyStale()),
		Reasons: make([]reasonJSON, len(verdict.Reasons)),
		Vault:   measured,
	}
	directory := h.Practice.Current()
	for i, reason := range verdict.Reasons {
		reply.Reasons[i] = reasonJSON{
			Code: reason.Code, Site: server.NullText(directory.Site(reason.SiteID).Slug), Source: server.NullText(reason.Source),
			Since: server.NullTime(reason.Since), Message: reason.Message, Remedy: reason.Remedy,
		}
	}
	return server.SendJSON(w, http.StatusOK, reply)
}
