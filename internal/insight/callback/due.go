package callback

import (
	"context"
	"time"

	"callvault/internal/practice"
)

// DueList sums up the callers whom one site is to ring now. Those who are put off are not among them.
type DueList struct {
	Count int
	// OldestSince is zero if none is due, or if the first few have only just left the list.
	OldestSince time.Time
}

// DueLists returns each site's, by site id, at the cost of a few rows however long the lists are.
func (s *Service) DueLists(ctx context.Context, sites []practice.Site) (map[int32]DueList, error) {
	lists := make(map[int32]DueList, len(sites))
	if len(sites) == 0 {
		return lists, nil
	}
	wants := make([]Query, len(sites))
	for i, site := range sites {
		wants[i] = Query{Scope: practice.Scope{All: true}, Sites: []practice.Site{site}, Part: Due, Limit: 3}
	}
	views, err := s.views(ctx, wants)
	for i, view := range views {
		list := DueList{Count: view.Owed - view.PutOff}
		if len(view.Rows) > 0 {
			list.OldestSince = view.Rows[0].Since()
		}
		lists[sites[i].ID] = list
	}
	return lists, err
}
