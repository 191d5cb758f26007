package auth

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	ann      = "ann@example.org"
	password = "a long enough password"
)

var allSites = practice.Scope{All: true}

// fixture is a database with one manager, ann, and a clock that only the test moves.
type fixture struct {
	*Accounts
	t        *testing.T
	pool     *pgxpool.Pool
	sessions *Sessions
	elapsed  atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, pool: pgtest.Pool(t)}
	start := time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)
	f.Accounts = NewAccounts(f.pool, func() time.Time { return start.Add(time.Duration(f.elapsed.Load())) })
	f.HashCheaply()
	f.sessions = NewSessions(f.Accounts, false)
	f.must(f.AddUser(t.Context(), ann, password, Manager, allSites))
	return f
}

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) want(err, want error) {
	f.t.Helper()
	if !errors.Is(err, want) {
		f.t.Fatalf("got %v, want %v", err, want)
	}
}

func (f *fixture) addSite(slug string) int32 {
	f.t.Helper()
	var id int32
	f.must(f.pool.QueryRow(f.t.Context(), `INSERT INTO sites (slug, name, zone, hours, target_s, short_s, created_at)
		VALUES ($1, $1, 'UTC', 'always', 60, 5, now()) RETURNING id`, slug).Scan(&id))
	return id
}

func (f *fixture) count(query string, args ...any) int {
	f.t.Helper()
	var n int
	f.must(f.pool.QueryRow(f.t.Context(), query, args...).Scan(&n))
	return n
}

// browser keeps cookies. Its address is only a label on requests that never leave the process.
type browser struct {
	f       *fixture
	address string
	cookies map[string]*http.Cookie
}

func (f *fixture) browser(address string) *browser {
	return &browser{f: f, address: address, cookies: map[string]*http.Cookie{}}
}

func (f *fixture) signedIn() *browser {
	f.t.Helper()
	b := f.browser("192.0.2.1")
	f.must(b.signIn(ann, password))
	return b
}

func (b *browser) request() *http.Request {
	r := httptest.NewRequestWithContext(b.f.t.Context(), http.MethodPost, "/login", nil)
	r.RemoteAddr = b.address + ":50000"
	for _, cookie := range b.cookies {
		r.AddCookie(cookie)
	}
	return r
}

func (b *browser) keep(w *httptest.ResponseRecorder) {
	for _, line := range w.Header().Values("Set-Cookie") {
		if cookie, err := http.ParseSetCookie(line); err == nil {
			b.cookies[cookie.Name] = cookie
		}
	}
}

func (b *browser) signIn(email, password string) error {
	w := httptest.NewRecorder()
	defer b.keep(w)
	return b.f.sessions.SignIn(w, b.request(), email, password)
}

func (b *browser) viewer() (Viewer, error) {
	return b.f.sessions.Viewer(b.f.t.Context(), b.request())
}
