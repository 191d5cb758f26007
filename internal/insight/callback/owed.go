package callback

import (
	"context"

	"callvault/internal/practice"
)

// Owed counts the callers whom each site owes a call, as its list does. A long list is not folded
// again for this: Watcher renews it, and until then a site whose count is too old is left out.
func (s *Service) Owed(ctx context.Context, sites []practice.Site) (map[int32]int, error) {
	r := s.reader()
	if err := s.index.ready(ctx, r, []Query{{Sites: sites, Limit: 1}}); err != nil {
		return nil, err
	}
	held, owed := s.index.current(), make(map[int32]int, len(sites))
	for _, site := range sites {
		if x := held[site.ID]; x != nil && r.now.Sub(x.at).Abs() <= indexLife/4 {
			owed[site.ID] = len(x.due) + len(x.putOff)
		}
	}
	return owed, nil
}
