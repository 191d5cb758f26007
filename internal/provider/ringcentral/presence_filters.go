package ringcentral

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"callvault/internal/provider/rest"
)

const (
	presenceCure = "to show who is free, give the app the ReadPresence and ReadAccounts scopes, and the JWT's user the ReadPresenceStatus permission; calls are not affected"
	// askAgainAfter is how soon a scope that an admin has added takes effect.
	askAgainAfter = 10 * time.Minute
)

// staffFilters is how the subscription's filters for staff stand. No trouble with them is a fault of the subscription.
type staffFilters struct {
	mu      sync.Mutex
	queues  []string // as of the last snapshot
	asked   string   // the subscription and the filters that were last asked for
	askedAt time.Time
	missing error
}

func (f *staffFilters) setQueues(filters []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.queues = filters
}

func (f *staffFilters) fault() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.missing
}

func (f *staffFilters) setFault(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.missing = err
}

// mayAsk reports whether a request is new or is due to be made again, and notes it as made.
func (f *staffFilters) mayAsk(request string, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if request == f.asked && now.Sub(f.askedAt) < askAgainAfter {
		return false
	}
	f.asked, f.askedAt = request, now
	return true
}

// filters lists all that a subscription should have.
func (a *account) filters() []string {
	a.staffFilters.mu.Lock()
	defer a.staffFilters.mu.Unlock()
	return append([]string{a.path + callsFilter, a.path + presenceFilter}, a.staffFilters.queues...)
}

// covers ignores the account in each filter, which may come back as an id in place of ~.
func (s subscription) covers(filters []string) bool {
	resource := func(filter string) string {
		_, rest, _ := strings.Cut(filter, "/account/")
		_, rest, _ = strings.Cut(rest, "/")
		return rest
	}
	return !slices.ContainsFunc(filters, func(wanted string) bool {
		return !slices.ContainsFunc(s.Filters, func(has string) bool { return resource(has) == resource(wanted) })
	})
}

// addStaffFilters changes a healthy subscription in place, so that a refusal leaves it delivering calls.
func (u *upkeep) addStaffFilters(ctx context.Context) {
	wanted := u.filters()
	if u.current.covers(wanted) {
		u.staffFilters.setFault(nil)
		return
	}
	body, _ := json.Marshal(map[string][]string{"eventFilters": wanted}) // Strings always encode.
	if !u.staffFilters.mayAsk(u.state.ID+string(body), u.client.Now()) {
		return
	}
	s, err := fetch[subscription](ctx, u.account, rest.Request{Method: http.MethodPut, Target: pathOf(u.state.ID), Body: body, Limit: medium})
	switch {
	case err != nil:
		err = fmt.Errorf("RingCentral would not add presence to the subscription; %s: %w", presenceCure, err)
	case !s.covers(wanted):
		err = errors.New("RingCentral left presence out of the subscription; " + presenceCure)
	}
	u.staffFilters.setFault(err)
}
