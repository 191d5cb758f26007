package ringcentralsim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/sim"
)

type subscriptionJSON struct {
	ID          string           `json:"id"`
	Status      string           `json:"status"`
	Created     string           `json:"creationTime"`
	Expires     string           `json:"expirationTime"`
	SecondsLeft int              `json:"expiresIn"`
	Filters     []string         `json:"eventFilters"`
	Disabled    []disabledFilter `json:"disabledFilters,omitempty"`
	Mode        deliveryMode     `json:"deliveryMode"`
	Blacklisted *blacklisting    `json:"blacklistedData,omitempty"`
}

type disabledFilter struct {
	Filter string `json:"filter"`
	Reason string `json:"reason"`
}

type deliveryMode struct {
	Transport string `json:"transportType"`
	Address   string `json:"address"`
	Token     string `json:"verificationToken,omitempty"` // never returned
}

type blacklisting struct {
	Reason string `json:"reason"`
	At     string `json:"blacklistedAt"`
}

func (c *Carrier) describe(s *subscription) subscriptionJSON {
	now := c.opt.Now()
	out := subscriptionJSON{
		ID: s.id, Status: "Active", Created: stamp(s.created), Expires: stamp(s.expires), SecondsLeft: int(s.expires.Sub(now).Seconds()),
		Filters: s.filters, Mode: deliveryMode{Transport: "WebHook", Address: s.address},
	}
	for _, filter := range s.disabled {
		out.Disabled = append(out.Disabled, disabledFilter{filter, "InsufficientPermissions"})
	}
	if c.barred(s, now) {
		out.Status, out.Blacklisted = "Blacklisted", &blacklisting{s.reason, stamp(s.blacklisted)}
	}
	return out
}

func (c *Carrier) createSubscription(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Filters []string     `json:"eventFilters"`
		Seconds int32        `json:"expiresIn"`
		Mode    deliveryMode `json:"deliveryMode"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Mode.Transport != "WebHook" || asked.Seconds < 0 {
		refuse(w, http.StatusBadRequest, "CMN-101", "Bad subscription")
		return
	}
	if len(asked.Filters) == 0 || slices.ContainsFunc(asked.Filters, func(f string) bool { return !strings.HasPrefix(f, "/restapi/v1.0/") }) {
		refuse(w, http.StatusBadRequest, "SUB-508", "Bad event filter")
		return
	}
	if c.refusesFilters(w, asked.Filters) {
		return
	}
	if code := c.handshake(r.Context(), asked.Mode.Address, asked.Mode.Token); code != "" {
		refuse(w, http.StatusBadRequest, code, "The address failed its check")
		return
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unexpired()) >= c.opt.MaxSubscriptions {
		refuse(w, http.StatusForbidden, "SUB-505", "Too many subscriptions")
		return
	}
	life := cmp.Or(time.Duration(asked.Seconds)*time.Second, 7*24*time.Hour)
	sim.Reply(w, http.StatusOK, c.describe(c.subscribe(asked.Mode.Address, asked.Mode.Token, asked.Filters, life)))
}

func (c *Carrier) listSubscriptions(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	sim.Reply(w, http.StatusOK, map[string][]subscriptionJSON{"records": sim.Render(c.unexpired(), c.describe)})
}

// named returns the subscription in the request's path, or answers 404 and returns nil.
func (c *Carrier) named(w http.ResponseWriter, r *http.Request) *subscription {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.unexpired() {
		if s.id == r.PathValue("id") {
			return s
		}
	}
	notFound(w, r)
	return nil
}

func (c *Carrier) showSubscription(w http.ResponseWriter, r *http.Request) {
	if s := c.named(w, r); s != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		sim.Reply(w, http.StatusOK, c.describe(s))
	}
}

// renewSubscription does not lift a blacklisting.
func (c *Carrier) renewSubscription(w http.ResponseWriter, r *http.Request) {
	s := c.named(w, r)
	if s == nil {
		return
	}
	if c.opt.HandshakeOnRenewal {
		if code := c.handshake(r.Context(), s.address, s.token); code != "" {
			refuse(w, http.StatusBadRequest, code, "The address failed its check")
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.expires = c.opt.Now().Add(s.grant)
	sim.Reply(w, http.StatusOK, c.describe(s))
}

func (c *Carrier) deleteSubscription(w http.ResponseWriter, r *http.Request) {
	if s := c.named(w, r); s != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		s.expires = c.opt.Now()
		w.WriteHeader(http.StatusNoContent)
	}
}
