package ringcentralsim

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

// The rate-limit groups.
const (
	light  = "Light"
	medium = "Medium"
	heavy  = "Heavy"
	auth   = "Auth"
)

// group allows limit requests in any minute.
type group struct {
	limit     int
	recent    []time.Time
	penalised time.Time // until then
	requests  int
}

func newGroups() map[string]*group {
	return map[string]*group{light: {limit: 50}, medium: {limit: 40}, heavy: {limit: 10}, auth: {limit: 5}}
}

// Requests counts the requests made in a rate-limit group: Light, Medium, Heavy or Auth.
func (c *Carrier) Requests(group string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.groups[group].requests
}

func (c *Carrier) withinLimit(w http.ResponseWriter, name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	g, now := c.groups[name], c.opt.Now()
	g.requests++
	g.recent = slices.DeleteFunc(g.recent, func(t time.Time) bool { return now.Sub(t) >= time.Minute })
	w.Header().Set("X-Rate-Limit-Group", name)
	w.Header().Set("X-Rate-Limit-Limit", strconv.Itoa(g.limit))
	w.Header().Set("X-Rate-Limit-Window", "60")

	if len(g.recent) < g.limit && !now.Before(g.penalised) {
		g.recent = append(g.recent, now)
		w.Header().Set("X-Rate-Limit-Remaining", strconv.Itoa(g.limit-len(g.recent)))
		return true
	}
	// A request during the penalty starts it again.
	g.penalised = now.Add(time.Minute)
	c.breaches++
	w.Header().Set("X-Rate-Limit-Remaining", "0")
	if !c.opt.NoRetryAfter {
		w.Header().Set("Retry-After", "60")
	}
	refuse(w, http.StatusTooManyRequests, "CMN-301", "Too many requests")
	return false
}
