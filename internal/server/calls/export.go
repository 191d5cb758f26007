package calls

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/exporter"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// exportStall is how long an export waits on a reader that takes nothing. One that keeps reading has no limit.
const exportStall = 30 * time.Second

// headerStretches keeps the lists of days well inside what a proxy takes as headers.
const headerStretches = 20

func (h *Handlers) apiExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := server.ReadAPIParams(r, server.CallFilterParams...)
	if err != nil {
		return err
	}
	return h.export(w, r, v, func(directory *practice.Directory) (report.Filter, error) { return readFilter(params, directory, v) })
}

// pageExport is the download behind the history page's buttons.
func (h *Handlers) pageExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return h.export(w, r, v, func(directory *practice.Directory) (report.Filter, error) { return h.exportFilter(r, v, directory) })
}

func (h *Handlers) export(w http.ResponseWriter, r *http.Request, v auth.Viewer, filterIn func(*practice.Directory) (report.Filter, error)) error {
	ctx, cancel := context.WithTimeout(r.Context(), server.RequestTimeout)
	defer cancel()
	directory, err := h.Directory(ctx)
	if err != nil {
		return err
	}
	filter, err := filterIn(directory)
	if err != nil {
		return err
	}
	export, err := exporter.Prepare(ctx, h.Reports, directory, filter)
	if err != nil {
		return err
	}

	out := &download{w: w, export: export, format: exporter.Format(path.Ext(r.URL.Path))}
	log := export.NewLog(out, out.format)
	allowed, stop := h.WhileAllowed(r, v)
	defer stop()
	if _, err = export.Write(allowed, log); err != nil && errors.Is(context.Cause(allowed), server.ErrAccessLost) {
		err = server.ErrAccessLost
	}
	if err == nil || !out.begun {
		return err
	}
	if !out.broken && allowed.Err() == nil {
		h.Log.Error("an export failed part of the way through", "error", err)
	}
	// The 200 has gone. Cutting the connection tells the client, and Abandon
	// tells whoever opens the file that it saved all the same.
	log.Abandon()
	_ = http.NewResponseController(w).Flush() // The reader may be gone.
	panic(http.ErrAbortHandler)
}

// download is a reply that begins only with its first bytes, so that an
// early failure can still be an ordinary error.
type download struct {
	w             http.ResponseWriter
	export        *exporter.Export
	format        exporter.Format
	begun, broken bool
}

func (d *download) Write(p []byte) (n int, err error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.format.MediaType())
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.export.FileName(d.format)+`"`)
		for name, standing := range map[string]report.Standing{"Callvault-Gaps": report.Gap, "Callvault-No-Data": report.NoData} {
			if days := d.export.Days(standing); len(days) > 0 {
				d.w.Header().Set(name, exporter.List(days, headerStretches))
			}
		}
	}
	// The server's own deadline is for a whole reply, and would cut a long one short.
	if err = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(exportStall)); err == nil {
		n, err = d.w.Write(p)
	}
	if err != nil {
		d.broken = true
		return n, fmt.Errorf("send the export: %w", err)
	}
	return n, nil
}
