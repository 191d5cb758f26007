package server

import (
	"crypto/sha256"
	"maps"
	"net/http"
	"sync"
	"time"

	"callvault/internal/auth"
)

const adminRemembered = time.Hour

// recentAdmins lets someone who was an admin here within the hour see the
// status while the database, which knows who is who, is away. That is when it
// is most needed, and it shows nothing of any caller.
type recentAdmins struct {
	mu   sync.Mutex
	seen map[[sha256.Size]byte]recentAdmin
}

type recentAdmin struct {
	auth.Viewer
	at time.Time
}

func credentialsOf(r *http.Request) [sha256.Size]byte {
	return sha256.Sum256([]byte(r.Header.Get("Authorization") + "\n" + r.Header.Get("Cookie")))
}

// note records what the database has just said of a request's credentials.
func (a *recentAdmins) note(r *http.Request, v auth.Viewer, now time.Time) {
	key := credentialsOf(r)
	a.mu.Lock()
	defer a.mu.Unlock()
	if delete(a.seen, key); v.Role != auth.Admin {
		return
	}
	if a.seen == nil {
		a.seen = map[[sha256.Size]byte]recentAdmin{}
	}
	maps.DeleteFunc(a.seen, func(_ [sha256.Size]byte, old recentAdmin) bool { return now.Sub(old.at) > adminRemembered })
	a.seen[key] = recentAdmin{v, now}
}

func (a *recentAdmins) recall(r *http.Request, now time.Time) (auth.Viewer, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	admin, ok := a.seen[credentialsOf(r)]
	return admin.Viewer, ok && now.Sub(admin.at) <= adminRemembered
}
