package ringcentralsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/sim"
)

func (c *Carrier) listSite(site sim.Office) {
	c.list(menuOf(site.Line), site)
	if site.Queue != "" {
		c.list(extension{queueType, site.Queue}, site)
	}
	for _, name := range site.Staff {
		c.list(extension{userType, name}, site)
	}
}

// listParties keeps the directory complete when a script brings in someone new.
func (c *Carrier) listParties(script *sim.Call) {
	site := c.opt.siteOf(script)
	if script.Outbound {
		c.list(dialler(script), site)
		return
	}
	c.listSite(sim.Office{Site: sim.Site{Line: script.Line, Queue: script.Queue}, Name: site.Name})
	for _, person := range c.opt.rung(script) {
		c.list(person, site)
	}
}

// list leaves someone who works at two sites at the first.
func (c *Carrier) list(e extension, site sim.Office) {
	if _, listed := c.directory[e]; !listed {
		c.directory[e] = site
	}
}

type siteJSON struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Regional *regional `json:"regionalSettings,omitempty"`
}

type regional struct {
	Zone struct {
		Name string `json:"name"`
	} `json:"timezone"`
}

func (c *Carrier) siteRef(site sim.Office) *siteJSON {
	switch {
	case c.opt.SingleSite || site.Name == "":
		return nil
	case site.Name == c.opt.Sites[0].Name:
		return &siteJSON{ID: "main-site", Name: site.Name}
	}
	return &siteJSON{ID: strconv.FormatUint(digest("site", site.Name)%1e9, 10), Name: site.Name}
}

func (c *Carrier) sites(w http.ResponseWriter, r *http.Request) {
	if c.opt.SingleSite {
		refuse(w, http.StatusForbidden, "FeatureNotAvailable", "The account has no multi-site feature")
		return
	}
	named := slices.DeleteFunc(slices.Clone(c.opt.Sites), func(s sim.Office) bool { return s.Name == "" })
	replyPage(w, r, c.opt.PageLimit, named, func(site sim.Office) *siteJSON {
		out := c.siteRef(site)
		out.Regional = &regional{}
		out.Regional.Zone.Name = site.Zone
		return out
	})
}

// listedJSON is an extension, whose id is a number in one list and a string in the other.
type listedJSON[ID ~string] struct {
	ID     ID        `json:"id"`
	Number string    `json:"extensionNumber"`
	Name   string    `json:"name"`
	Type   string    `json:"type,omitempty"`
	Status string    `json:"status"`
	Site   *siteJSON `json:"site,omitempty"`
}

func (c *Carrier) listed() []extension {
	return slices.SortedFunc(maps.Keys(c.directory), func(a, b extension) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind))
	})
}

func (c *Carrier) extensions(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replyPage(w, r, c.opt.PageLimit, c.listed(), func(e extension) listedJSON[json.Number] {
		return listedJSON[json.Number]{json.Number(e.id()), e.number(), e.name, e.kind, "Enabled", c.siteRef(c.directory[e])}
	})
}

func (c *Carrier) callQueues(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	queues := slices.DeleteFunc(c.listed(), func(e extension) bool { return e.kind != queueType })
	replyPage(w, r, c.opt.PageLimit, queues, func(e extension) listedJSON[string] {
		return listedJSON[string]{e.id(), e.number(), e.name, "", "Enabled", c.siteRef(c.directory[e])}
	})
}
