package board

import (
	"net/http"
	"net/url"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// regionQuery is the part of a request's address that chooses a region.
func regionQuery(r *http.Request) (url.Values, error) {
	params, err := server.ReadParams(r)
	if err != nil || params.Get("group") == "" {
		return nil, err
	}
	return url.Values{"group": {params.Get("group")}}, nil
}

// regionAudience is the viewer's board, cut down to the region in the query if there is one.
func (h *Handlers) regionAudience(v auth.Viewer, query url.Values) (Audience, error) {
	audience := audienceOf(v)
	if len(query) == 0 {
		return audience, nil
	}
	sites, err := server.Params{Values: query}.Sites(h.Practice.Current(), v.Scope)
	audience.Scope = practice.Scope{Sites: practice.IDs(sites)}
	return audience, err
}

// socketAudience is regionAudience for an open socket, which ends when its region is renamed or removed.
func (h *Handlers) socketAudience(v auth.Viewer, r *http.Request) (Audience, error) {
	query, err := regionQuery(r)
	if err != nil {
		return Audience{}, err
	}
	audience, err := h.regionAudience(v, query)
	if err != nil && v.Scope.All {
		err = server.ErrNotFound
	}
	return audience, err
}
