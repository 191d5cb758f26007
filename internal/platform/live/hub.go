// Package live keeps pages current over websockets. It knows nothing of calls.
//
// Every message is HTML: one or more elements, each of which replaces the
// element with the same id. The first message is the whole page, and later ones
// hold only what changed. Nothing is queued: a socket that falls behind skips
// to the newest page, and one that stops reading is dropped.
package live

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// The answers with which a Recheck ends a socket.
var (
	ErrSignedOut     = errors.New("signed out")
	ErrAccessChanged = errors.New("access changed")
)

// Recheck reports whether a viewer may keep a socket. Errors other than
// ErrSignedOut and ErrAccessChanged leave it open: when the database is away,
// the socket is how the viewer learns of it.
type Recheck func(context.Context) error

// Options configures a Hub. Zero values get defaults.
type Options struct {
	PublicURL    string // a page from this origin may connect, whatever a proxy does to Host
	Now          func() time.Time
	RecheckEvery time.Duration
	WriteTimeout time.Duration
	MaxSockets   int // 0 for no limit
}

const (
	recheckEveryDefault = 4 * time.Second
	writeTimeoutDefault = 10 * time.Second

	// beatLife is how long after Beat a socket may still pass the heartbeat on.
	beatLife = 3 * time.Second
)

// Hub owns the open sockets.
type Hub struct {
	opts     Options
	origin   string
	upgrader websocket.Upgrader
	closing  context.Context
	close    context.CancelFunc
	sockets  sync.WaitGroup

	mu    sync.Mutex
	open  int
	beat  beat
	beats signal
}

type beat struct {
	serial uint64
	at     time.Time
}

// NewHub returns a hub with no sockets.
func NewHub(opts Options) *Hub {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.RecheckEvery = cmp.Or(opts.RecheckEvery, recheckEveryDefault)
	opts.WriteTimeout = cmp.Or(opts.WriteTimeout, writeTimeoutDefault)

	h := &Hub{opts: opts}
	if public, err := url.Parse(opts.PublicURL); err == nil && public.Host != "" {
		h.origin = originOf(public)
	}
	h.closing, h.close = context.WithCancel(context.Background())
	h.upgrader = websocket.Upgrader{
		HandshakeTimeout: opts.WriteTimeout,
		ReadBufferSize:   readLimit,
		WriteBufferPool:  &sync.Pool{},
		CheckOrigin:      h.allowsOrigin,
	}
	return h
}

// Serve upgrades a request whose viewer is already authenticated, and sends it
// the feed until either side closes.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, feed *Feed, recheck Recheck) {
	if refusal := h.reserve(); refusal != "" {
		w.Header().Set("Connection", "close")
		http.Error(w, refusal, http.StatusServiceUnavailable)
		return
	}
	defer h.release()

	conn, err := h.upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	s := socket{hub: h, conn: conn, feed: feed, recheck: recheck}
	s.run(h.closing) //nolint:contextcheck // A socket outlives its request's deadline and cached session.
}

// Beat tells every socket that its feed is current. Call it only when that is
// known, since pages treat silence as a warning.
func (h *Hub) Beat() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.beat = beat{serial: h.beat.serial + 1, at: h.opts.Now()}
	h.beats.raise()
}

// Sockets returns how many sockets are open.
func (h *Hub) Sockets() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.open
}

// Close ends every socket, which http.Server.Shutdown does not, and refuses new ones.
func (h *Hub) Close() {
	h.mu.Lock()
	h.close()
	h.mu.Unlock()
	h.sockets.Wait()
}

// lastBeat returns the latest Beat, and a channel that the next one closes.
func (h *Hub) lastBeat() (beat, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.beat, h.beats.wait()
}

// reserve returns why there is no room for another socket, or "" if it has taken some.
func (h *Hub) reserve() (refusal string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil {
		return "Callvault is shutting down."
	}
	if h.opts.MaxSockets > 0 && h.open >= h.opts.MaxSockets {
		return "Too many boards are open. Close some, or raise the server's limit on open files."
	}
	h.open++
	h.sockets.Add(1)
	return ""
}

func (h *Hub) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.open--
	h.sockets.Done()
}

// allowsOrigin stops another site's page from using a viewer's cookie. Browsers
// always send Origin, so a request without one is a program with its own token.
func (h *Hub) allowsOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	if err != nil || origin.Host == "" {
		return false
	}
	return originOf(origin) == h.origin || strings.EqualFold(origin.Host, r.Host)
}

// originOf spells an origin as browsers do, without the scheme's own port.
func originOf(u *url.URL) string {
	port := ":80"
	if u.Scheme == "https" {
		port = ":443"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), port)
}
