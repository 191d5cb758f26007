package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"callvault/internal/platform/refusal"
)

// TakeLonger moves the server's deadlines, which suit a page and not a file.
func TakeLonger(w http.ResponseWriter, r *http.Request) (context.Context, context.CancelFunc) {
	deadline, control := time.Now().Add(importTimeout), http.NewResponseController(w)
	// These fail only on a connection that is gone, which the next read finds too.
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(RequestTimeout))
	return context.WithDeadline(r.Context(), deadline)
}

const (
	// importTimeout covers sending the largest file on a slow line, and storing it.
	importTimeout = 10 * time.Minute
	// importPatience is enough for an upload that a second click has just cancelled to let go.
	importPatience = 5 * time.Second
)

var ErrImportBusy = refusal.Conflict("Callvault checks one file at a time. Try again in a moment.").Titled("Another import is under way")

// AwaitImportSlot takes one of the slots, or gives up after importPatience.
func AwaitImportSlot(ctx context.Context, slots *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, importPatience)
	defer cancel()
	if slots.Acquire(ctx, 1) != nil {
		return ErrImportBusy
	}
	return nil
}
