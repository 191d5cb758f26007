package calls

import (
	"context"
	"net/http"
	"path"

	"callvault/internal/access/auth"
	"callvault/internal/insight/exporter"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
)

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

	format := exporter.Format(path.Ext(r.URL.Path))
	out := &server.Download{W: w, Name: export.FileName(format), MediaType: format.MediaType(), Header: map[string]string{}}
	for name, standing := range map[string]report.Standing{"Callvault-Gaps": report.Gap, "Callvault-No-Data": report.NoData} {
		if days := export.Days(standing); len(days) > 0 {
			out.Header[name] = exporter.List(days, headerStretches)
		}
	}
	log := export.NewLog(out, format)
	return h.SendDownload(r, v, out, func(ctx context.Context) error {
		_, err := export.Write(ctx, log)
		return err
	}, log.Abandon)
}
