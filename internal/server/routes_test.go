package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/sim"
)

const public auth.Role = ""

// leastRoles is written out apart from the routing table, so that adding or
// opening a route takes two deliberate edits.
var leastRoles = map[string]auth.Role{
	"/":            public,
	"GET /login":   public,
	"POST /login":  public,
	"POST /logout": public,
	"GET /healthz": public,
	"GET /readyz":  public,
	"GET /static/": public,

	"GET /login/code": public, "POST /login/code": public, "GET /password/{token}": public, "POST /password/{token}": public,
	"GET /account": auth.Staff, "POST /account": auth.Staff,
	"GET /account/totp": auth.Staff, "POST /account/totp": auth.Staff,
	"GET /account/totp/off": auth.Staff, "POST /account/totp/off": auth.Staff,
	"GET /account/totp/codes": auth.Staff, "POST /account/totp/codes": auth.Staff,

	"GET /ws":            auth.Display,
	"GET /{$}":           auth.Staff,
	"GET /calls":         auth.Staff,
	"GET /calls/{id}":    auth.Staff,
	"POST /demo/feed":    auth.Staff,
	"GET /status":        auth.Admin,
	"POST /status/sweep": auth.Admin,

	"GET /api/v1/live":            auth.Display,
	"GET /api/v1/calls":           auth.Staff,
	"GET /api/v1/calls/{id}":      auth.Staff,
	"GET /api/v1/calls.csv":       auth.Manager,
	"GET /api/v1/report":          auth.Manager,
	"GET /api/v1/status":          auth.Admin,
	"GET /api/v1/events":          auth.Admin,
	"GET /api/v1/events/{id}/raw": auth.Admin,
}

// visitor is a client with a role. All but admins have only the north site.
type visitor struct {
	client
	name string
	role auth.Role
}

func (c *clinic) visitors(t *testing.T) []visitor {
	t.Helper()
	nobody := stranger(t, c.App)
	visitors := []visitor{{nobody, "nobody", public}}
	for _, role := range auth.Roles {
		sites := []practice.Site{c.north}
		if role == auth.Admin {
			sites = nil
		}
		visitors = append(visitors, visitor{nobody.bearing(c.AddToken(string(role), role, sites...)), string(role) + " token", role})
		if role != auth.Display {
			email := string(role) + "@example.org"
			c.AddUser(email, role, sites...)
			visitors = append(visitors, visitor{nobody.signedInAs(email), string(role) + " user", role})
		}
	}
	return visitors
}

// visit requests a route about one call. Of the socket it returns the first board.
func (v visitor) visit(pattern string, about sim.Call, query string) reply {
	v.t.Helper()
	method, path, found := strings.Cut(pattern, " ")
	if !found {
		method, path = http.MethodGet, "/no-such-page"
	}
	path = strings.NewReplacer("{$}", "", "sites/{site}", "sites/north", "events/{id}", "events/1", "{id}", recordID(about)).Replace(path) + query
	if pattern != "GET /ws" {
		return v.do(method, path, "")
	}
	conn, resp, err := websocket.DefaultDialer.DialContext(v.t.Context(), "ws"+strings.TrimPrefix(v.base, "http")+path, v.header)
	if resp == nil {
		v.t.Fatalf("open the socket: %v", err)
	}
	_ = resp.Body.Close()
	if err != nil {
		return reply{status: resp.StatusCode}
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	for {
		_, message, err := conn.ReadMessage()
		if err != nil {
			v.t.Fatalf("read the socket: %v", err)
		}
		if strings.Contains(string(message), "data-site") {
			return reply{status: http.StatusOK, body: string(message)}
		}
	}
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	for _, pattern := range server.Patterns() {
		if _, listed := leastRoles[pattern]; !listed {
			leastRoles[pattern] = auth.Admin
		}
	}
	c := newClinic(t)
	for _, v := range c.visitors(t) {
		for pattern, least := range leastRoles {
			if pattern == "POST /login" || pattern == "POST /logout" {
				continue // They change who the visitor is, and have tests of their own.
			}
			want := http.StatusOK
			switch forPrograms := pattern == "GET /ws" || pattern == "GET /callbacks/ws" || strings.Contains(pattern, "/api/") || strings.HasSuffix(pattern, " /idle"); {
			case pattern == "GET /locked" || pattern == "POST /login/unlock":
				want = http.StatusSeeOther // Nobody here is locked.
			case pattern == "GET /wall/{token}":
				want = http.StatusNotFound // No sign-in stands in for the token.
			case pattern == "GET /locked/ws" || pattern == "GET /wall/{token}/ws":
				want = http.StatusUnauthorized
			case least != public && v.role == public && forPrograms:
				want = http.StatusUnauthorized
			case least != public && v.role == public:
				want = http.StatusSeeOther
			case least != public && !v.role.AtLeast(least):
				want = http.StatusForbidden
			case strings.Contains(pattern, " /account") && strings.HasSuffix(v.name, "token"):
				want = http.StatusBadRequest
			case pattern == "POST /calls":
				want = http.StatusSeeOther
			case pattern == "/" || pattern == "GET /static/" || pattern == "POST /demo/feed":
				want = http.StatusNotFound
			case pattern == "POST /callbacks" || pattern == "GET /callbacks/ws":
				want = http.StatusBadRequest // It is let in, and names no call or is no socket.
			case strings.Contains(pattern, "/import/{id}") || strings.Contains(pattern, "/imports/{id}"):
				want = http.StatusNotFound
			case pattern == "POST /import" || pattern == "POST /api/v1/imports":
				want = http.StatusBadRequest // It is let in, and brings no file.
			case pattern == "POST /status/sweep":
				want = http.StatusBadRequest // It is let in, and names no source.
			}
			got := v.visit(pattern, c.northAnswered, "")
			// An empty form or a made-up address may well be refused, but not for who sent it.
			madeUp := strings.HasPrefix(pattern, "POST") || strings.Contains(pattern, "{") && !strings.Contains(pattern, "calls/{id}")
			if got.status != want && (want != http.StatusOK || !madeUp || !letIn(got)) {
				t.Errorf("%s, %s: status %d, want %d", v.name, pattern, got.status, want)
			}
		}
	}
}

func letIn(r reply) bool {
	return r.status != http.StatusUnauthorized && r.status != http.StatusForbidden && r.status < http.StatusInternalServerError &&
		!strings.HasPrefix(r.header.Get("Location"), "/login")
}

// mentions matches whatever would give one of the calls away: its id or its caller's last four digits.
func mentions(words string, calls ...sim.Call) *regexp.Regexp {
	for _, c := range calls {
		words += fmt.Sprintf(`|%s|%s|(\b|555)%s\b`, recordID(c), c.ID, c.Patient[len(c.Patient)-4:])
	}
	return regexp.MustCompile(words)
}

func TestNoRouteLeaksAcrossSitesOrRoles(t *testing.T) {
	c := newClinic(t)
	elsewhere := mentions(`Southgate|Eastfield|Unassigned|"south\\?"`, c.southAnswered, c.southWaiting, c.unassigned)
	hidden := map[auth.Role][]*regexp.Regexp{
		public:       {elsewhere, mentions("Northside", c.northYesterday, c.northAnswered, c.northWaiting)},
		auth.Display: {elsewhere, mentions("Priya", c.northYesterday, c.northAnswered, c.northWaiting)},
		auth.Staff:   {elsewhere, mentions("2026-03-02T", c.northYesterday)},
		auth.Manager: {elsewhere},
	}
	queries := []string{"", "?site=south", "?site=north&site=south", "?site=unassigned", "?from=2026-03-01&to=2026-03-04"}
	for _, target := range []sim.Call{c.southAnswered, c.unassigned, c.northYesterday} {
		queries = append(queries, "?from=2026-03-01&number="+url.QueryEscape(target.Patient), "?provider_call_id="+target.ID)
	}
	// A page may repeat what was typed into its search form or address.
	echo := regexp.MustCompile(`<input [^>]*>|<a href="/login[^>]*>`)

	for _, v := range c.visitors(t) {
		sawElsewhere := map[string]bool{}
		for pattern := range leastRoles {
			if strings.HasPrefix(pattern, "POST") {
				continue
			}
			bodies := []string{v.visit(pattern, c.unassigned, "").body}
			// The socket takes no parameters, and each visit waits for a board to be drawn.
			if pattern != "GET /ws" {
				bodies = append(bodies, v.visit(pattern, c.northYesterday, "").body)
				for _, query := range queries {
					bodies = append(bodies, v.visit(pattern, c.southWaiting, query).body)
				}
			}
			all := echo.ReplaceAllString(strings.Join(bodies, "\n"), "")
			sawElsewhere[pattern] = elsewhere.MatchString(all)
			for _, secret := range hidden[v.role] {
				if leak := secret.FindString(all); leak != "" {
					t.Errorf("%s, %s: shown %q", v.name, pattern, leak)
				}
			}
		}
		// The search above proves nothing unless it finds those calls where they are allowed.
		for _, pattern := range []string{"GET /{$}", "GET /ws", "GET /calls", "GET /calls/{id}", "GET /api/v1/live", "GET /api/v1/calls"} {
			if v.role == auth.Admin && !sawElsewhere[pattern] {
				t.Errorf("%s, %s: shown no other site", v.name, pattern)
			}
		}
	}
}
