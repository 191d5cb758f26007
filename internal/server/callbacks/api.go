package callbacks

import (
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
)

type rowJSON struct {
	ID           uuid.UUID   `json:"id"`
	Number       *string     `json:"number"`
	Site         *string     `json:"site"`
	Attempts     int         `json:"attempts"`
	Since        *string     `json:"since"`
	AgeS         int64       `json:"age_s"`
	Calls        []uuid.UUID `json:"calls"`
	Tries        int         `json:"tries"`
	ClaimedBy    *string     `json:"claimed_by"`
	ClaimedUntil *string     `json:"claimed_until"`
	PutOffUntil  *string     `json:"put_off_until"`
	HandedTo     *string     `json:"handed_to"`
	PastTarget   bool        `json:"past_target"`
}

type listJSON struct {
	Callbacks     []rowJSON `json:"callbacks"`
	Next          *string   `json:"next"`
	WithheldToday int       `json:"withheld_today"`
	Trust         string    `json:"trust"`
}

// apiList gives the whole list unless a limit is asked for.
func (h *Handlers) apiList(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, "site", "group", "limit", "cursor")
	if err != nil {
		return err
	}
	sites, err := params.Sites(directory, v.Scope)
	if err != nil {
		return err
	}
	limit, err := params.Limit()
	if err != nil {
		return err
	}
	want := callback.Query{Scope: v.Scope, Sites: sites}
	if params.Get("limit") != "" {
		want.Limit = int(limit)
	}
	var ok bool
	if want.After, ok = callback.ParseCursor(params.Get("cursor")); !ok {
		return server.ErrBadCursor
	}
	list, err := h.Callbacks.View(r.Context(), want)
	if err != nil {
		return err
	}

	verdict := h.Trust.Current()
	reply := listJSON{
		Callbacks: []rowJSON{}, WithheldToday: list.WithheldToday,
		Trust: templates.TrustWord(slices.ContainsFunc(sites, func(site practice.Site) bool { return verdict.Stale(site.ID) })),
	}
	if list.Next != nil {
		reply.Next = new(list.Next.String())
	}
	for _, row := range list.Rows {
		reply.Callbacks = append(reply.Callbacks, rowAsJSON(row, directory.Site(row.SiteID), list.At))
	}
	return server.SendJSON(w, http.StatusOK, reply)
}

func rowAsJSON(row callback.Row, site practice.Site, now time.Time) rowJSON {
	return rowJSON{
		ID: row.ID(), Number: server.NullText(row.Number), Site: server.NullText(site.Slug), Attempts: len(row.Attempts),
		Since: server.NullTime(row.Since()), AgeS: int64(max(now.Sub(row.Since()), 0) / time.Second), Calls: row.CallIDs(), Tries: row.Tries(),
		ClaimedBy: server.NullText(row.Claim.By), ClaimedUntil: server.NullTime(row.Claim.Until),
		PutOffUntil: server.NullTime(row.PutOffUntil), HandedTo: server.NullText(row.HandedTo), PastTarget: site.PastCallbackTarget(row.Since(), now),
	}
}
