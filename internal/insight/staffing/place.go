package staffing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// phone is one source's person. Several may be one member of staff.
type phone struct {
	staffstore.Who
	state staff.Person
	agent string // as their calls have it
	// awaitsList means that their source has not listed its staff, so only those who sent a webhook are known.
	awaitsList bool
}

// phoneOf leaves out queues, menus and mailboxes, which a provider may give a presence too.
func phoneOf(who staffstore.Who, p staff.Person, directory *practice.Directory) (found phone, isPerson bool) {
	listed := directory.Extension(who.Person)
	return phone{Who: who, state: p, agent: cmp.Or(listed.Name, p.Name, who.Person)}, listed.Kind == "" || listed.Kind == call.PersonExtension
}

// ownSites returns the site that an admin gave the phone, and the one that its provider's directory does.
func (p phone) ownSites(directory *practice.Directory, now time.Time) (given, listed int32) {
	given, listed = directory.ExtensionSites(p.Person, now)
	byAgent, _ := directory.ExtensionSites(p.agent, now)
	return cmp.Or(given, byAgent), listed
}

// sites goes by the first of these that tells: the phone's extension, its queues, the provider's
// directory, the calls that it has answered, and its source's only site.
func (p phone) sites(calls callSites, directory *practice.Directory, now time.Time) (ids []int32, given bool) {
	own, listed := p.ownSites(directory, now)
	if own != call.Unassigned {
		return []int32{own}, true
	}
	for _, queue := range p.state.Queues {
		name := cmp.Or(directory.Extension(queue.ID).Name, queue.Name, queue.ID)
		mapped := func(value string) int32 {
			return directory.SiteOf(call.Place{Kind: call.PlaceQueue, Value: value}, now)
		}
		if id := cmp.Or(mapped(queue.ID), mapped(name)); id != call.Unassigned {
			ids = append(ids, id)
		} else {
			ids = append(ids, calls.of(p.SourceID, call.PlaceQueue, name)...)
		}
	}
	switch {
	case len(ids) > 0:
	case listed != call.Unassigned:
		ids = []int32{listed}
	default:
		ids = calls.of(p.SourceID, call.PlaceExtension, p.agent)
	}
	if len(ids) == 0 {
		ids = []int32{directory.SiteOf(call.SourcePlace(p.SourceID), now)}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), false
}

const (
	// callsReach is how far back a call still shows where a person or a queue works.
	callsReach = 7 * 24 * time.Hour
	// sameShift keeps someone at every site whose calls they take in one spell of work, and no longer where they helped out yesterday.
	sameShift = 4 * time.Hour
	// All of the reach is read seldom, and the calls that may be new often.
	wholeEvery, recentEvery, recentReach = 10 * time.Minute, time.Second, time.Hour
)

// callSites is when each queue and each person last had a call at each site.
type callSites struct {
	lastAt            map[sourcePlace]map[int32]time.Time
	sources           []int32
	revision          int64
	wholeAt, recentAt time.Time
}

type sourcePlace struct {
	sourceID int32
	call.Place
}

func (c callSites) of(sourceID int32, kind call.PlaceKind, value string) (ids []int32) {
	sites := c.lastAt[sourcePlace{sourceID, call.Place{Kind: kind, Value: value}}]
	var newest time.Time
	for _, at := range sites {
		newest = practice.Later(newest, at)
	}
	for id, at := range sites {
		if newest.Sub(at) < sameShift {
			ids = append(ids, id)
		}
	}
	return ids
}

// refresh reads the calls only of sources that have a phone which no admin has placed.
func (c *callSites) refresh(ctx context.Context, q postgres.Querier, directory *practice.Directory, phones []phone, now time.Time) error {
	needed := map[int32]bool{}
	for _, p := range phones {
		if given, _ := p.ownSites(directory, now); given == call.Unassigned {
			needed[p.SourceID] = true
		}
	}
	sources := slices.Sorted(maps.Keys(needed))
	// These pace queries, so they go by the machine's own clock.
	whole := c.revision != directory.Revision || !slices.Equal(sources, c.sources) || time.Since(c.wholeAt) > wholeEvery
	if len(sources) == 0 || !whole && time.Since(c.recentAt) < recentEvery {
		return nil
	}
	ask := insightdb.CallSitesOfStaffParams{SiteIds: practice.IDs(directory.Sites()), SourceIds: sources, Since: now.Add(-recentReach)}
	if whole {
		ask.Since = now.Add(-callsReach)
	}
	rows, err := insightdb.New(q).CallSitesOfStaff(ctx, ask)
	if err != nil {
		return fmt.Errorf("see where staff have taken calls: %w", err)
	}
	if c.recentAt = time.Now(); whole {
		c.lastAt, c.sources, c.revision, c.wholeAt = map[sourcePlace]map[int32]time.Time{}, sources, directory.Revision, c.recentAt
	}
	for _, row := range rows {
		for _, place := range []call.Place{{Kind: call.PlaceQueue, Value: row.Queue}, {Kind: call.PlaceExtension, Value: row.Agent}} {
			key := sourcePlace{row.SourceID, place}
			if c.lastAt[key] == nil {
				c.lastAt[key] = map[int32]time.Time{}
			}
			c.lastAt[key][row.SiteID] = practice.Later(c.lastAt[key][row.SiteID], row.LastAt)
		}
	}
	return nil
}
