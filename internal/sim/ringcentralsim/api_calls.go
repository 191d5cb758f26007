package ringcentralsim

import (
	"net/http"
	"slices"
	"time"

	"callvault/internal/sim"
)

// activeFor is how long active-calls keeps a call that has ended.
const activeFor = 2 * time.Minute

// entry is one record of the log, not yet rendered.
type entry struct {
	*sim.Call
	ringBack bool // the second record of a RingOut
	pickUp   bool // the record of a pick-up from park
}

func (c *Carrier) callLog(w http.ResponseWriter, r *http.Request) {
	now := c.opt.Now()
	to, okTo := dateParam(r, "dateTo", now)
	from, okFrom := dateParam(r, "dateFrom", to.Add(-24*time.Hour))
	if !okTo || !okFrom || from.After(to) {
		refuse(w, http.StatusBadRequest, "CMN-101", "Bad dateFrom or dateTo")
		return
	}
	entries := c.entries(from, to, func(script *sim.Call) bool {
		dated := script.Start
		if c.opt.WindowByEnd {
			dated = script.End()
		}
		if session := r.FormValue("telephonySessionId"); session != "" && session != script.ID {
			return false
		}
		return !dated.Before(from) && !dated.After(to) && now.Sub(script.End()) >= c.opt.LogLag
	})
	c.replyRecords(w, r, entries, now)
}

func (c *Carrier) activeCalls(w http.ResponseWriter, r *http.Request) {
	now := c.opt.Now()
	asOf := now.Add(-c.opt.ActiveLag)
	entries := c.entries(now.Add(-activeFor), asOf, func(script *sim.Call) bool { return now.Sub(script.End()) <= activeFor })
	c.replyRecords(w, r, entries, asOf)
}

func dateParam(r *http.Request, name string, fallback time.Time) (time.Time, bool) {
	if r.FormValue(name) == "" {
		return fallback, true
	}
	t, err := time.Parse(time.RFC3339, r.FormValue(name))
	return t, err == nil
}

// entries lists the wanted calls among those that can have been live between two times.
func (c *Carrier) entries(from, to time.Time, wanted func(*sim.Call) bool) []entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var entries []entry
	for _, script := range c.begunBetween(from.Add(-c.longest), to) {
		if !wanted(script) {
			continue
		}
		if entries = append(entries, entry{Call: script}); script.Outbound && c.opt.RingOut {
			entries = append(entries, entry{Call: script, ringBack: true})
		}
		if pause, _, to := c.opt.pauseOf(script); pause == ParkAndPickUp && !to.After(c.opt.Now()) {
			entries = append(entries, entry{Call: script, pickUp: true})
		}
	}
	if !c.opt.OldestFirst {
		slices.Reverse(entries)
	}
	return entries
}

func (c *Carrier) replyRecords(w http.ResponseWriter, r *http.Request, entries []entry, asOf time.Time) {
	detailed := r.FormValue("view") == "Detailed"
	if r.FormValue("type") == "Fax" {
		entries = nil
	}
	replyPage(w, r, c.opt.PageLimit, entries, func(e entry) record {
		rec := c.opt.record(e, asOf)
		if !detailed {
			rec.Legs = nil
		}
		return rec
	})
}

// showSession gives the latest state of each party of a live call.
func (c *Carrier) showSession(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	script := c.byID[r.PathValue("id")]
	c.mu.Unlock()
	now := c.opt.Now()
	if script == nil || now.Before(script.Start) || !now.Before(script.End()) {
		notFound(w, r)
		return
	}
	s := c.opt.sessions(script)[0]
	out := sessionJSON{ID: s.id, Created: stamp(s.start)}
	out.Origin.Type = s.origin
	for i, p := range s.parties {
		for _, change := range slices.Backward(p.changes) {
			if !change.at.After(now) {
				out.Parties = append(out.Parties, s.render(i, change))
				break
			}
		}
	}
	sim.Reply(w, http.StatusOK, out)
}
