package ringcentralsim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/sim"
)

const maxSessions = 5

type token struct {
	value   string
	expires time.Time
}

// EndSessions kills every access token, as a change of password does.
func (c *Carrier) EndSessions() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens = nil
}

func (c *Carrier) grant(w http.ResponseWriter, r *http.Request) {
	if !c.withinLimit(w, auth) {
		return
	}
	switch id, secret, _ := r.BasicAuth(); {
	case id != c.opt.ClientID || secret != c.opt.ClientSecret:
		refuse(w, http.StatusUnauthorized, "OAU-146", "Bad client credentials")
		return
	case r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || r.PostFormValue("assertion") != c.opt.JWT:
		refuse(w, http.StatusBadRequest, "OAU-473", "Bad grant")
		return
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.opt.Now()
	c.tokens = slices.DeleteFunc(c.tokens, func(t token) bool { return !t.expires.After(now) })
	if len(c.tokens) == maxSessions {
		if c.opt.EvictNewest {
			c.tokens = c.tokens[:maxSessions-1]
		} else {
			c.tokens = c.tokens[1:]
		}
	}
	t := token{fmt.Sprintf("access-%d", c.next()), now.Add(c.opt.TokenLife)}
	c.tokens = append(c.tokens, t)
	sim.Reply(w, http.StatusOK, struct {
		Token   string `json:"access_token"`
		Type    string `json:"token_type"`
		Seconds int    `json:"expires_in"`
		Owner   string `json:"owner_id"`
	}{t.value, "bearer", int(c.opt.TokenLife.Seconds()), ownerID})
}

func (c *Carrier) signedIn(w http.ResponseWriter, r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch i := slices.IndexFunc(c.tokens, func(t token) bool { return t.value == given }); {
	case i < 0:
		refuse(w, http.StatusUnauthorized, "OAU-213", "No such token")
	case !c.tokens[i].expires.After(c.opt.Now()):
		refuse(w, http.StatusUnauthorized, "OAU-128", "The token has expired")
	default:
		return true
	}
	return false
}
