package calls

import (
	"net/http"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/server"
)

// callerLimitDefault is the most that any list gives, so that nearly every caller takes one request.
const callerLimitDefault = 1000

type callerJSON struct {
	Calls    []callJSON `json:"calls"`
	Notes    []noteJSON `json:"notes"`
	Marks    []markJSON `json:"marks"`
	Complete bool       `json:"complete"`
	Gaps     []gapJSON  `json:"gaps"`
	AllSites bool       `json:"all_sites"`
	Next     *string    `json:"next"`
}

type noteJSON struct {
	At          *string           `json:"at"`
	Site        *string           `json:"site"`
	Call        uuid.UUID         `json:"call"`
	Kind        string            `json:"kind"`
	Outcome     *callback.Outcome `json:"outcome"`
	Note        string            `json:"note"`
	By          string            `json:"by"`
	ByName      string            `json:"by_name"`
	PutOffUntil *string           `json:"put_off_until"`
	ToPerson    *string           `json:"to_person"`
	ToSite      *string           `json:"to_site"`
}

type gapJSON struct {
	Site     string          `json:"site"`
	From     string          `json:"from"`
	To       string          `json:"to"`
	Standing report.Standing `json:"standing"`
}

func (h *CallerHandlers) apiCaller(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, "number", "from", "to", "limit", "cursor")
	if err != nil {
		return err
	}
	if err := takeNumberHeader(r, params); err != nil {
		return err
	}
	var q caller.Query
	if q.Range, err = params.CallRange(directory, v); err != nil {
		return err
	}
	if q.Number, err = caller.WholeNumber(params.Get("number"), directory, q.Sites); err != nil {
		return err
	}
	limit := int32(callerLimitDefault)
	if params.Get("limit") != "" {
		if limit, err = params.Limit(); err != nil {
			return err
		}
	}
	cursor, err := report.ParseCursor(params.Get("cursor"))
	if err != nil {
		return server.ErrBadCursor
	}
	history, err := h.Callers.Read(r.Context(), q, cursor, limit)
	if err != nil {
		return err
	}
	if err := h.auditCaller(r, q, history, uuid.Nil); err != nil {
		return err
	}
	if err := h.Reports.AddPatients(r.Context(), v.Scope, history.Calls); err != nil {
		return err
	}
	coverage, err := h.Callers.Coverage(r.Context(), q.Range)
	if err != nil {
		return err
	}
	people, err := h.Accounts.Names(r.Context())
	if err != nil {
		return err
	}
	marks, _, err := h.marksOf(r.Context(), q, v.Scope)
	if err != nil {
		return err
	}

	reply := callerJSON{
		Calls: make([]callJSON, len(history.Calls)), Notes: []noteJSON{}, Marks: marksAsJSON(marks, directory), Gaps: gapsOf(coverage),
		Complete: coverage.Complete() && !history.ActionsCut, AllSites: coversAllSites(directory, v.Scope), Next: server.NullText(history.Next.String()),
	}
	for i, c := range history.Calls {
		reply.Calls[i] = newCallJSON(c, directory)
	}
	for _, a := range history.Actions {
		if !a.IsClaim() {
			reply.Notes = append(reply.Notes, noteJSON{
				At: server.NullTime(a.At), Site: server.NullText(directory.Site(a.SiteID).Slug), Call: a.CallID,
				Kind: a.Kind, Outcome: server.NullText(a.Outcome), Note: a.Text, By: a.By, ByName: people.Of(a.By),
				PutOffUntil: server.NullTime(a.PutOffUntil), ToPerson: server.NullText(a.To.Person), ToSite: server.NullText(directory.Site(a.To.SiteID).Slug),
			})
		}
	}
	return server.SendJSON(w, http.StatusOK, reply)
}

func gapsOf(coverage caller.Coverage) []gapJSON {
	gaps := []gapJSON{}
	for _, site := range coverage.Sites {
		for _, run := range site.Runs {
			if run.IsGap() {
				gaps = append(gaps, gapJSON{Site: site.Site.SlugOrUnassigned(), From: run.From.String(), To: run.To.String(), Standing: run.Standing})
			}
		}
	}
	return gaps
}
