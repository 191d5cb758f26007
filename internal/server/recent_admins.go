package server

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"callvault/internal/access/auth"
)

const adminRemembered = time.Hour

// recentAdmins lets someone who was an admin here within the hour see the
// status while the database, which knows who is who, is away. That is when it
// is most needed, and it shows nothing of any caller. A metrics token is remembered
// likewise, for /metrics.
type recentAdmins struct {
	mu   sync.Mutex
	seen map[credentials]recentAdmin
}

type recentAdmin struct {
	auth.Viewer
	at time.Time
}

// credentials are the headers that say who is behind a request.
type credentials struct{ authorization, cookie string }

func credentialsOf(r *http.Request) credentials {
	return credentials{r.Header.Get("Authorization"), r.Header.Get("Cookie")}
}

// note records what the database has just said of a request's credentials.
func (a *recentAdmins) note(r *http.Request, v auth.Viewer, now time.Time) {
	key := credentialsOf(r)
	a.mu.Lock()
	defer a.mu.Unlock()
	if delete(a.seen, key); !v.Role.AtLeast(auth.Metrics) {
		return
	}
	if a.seen == nil {
		a.seen = map[credentials]recentAdmin{}
	}
	a.seen[key] = recentAdmin{v, now}
}

// amend follows a change of role, without making the hour any longer.
func (a *recentAdmins) amend(key credentials, v auth.Viewer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if recent, ok := a.seen[key]; ok && v.Role.AtLeast(auth.Metrics) {
		recent.Role = v.Role
		a.seen[key] = recent
	} else {
		delete(a.seen, key)
	}
}

func (a *recentAdmins) recall(r *http.Request, now time.Time) (auth.Viewer, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	admin, ok := a.seen[credentialsOf(r)]
	return admin.Viewer, ok && now.Sub(admin.at) <= adminRemembered
}

// remembered drops those whose hour is over, and returns the rest.
func (a *recentAdmins) remembered(now time.Time) []credentials {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.seen, func(_ credentials, old recentAdmin) bool { return now.Sub(old.at) > adminRemembered })
	return slices.Collect(maps.Keys(a.seen))
}

// ForgetFormerAdmins asks the database about each admin who is remembered for an
// outage. Their access may have ended at another instance, or by a command.
func (s *Server) ForgetFormerAdmins(ctx context.Context) error {
	for _, c := range s.admins.remembered(s.Now()) {
		r := &http.Request{Header: http.Header{"Authorization": {c.authorization}, "Cookie": {c.cookie}}}
		v, err := s.viewerEvenIfLocked(ctx, r) // An idle screen cannot be unlocked in an outage.
		if err != nil && !errors.Is(err, auth.ErrAnonymous) {
			return err
		}
		s.admins.amend(c, v)
	}
	return nil
}
