package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/access/auth"
)

// downloadStall is how long a download waits on a reader that takes nothing. One that keeps reading has no limit.
const downloadStall = 30 * time.Second

// Download is a long reply that begins only with its first bytes, so that an early failure can still be an ordinary error.
type Download struct {
	W               http.ResponseWriter
	Name, MediaType string
	Header          map[string]string // any more

	begun, broken bool
}

func (d *Download) Write(p []byte) (n int, err error) {
	if !d.begun {
		d.begun = true
		d.W.Header().Set("Content-Type", d.MediaType)
		d.W.Header().Set("Content-Disposition", `attachment; filename="`+d.Name+`"`)
		for name, value := range d.Header {
			d.W.Header().Set(name, value)
		}
	}
	// The server's own deadline is for a whole reply, and would cut a long one short.
	if err = http.NewResponseController(d.W).SetWriteDeadline(time.Now().Add(downloadStall)); err == nil {
		n, err = d.W.Write(p)
	}
	if err != nil {
		d.broken = true
		return n, fmt.Errorf("send the export: %w", err)
	}
	return n, nil
}

// SendDownload runs write, which fills out, for as long as the viewer keeps their access.
// If it fails part of the way through, abandon marks the file as incomplete.
func (s *Server) SendDownload(r *http.Request, v auth.Viewer, out *Download, write func(context.Context) error, abandon func()) error {
	allowed, stop := s.WhileAllowed(r, v)
	defer stop()
	err := write(allowed)
	if err != nil && errors.Is(context.Cause(allowed), ErrAccessLost) {
		err = ErrAccessLost
	}
	if err == nil || !out.begun {
		return err
	}
	if !out.broken && allowed.Err() == nil {
		s.Log.Error("an export failed part of the way through", "error", err)
	}
	// The 200 has gone. Cutting the connection tells the client, and abandon
	// tells whoever opens the file that it saved all the same.
	abandon()
	_ = http.NewResponseController(out.W).Flush() // The reader may be gone.
	panic(http.ErrAbortHandler)
}
