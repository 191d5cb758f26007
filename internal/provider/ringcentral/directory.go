package ringcentral

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// kinds has no entry for a type that is new, or whose answer may or may not be a
// person's, as with shared lines. Those are left out, and judged by their events.
var kinds = map[string]call.ExtensionKind{
	"User": call.PersonExtension, "DigitalUser": call.PersonExtension, "VirtualUser": call.PersonExtension,
	"FlexibleUser": call.PersonExtension, "Limited": call.PersonExtension,
	"Department": call.QueueExtension,
	"IvrMenu":    call.SystemExtension, "Voicemail": call.SystemExtension, "Announcement": call.SystemExtension,
	"ParkLocation": call.SystemExtension, "PagingOnly": call.SystemExtension, "FaxUser": call.SystemExtension,
	"Site": call.SystemExtension, "Bot": call.SystemExtension,
}

type listedExtension struct {
	ID     id         `json:"id"`
	Number id         `json:"extensionNumber"`
	Name   string     `json:"name"`
	Type   string     `json:"type"`
	Status string     `json:"status"`
	Site   listedSite `json:"site"`
}

type listedSite struct {
	ID       id     `json:"id"`
	Name     string `json:"name"`
	Regional struct {
		Zone struct {
			Name string `json:"name"`
		} `json:"timezone"`
	} `json:"regionalSettings"`
}

// Directory implements provider.Lister.
func (a *account) Directory(ctx context.Context) ([]provider.Entry, error) {
	extensions, err := list[listedExtension](ctx, a, a.path+"/extension?perPage="+pageSize, medium)
	if err != nil {
		return nil, fmt.Errorf("list extensions: %w", err)
	}
	queues, err := list[listedExtension](ctx, a, a.path+"/call-queues?perPage="+pageSize, medium)
	if err != nil && !unavailable(err) {
		return nil, fmt.Errorf("list call queues: %w", err)
	}
	sites, err := list[listedSite](ctx, a, a.path+"/sites?perPage="+pageSize, light)
	if err != nil && !unavailable(err) {
		return nil, fmt.Errorf("list sites: %w", err)
	}
	for i := range queues {
		queues[i].Type = "Department"
	}

	var entries []provider.Entry
	position := map[id]int{}
	for _, e := range slices.Concat(extensions, queues) {
		if e.ID == "" || kinds[e.Type] == "" || e.Status == "Unassigned" {
			continue
		}
		site := e.Site
		if i := slices.IndexFunc(sites, func(s listedSite) bool { return s.ID == site.ID }); i >= 0 {
			site = sites[i]
		}
		if _, seen := position[e.ID]; !seen {
			position[e.ID], entries = len(entries), append(entries, provider.Entry{ID: string(e.ID)})
		}
		// A queue is in both lists, and either may be the one that gives its site.
		entry := &entries[position[e.ID]]
		entry.Kind, entry.Number, entry.Name = kinds[e.Type], cmp.Or(entry.Number, string(e.Number)), cmp.Or(entry.Name, e.Name)
		entry.Site, entry.Zone = cmp.Or(entry.Site, site.Name, e.Site.Name), cmp.Or(entry.Zone, site.Regional.Zone.Name)
	}
	return entries, nil
}

// unavailable reports whether an error can mean that the account lacks the feature. Which status says so is not documented.
func unavailable(err error) bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}, rest.Status(err))
}
