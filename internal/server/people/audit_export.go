package people

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/table"
	"callvault/internal/server"
)

const (
	csvType          = "text/csv; charset=utf-8"
	auditExportBatch = 2000
)

var auditColumns = []string{"line", "time", "who", "via", "address", "action", "action_code", "detail", "result"}

// auditExport sends every line that the page's filters match, newest first, with one batch in memory at a time.
func (h *Handlers) auditExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := context.WithTimeout(r.Context(), server.RequestTimeout)
	defer cancel()
	q, err := h.readAuditQuery(w, r.WithContext(ctx), v)
	if err != nil {
		return err
	}
	out := &server.Download{W: w, Name: "audit-log-" + q.now.Format(time.DateOnly) + ".csv", MediaType: csvType}
	file := table.NewWriter(out, auditColumns)
	return h.SendDownload(r, v, out, func(ctx context.Context) error {
		for more := true; more; {
			var entries []audit.Entry
			if entries, more, err = audit.Search(ctx, h.DB, q.filter, auditExportBatch); err != nil {
				return err
			}
			for _, e := range entries {
				q.filter.BeforeID = e.ID
				err := file.Write([]string{
					strconv.FormatInt(e.ID, 10), e.At.In(q.now.Location()).Format(time.RFC3339), e.Actor, string(e.Via), e.Address,
					audit.ActionName(e.Action), e.Action, e.Detail, string(e.Outcome),
				})
				if err != nil {
					return err
				}
			}
		}
		return file.Close()
	}, func() {
		_, _ = file.Write([]string{"This export broke off here, and is incomplete."}), file.Close() // The reader may be gone.
	})
}
