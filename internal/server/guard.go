package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
)

// The usual limits on a request.
const (
	BodyLimit      = 64 << 10
	RequestTimeout = 20 * time.Second
	// ViewerTimeout is short because this lookup is what first meets a frozen database.
	ViewerTimeout = 5 * time.Second
)

// guard wraps a route in everything that must hold before its handler runs.
func (s *Server) guard(rt Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		if !rt.Stream {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, RequestTimeout)
			defer cancel()
		}
		r = r.WithContext(withAuditEntry(ctx))
		r.Body = http.MaxBytesReader(w, r.Body, cmp.Or(rt.BodyLimit, BodyLimit))

		v, refusal := s.admit(r, rt)
		serve := func(w http.ResponseWriter, r *http.Request) { s.serveRoute(w, r, rt, v, refusal) }
		if err := s.serveOnce(w, r, rt, refusal, serve); err != nil {
			s.fail(w, r, v, err)
		}
	})
}

// serveRoute runs the handler, or answers with the error that admit gave.
func (s *Server) serveRoute(w http.ResponseWriter, r *http.Request, rt Route, v auth.Viewer, err error) {
	switch {
	case err == nil && (rt.Audit == "" || s.auditedLately(r, rt, v)):
		err = rt.Handle(w, r, v)
	case err == nil:
		err = s.audited(w, r, rt, v)
		s.saveRemovals(r, v)
	case rt.Audit != "" && errors.Is(err, ErrForbidden):
		s.record(r, s.auditLine(r, rt, v, audit.Refused))
	}
	if err != nil {
		s.fail(w, r, v, err)
	}
}

func (s *Server) admit(r *http.Request, rt Route) (auth.Viewer, error) {
	if s.crossOrigin.Check(r) != nil {
		return auth.Viewer{}, errCrossOrigin
	}
	if rt.MinRole == Anyone {
		return auth.Viewer{}, s.awaitRemovalsOnEntry(r)
	}
	recent, remembered := s.admins.recall(r, s.Now())
	remembered = remembered && rt.InOutage && recent.Role.AtLeast(rt.MinRole)
	if remembered && s.Trust.Current().CannotRead {
		return recent, nil
	}
	v, err := s.viewerAfterRemovals(r)
	if remembered && errors.Is(err, ErrUnavailable) {
		return recent, nil
	}
	if err == nil && v.IdleLock > 0 && byPerson(r) {
		v.LocksIn, err = s.noteUse(r, v)
	}
	if err == nil && !v.Role.AtLeast(rt.MinRole) {
		err = ErrForbidden
	}
	return v, err
}

// noteUse lets a request through when its use cannot be written, as on a full
// disk: the session then merely locks sooner.
func (s *Server) noteUse(r *http.Request, v auth.Viewer) (time.Duration, error) {
	left, err := s.Sessions.NoteUse(r)
	if err != nil && !errors.Is(err, auth.ErrLocked) {
		if !errors.Is(r.Context().Err(), context.Canceled) { // Leaving a page is no fault.
			s.Log.Warn("cannot put off the idle lock", "error", err)
		}
		return v.LocksIn, nil
	}
	return left, err
}

// Viewer says who is behind r, by its bearer token or else its session cookie.
// It asks the database every time and writes only a token's hourly use, so an open socket may call
// it again with a fresh context. auth.ErrAnonymous means that access has ended or locked;
// any other error means only that we cannot tell.
func (s *Server) Viewer(ctx context.Context, r *http.Request) (auth.Viewer, error) {
	ctx, cancel := context.WithTimeout(ctx, ViewerTimeout+s.Grace)
	defer cancel()
	var v auth.Viewer
	var err error
	if secret, ok := BearerToken(r); ok {
		v, err = s.Accounts.UseToken(ctx, secret)
	} else {
		v, err = s.Sessions.Viewer(ctx, r)
	}
	if err != nil && !errors.Is(err, auth.ErrAnonymous) {
		return auth.Viewer{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s.admins.note(r, v, s.Now())
	return v, err
}

// BearerToken ignores other schemes, which belong to a proxy in front of us.
func BearerToken(r *http.Request) (string, bool) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(secret), strings.EqualFold(scheme, "Bearer")
}
