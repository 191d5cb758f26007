package setup

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/server/serverdb"
)

const (
	offersReach = 30 * 24 * time.Hour
	// OffersMax is the most that are offered at a time. Mapping them makes room for more.
	OffersMax = 100
)

// Offer is a number, queue or extension that recent calls name and that has no site.
type Offer struct {
	call.Place
	Calls   int64
	LastAt  time.Time
	Dialled bool  // callers ring it, as opposed to a phone that rings for them
	SiteID  int32 // where all those calls went, if to one site
}

// Offers lists what is left to map, lines first and then the busiest. It never lists a caller's number.
func Offers(ctx context.Context, q postgres.Querier, d *practice.Directory, now time.Time) ([]Offer, error) {
	rows, err := serverdb.New(q).PlacesSeen(ctx, serverdb.PlacesSeenParams{SiteIds: d.AllIDs(), Since: now.Add(-offersReach)})
	if err != nil {
		return nil, fmt.Errorf("find what calls name: %w", err)
	}
	var offers []Offer
	for _, row := range rows {
		seen := call.Place{Kind: call.PlaceKind(row.Kind), Value: row.Value}
		_, owned := d.Owner(seen)
		typed, err := practice.ParsePlace(seen.Kind, seen.Value)
		if err == nil && typed == seen && !owned && d.SiteOf(seen, now) == call.Unassigned && len(offers) < OffersMax {
			offers = append(offers, Offer{Place: seen, Calls: row.Calls, LastAt: row.LastAt, Dialled: row.Dialled, SiteID: row.SiteID})
		}
	}
	return offers, nil
}
