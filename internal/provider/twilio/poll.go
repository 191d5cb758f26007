package twilio

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// maxFetches is how many calls one poll fetches on their own, so that a crowd of
// them after an outage does not hold up the board. The rest take their turn.
const maxFetches = 20

// Poll implements provider.Account.
func (a *Account) Poll(ctx context.Context, live []call.Call) ([]provider.Record, error) {
	legs, err := a.liveLegs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list live calls: %w", err)
	}
	stays, err := a.stays(ctx, live)
	if err != nil {
		return nil, fmt.Errorf("list queues: %w", err)
	}
	for _, id := range a.takeTurns(movedOn(live, legs)) {
		more, err := a.fetchCall(ctx, id)
		if err != nil {
			return nil, fmt.Errorf("fetch a call: %w", err)
		}
		legs = append(legs, more...)
	}
	return append(legRecords(newestOfEach(legs)), stays...), nil
}

// movedOn returns the ids of the calls whose state rests on a leg that is no longer listed as live.
func movedOn(live []call.Call, legs []listed[legRow]) []string {
	present, ringing, talking := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, leg := range legs {
		id := cmp.Or(leg.row.Parent, leg.row.SID)
		present[leg.row.SID] = true
		if leg.row.Status == "ringing" {
			ringing[id] = true
		} else if leg.row.Direction != "inbound" {
			talking[id] = true
		}
	}
	var ids []string
	for _, c := range live {
		id := c.ProviderCallID
		phoneGone := c.State == call.StateWaiting && !ringing[id] || c.State == call.StateTalking && !talking[id]
		if !present[id] || phoneGone && c.Queue == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// takeTurns picks those asked about longest ago, so that calls which Twilio never finds starve no others.
func (a *Account) takeTurns(ids []string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	slices.SortStableFunc(ids, func(x, y string) int { return a.asked[x].Compare(a.asked[y]) })
	asked := make(map[string]time.Time, len(ids))
	for i, id := range ids {
		if asked[id] = a.asked[id]; i < maxFetches {
			asked[id] = a.client.Now()
		}
	}
	a.asked = asked
	return ids[:min(len(ids), maxFetches)]
}

// fetchCall returns a call's legs. A call that Twilio does not show yet, or that is a subaccount's, has none.
func (a *Account) fetchCall(ctx context.Context, id string) ([]listed[legRow], error) {
	parent, err := rest.JSON[listed[legRow]](ctx, a.client, a.request(a.path+"/Calls/"+url.PathEscape(id)+".json"))
	if rest.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	children, err := a.legsWhere(ctx, "ParentCallSid", id)
	return append(children, parent), err
}
