package server_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

const public auth.Role = ""

// leastRoles is written out apart from the routing table, so that opening a route
// takes two deliberate edits. A route that is not listed must be for admins only.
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
	"GET /account/name": auth.Staff, "POST /account/name": auth.Staff,
	"GET /settings/names": auth.Manager, "POST /settings/names": auth.Manager,
	"GET /account/totp": auth.Staff, "POST /account/totp": auth.Staff,
	"GET /account/totp/off": auth.Staff, "POST /account/totp/off": auth.Staff,
	"GET /account/totp/codes": auth.Staff, "POST /account/totp/codes": auth.Staff,

	"GET /settings/people": auth.Manager, "POST /settings/people": auth.Manager,
	"GET /settings/people/{id}": auth.Manager, "POST /settings/people/{id}": auth.Manager,
	"GET /settings/people/{id}/link": auth.Manager, "POST /settings/people/{id}/link": auth.Manager,
	"GET /settings/people/{id}/remove": auth.Manager, "POST /settings/people/{id}/remove": auth.Manager,

	"GET /login/sso": public, "GET /login/sso/unlock": public, "GET /login/sso/return": public, "GET /password/{token}/sso": public,
	"GET /login/connect": public, "POST /login/connect": public, "GET /login/app": public, "POST /login/app": public,
	"GET /login/rescue/{token}": public, "POST /login/rescue/{token}": public,

	"GET /metrics": auth.Metrics,

	"GET /ws":         auth.Display,
	"GET /{$}":        auth.Staff,
	"GET /calls":      auth.Staff,
	"GET /calls/{id}": auth.Staff,
	"POST /demo/feed": auth.Staff,

	"GET /api/v1/live":       auth.Display,
	"GET /api/v1/staff":      auth.Staff,
	"GET /api/v1/calls":      auth.Staff,
	"GET /api/v1/calls/{id}": auth.Staff,
	"GET /api/v1/calls.csv":  auth.Manager,
	"GET /api/v1/report":     auth.Manager,
}

func leastRole(pattern string) auth.Role {
	if least, listed := leastRoles[pattern]; listed {
		return least
	}
	return auth.Admin
}

// visitor is a client with a role. All but admins and the metrics token have only the north site, one of them through its region.
type visitor struct {
	client
	name  string
	role  auth.Role
	token string
}

func (v visitor) mayUse(pattern string) bool {
	least := leastRole(pattern)
	// Spelt out, so that a fault in AtLeast cannot agree with itself.
	if least != public && (v.role == auth.Metrics || least == auth.Metrics) {
		return v.role == least || v.role == auth.Admin
	}
	if strings.Contains(pattern, " /settings/people") && v.token != "" {
		return v.role == auth.Admin // A manager invites only in person.
	}
	return least == public || v.role.AtLeast(least)
}

func (c *clinic) visitors(t *testing.T) []visitor {
	t.Helper()
	nobody := stranger(t, c.App)
	visitors := []visitor{{client: nobody, name: "nobody"}}
	for _, role := range auth.Roles {
		sites := []practice.Site{c.north}
		if role.AlwaysAllSites() {
			sites = nil
		}
		token := c.AddToken(string(role), role, sites...)
		visitors = append(visitors, visitor{nobody.bearing(token), string(role) + " token", role, token})
		if !role.TokenOnly() {
			email := string(role) + "@example.org"
			c.AddUser(email, role, sites...)
			visitors = append(visitors, visitor{client: nobody.signedInAs(email), name: string(role) + " user", role: role})
		}
	}
	const regional = "regional@example.org"
	if err := c.Accounts.AddUser(t.Context(), regional, apptest.Password, auth.Manager, c.RegionScope("Uptown")); err != nil {
		t.Fatal(err)
	}
	return append(visitors, visitor{client: nobody.signedInAs(regional), name: "manager of a region", role: auth.Manager})
}

// invite adds a member of staff who has yet to choose a password, and returns their id.
func (c *clinic) invite(name string, site practice.Site) (id string) {
	t := c.admin.t
	t.Helper()
	link, err := c.Accounts.Invite(t.Context(), newAddress(), name, auth.Staff, practice.Scope{Sites: []int32{site.ID}})
	if err == nil {
		err = c.Pool.QueryRow(t.Context(), "SELECT id::text FROM users WHERE email = $1", link.Email).Scan(&id)
	}
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func newAddress() string { return strings.ToLower(rand.Text()) + "@example.org" }

// target is what a request is about: one site, and things that belong to it.
type target struct {
	site    string
	call    sim.Call
	closure string
	person  string

	mark, dayNote string
}

// pathValues gives each path parameter, named with the segment before it, a value that belongs to the target.
func (v visitor) pathValues(about target) map[string]string {
	return map[string]string{
		"sites/{site}":       about.site,
		"calls/{id}":         recordID(about.call),
		"closures/{closure}": about.closure,
		"people/{id}":        about.person,
		"events/{id}":        "1",
		"wall/{token}":       v.token,
		"password/{token}":   v.token,
		"rescue/{token}":     v.token,
		"welcome/{secret}":   v.token,
	}
}

var pathParameter = regexp.MustCompile(`[^/]+/\{\w+(\.\.\.)?\}`)

// address turns a route's pattern into a request about the target.
func (v visitor) address(pattern string, about target) (method, path string) {
	v.t.Helper()
	method, path, found := strings.Cut(pattern, " ")
	if !found {
		return http.MethodGet, "/no-such-page"
	}
	return method, pathParameter.ReplaceAllStringFunc(strings.TrimSuffix(path, "{$}"), func(parameter string) string {
		value, known := v.pathValues(about)[parameter]
		// On an admin's route any value will do, since everyone else is refused before it is read.
		if !known && leastRole(pattern) != auth.Admin {
			v.t.Fatalf("%s is open to more than admins: add %q to pathValues, with a value that belongs to the target's site", pattern, parameter)
		}
		if value == "" {
			value = "999999"
		}
		segment, _, _ := strings.Cut(parameter, "/")
		return fmt.Sprintf("%s/%s", segment, value)
	})
}

// querySubjects names the target for the routes that take it in the query and not in the path.
var querySubjects = map[string]func(target) url.Values{}

// visit requests a route. The values go in the address of a GET and in the form of a POST.
func (v visitor) visit(pattern string, about target, values url.Values) reply {
	v.t.Helper()
	method, path := v.address(pattern, about)
	if method == http.MethodGet {
		if subject, needed := querySubjects[pattern]; needed && !values.Has("number") {
			given := values
			values = subject(about)
			maps.Copy(values, given)
		}
		return v.get(path + "?" + values.Encode())
	}
	return v.do(method, path, values.Encode())
}

func isSocket(pattern string) bool { return strings.HasSuffix(pattern, "/ws") }

func TestEveryRouteAsEveryRole(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, v := range c.visitors(t) {
		invited := c.invite("Northcolleague", c.north)
		for _, pattern := range patterns(c.App) {
			if pattern == "POST /login" || pattern == "POST /logout" {
				continue // They change who the visitor is, and have tests of their own.
			}
			got := v.visit(pattern, target{site: "north", call: c.northAnswered, person: invited}, nil)
			toSignIn := strings.HasPrefix(got.header.Get("Location"), "/login")
			var right bool
			switch {
			case pattern == "GET /wall/{token}" && v.role != auth.Display, pattern == "GET /password/{token}":
				right = got.status == http.StatusNotFound // No sign-in and no other token stands in for the link's own.
			case pattern == "GET /wall/{token}/ws" && v.role != auth.Display, pattern == "GET /locked/ws":
				right = got.status == http.StatusUnauthorized
			case leastRole(pattern) == public:
				right = got.status < http.StatusInternalServerError
			case v.role == public:
				right = got.status == http.StatusUnauthorized || toSignIn && !isSocket(pattern) && !strings.Contains(pattern, "/api/")
			case !v.mayUse(pattern):
				right = got.status == http.StatusForbidden
			case strings.Contains(pattern, " /account") && v.token != "":
				right = got.status == http.StatusBadRequest // A token has no account.
			case strings.HasPrefix(pattern, "GET") && !isSocket(pattern) && !pathParameter.MatchString(pattern):
				right = !toSignIn && got.status < http.StatusBadRequest
			default:
				// An empty form or a made-up id may well be refused, but not for who sent it.
				right = !toSignIn && got.status != http.StatusUnauthorized && got.status != http.StatusForbidden && got.status < http.StatusInternalServerError
			}
			if !right {
				t.Errorf("%s, %s: status %d, where leastRoles has the route as %q", v.name, pattern, got.status, leastRole(pattern))
			}
		}
	}
}
