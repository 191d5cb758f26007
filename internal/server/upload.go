package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"callvault/internal/platform/refusal"
)

// ExtendDeadline moves the server's deadlines, which suit a page and not a file.
func ExtendDeadline(w http.ResponseWriter, r *http.Request) (context.Context, context.CancelFunc) {
	deadline, control := time.Now().Add(longTimeout), http.NewResponseController(w)
	// These fail only on a connection that is gone, which the next read finds too.
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(RequestTimeout))
	return context.WithDeadline(r.Context(), deadline)
}

const (
	// longTimeout covers sending the largest file on a slow line, and storing it.
	longTimeout = 10 * time.Minute
	// uploadSlotWait is enough for an upload that a second click has just cancelled to let go.
	uploadSlotWait = 5 * time.Second
)

var errUploadBusy = refusal.Conflict("Callvault checks one file at a time. Try again in a moment.").Titled("Another import is under way")

// AwaitUploadSlot takes one of the slots, or gives up after uploadSlotWait.
func AwaitUploadSlot(ctx context.Context, slots *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, uploadSlotWait)
	defer cancel()
	if slots.Acquire(ctx, 1) != nil {
		return errUploadBusy
	}
	return nil
}
