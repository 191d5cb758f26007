package imports

import (
	"fmt"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
)

// flagsAsParams turns the command's flags, as messages name them, into the route's parameters.
var flagsAsParams = strings.NewReplacer(
	"--tz America", "tz=America", "--region US", "region=US", "--date-order dmy", "date_order=dmy", "--date-order mdy", "date_order=mdy",
	"--tz", "tz", "--site", "site", "--region", "region", "--date-order", "date_order",
)

type apiImportReply struct {
	importer.Import
	State string   `json:"state"`
	Notes []string `json:"notes"`
}

func apiImportOf(i importer.Import) apiImportReply {
	reply := apiImportReply{Import: i, State: "done", Notes: append([]string{}, i.Notes()...)}
	if i.UndoneAt != nil {
		reply.State = "undone"
	} else if i.Waiting > 0 {
		reply.State = "working"
	}
	return reply
}

func (h *Handlers) apiImportUpload(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := server.ReadAPIParams(r, "tz", "site", "date_order", "region", "name")
	if err != nil {
		return err
	}
	if len(params.Values["site"]) > 1 {
		return server.BadParam("site", "give it only once")
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return refusal.Invalid("send the file itself as the body, not in a form; with curl that is --data-binary @FILE")
	}
	stored, err := h.importFile(w, r, v, func() (upload, error) {
		return upload{body: r.Body, name: params.Get("name"), Options: importOptions(params.Values)}, nil
	})
	if refused, ok := refusal.As(err); ok && refused.Kind == refusal.KindInvalid {
		return refusal.Invalid("nothing was imported: %s", flagsAsParams.Replace(refused.Words()))
	}
	if err != nil {
		return err
	}
	w.Header().Set("Location", fmt.Sprintf("/api/v1/imports/%d", stored.ID))
	return server.SendJSON(w, http.StatusAccepted, apiImportOf(stored))
}

func (h *Handlers) apiImport(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	found, err := h.importInPath(r)
	if err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, apiImportOf(found))
}

func (h *Handlers) apiImportUndo(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	undone, err := h.undoImportInPath(w, r, v)
	if err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, apiImportOf(undone))
}

func (h *Handlers) apiImports(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	recent, err := importer.Recent(r.Context(), h.DB)
	if err != nil {
		return err
	}
	replies := make([]apiImportReply, len(recent))
	for n, i := range recent {
		replies[n] = apiImportOf(i)
	}
	return server.SendJSON(w, http.StatusOK, map[string][]apiImportReply{"imports": replies})
}
