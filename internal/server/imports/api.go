package imports

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
)

// flagsAsParams turns the command's flags, as messages name them, into the route's parameters.
var flagsAsParams = strings.NewReplacer(
	"--tz America", "tz=America", "--region US", "region=US", "--date-order dmy", "date_order=dmy", "--date-order mdy", "date_order=mdy",
	"--tz", "tz", "--site", "site", "--region", "region", "--date-order", "date_order",
)

type importJSON struct {
	importer.Import
	State string   `json:"state"`
	Notes []string `json:"notes"`
}

type questionJSON struct {
	Error    string          `json:"error"`
	Columns  []string        `json:"columns"`
	Proposal layout.Proposal `json:"proposal"`
}

func importAsJSON(i importer.Import) importJSON {
	reply := importJSON{Import: i, State: "done", Notes: append([]string{}, i.Notes()...)}
	if i.UndoneAt != nil {
		reply.State = "undone"
	} else if i.Waiting > 0 {
		reply.State = "working"
	}
	return reply
}

func (h *Handlers) apiUpload(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := server.ReadAPIParams(r, "tz", "site", "date_order", "region", "name", "column", "word")
	if err != nil {
		return err
	}
	if len(params.Values["site"]) > 1 {
		return server.BadParam("site", "give it only once")
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return refusal.Invalid("send the file itself as the body, not in a form; with curl that is --data-binary @FILE")
	}
	stored, err := h.store(w, r, v, func() (upload, error) {
		u := upload{body: r.Body, name: params.Get("name"), Options: readOptions(params.Values)}
		u.Columns, u.Words = params.Values["column"], params.Values["word"]
		return u, nil
	})
	if q, ok := errors.AsType[*layout.QuestionError](err); ok && refusal.Is(err, refusal.KindInvalid) {
		return server.SendJSON(w, http.StatusBadRequest, questionJSON{
			Error:   "nothing was imported: " + q.Summary() + "; check the parameters in proposal, replace any ?, and send the file again with them",
			Columns: q.Columns, Proposal: q.Proposal(),
		})
	}
	if refused, ok := refusal.As(err); ok && refused.Kind == refusal.KindInvalid {
		return refusal.Invalid("nothing was imported: %s", flagsAsParams.Replace(refused.Words()))
	}
	if err != nil {
		return err
	}
	w.Header().Set("Location", fmt.Sprintf("/api/v1/imports/%d", stored.ID))
	return server.SendJSON(w, http.StatusAccepted, importAsJSON(stored))
}

func (h *Handlers) apiGet(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	found, err := h.importInPath(r)
	if err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, importAsJSON(found))
}

func (h *Handlers) apiUndo(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	undone, err := h.undoInPath(w, r, v)
	if err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, importAsJSON(undone))
}

func (h *Handlers) apiList(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	recent, err := importer.Recent(r.Context(), h.DB)
	if err != nil {
		return err
	}
	replies := make([]importJSON, len(recent))
	for n, i := range recent {
		replies[n] = importAsJSON(i)
	}
	return server.SendJSON(w, http.StatusOK, map[string][]importJSON{"imports": replies})
}
