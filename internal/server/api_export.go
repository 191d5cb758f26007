package server

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"time"

	"callvault/internal/auth"
	"callvault/internal/calllog"
	"callvault/internal/practice"
	"callvault/internal/report"
)

// exportStall is how long an export waits on a reader that takes nothing. One that keeps reading has no limit.
const exportStall = 30 * time.Second

func (s *Server) apiExport(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := readAPIParams(r, callFilterParams...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	directory, err := s.Practice.Refresh(ctx, s.Queries)
	if err != nil {
		return err
	}
	filter, err := params.callFilter(directory, v)
	if err != nil {
		return err
	}

	out := &download{w: w}
	log := calllog.NewWriter(out)
	err = writeCalls(log, s.Reports.Export(r.Context(), filter), directory)
	if err == nil || !out.begun {
		return err
	}
	if !out.broken && r.Context().Err() == nil {
		s.Log.Error("an export failed part of the way through", "error", err)
	}
	// The 200 has gone. Cutting the connection tells the client, and the last
	// line tells whoever opens the file that it saved all the same.
	log.Abandon()
	_ = http.NewResponseController(w).Flush() // The reader may be gone.
	panic(http.ErrAbortHandler)
}

func writeCalls(log *calllog.Writer, calls iter.Seq2[report.Record, error], directory *practice.Directory) error {
	for c, err := range calls {
		if err != nil {
			return err
		}
		err = log.Write(calllog.Row{
			ID: c.ID.String(), Source: c.Source, ProviderCallID: c.ProviderCallID,
			Site: directory.Site(c.SiteID).Slug, Queue: c.Queue,
			Direction: c.Direction, From: c.From, To: c.To,
			State: c.State, Outcome: c.Outcome, Inferred: c.Inferred, Agent: c.Agent,
			StartedAt: c.StartedAt, AnsweredAt: c.AnsweredAt, EndedAt: c.EndedAt,
			WaitS: c.WaitS, TalkS: c.TalkS, TotalS: c.TotalS,
			Settled: c.Settled, Recovered: c.Recovered,
		})
		if err != nil {
			return err
		}
	}
	return log.Close()
}

// download is a CSV reply that begins only with its first bytes, so that an
// early failure can still be an ordinary error.
type download struct {
	w             http.ResponseWriter
	begun, broken bool
}

func (d *download) Write(p []byte) (n int, err error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.w.Header().Set("Content-Disposition", `attachment; filename="calls.csv"`)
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
