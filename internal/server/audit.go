package server

import (
	"context"
	"net/http"
)

type auditKey struct{}

// auditEntry is what a handler adds to its route's line in the audit log.
type auditEntry struct{ detail string }

func withAuditEntry(ctx context.Context) context.Context {
	return context.WithValue(ctx, auditKey{}, &auditEntry{})
}

// auditDetail says what the request acted on. It must hold no secret and no caller's number.
func auditDetail(r *http.Request, detail string) {
	r.Context().Value(auditKey{}).(*auditEntry).detail = detail
}
