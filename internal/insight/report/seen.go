package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// seenSampled is how many calls Seen looks at, shared among the sites.
const seenSampled = 300_000

// Seen is an agent or a queue that calls hold.
type Seen struct {
	Kind    practice.NameKind
	ID      string
	Name    string // or a stand-in
	Unnamed bool
	SiteIDs []int32
	Calls   int64
	LastAt  time.Time

	// followerSiteIDs is where the ids are used that a name for this one would rename too.
	followerSiteIDs []int32
	// unplacedFollower says that nothing shows where one of those is used.
	unplacedFollower bool
}

// Within reports whether all that naming it would rename is used only at sites in scope. Calls that have no site are no other site's.
func (s Seen) Within(scope practice.Scope) bool {
	elsewhere := func(id int32) bool { return id != call.Unassigned && !scope.Allows(id) }
	return slices.ContainsFunc(s.SiteIDs, scope.Allows) && (scope.All || !s.unplacedFollower) &&
		!slices.ContainsFunc(s.SiteIDs, elsewhere) && !slices.ContainsFunc(s.followerSiteIDs, elsewhere)
}

// placeFollowers goes by the sites of each id's calls, and by those that it was given.
func (s *Seen) placeFollowers(callSites map[string][]int32, directory *practice.Directory, now time.Time) {
	for _, id := range directory.Names(s.Kind).Followers(s.ID) {
		given, listed := directory.ExtensionSites(id, now)
		if s.Kind == practice.QueueNames {
			given = directory.SiteOf(call.Place{Kind: call.PlaceQueue, Value: id}, now)
		}
		site := cmp.Or(given, listed)
		s.followerSiteIDs = append(append(s.followerSiteIDs, site), callSites[id]...)
		// Calls hold a queue or a directory's extension by its name, so its calls are among this one's.
		heldByName := s.Kind == practice.QueueNames || directory.Extension(id).Name != ""
		s.unplacedFollower = s.unplacedFollower || site == call.Unassigned && len(callSites[id]) == 0 && !heldByName
	}
}

// Seen lists the agents and queues of every site's latest calls: the unnamed first, then by name.
func (r *Reader) Seen(ctx context.Context, directory *practice.Directory) ([]Seen, error) {
	var rows []insightdb.NamesSeenRow
	sites := directory.AllIDs()
	if err := r.RunHeavy(ctx, func() (err error) {
		rows, err = insightdb.New(r.q).NamesSeen(ctx, insightdb.NamesSeenParams{SiteIds: sites, PerSite: int32(seenSampled / len(sites))})
		return err
	}); err != nil {
		return nil, fmt.Errorf("list the phones and queues in calls: %w", err)
	}
	ids := map[practice.NameKind][]string{}
	callSites := map[practice.NameKind]map[string][]int32{practice.StaffNames: {}, practice.QueueNames: {}}
	for _, row := range rows {
		callSites[practice.NameKind(row.Kind)][row.ID] = row.SiteIds
		ids[practice.NameKind(row.Kind)] = append(ids[practice.NameKind(row.Kind)], row.ID)
	}
	names := map[practice.NameKind]practice.Names{}
	for kind := range ids {
		names[kind] = directory.Names(kind).Among(ids[kind])
	}

	var unnamed, named []Seen
	for _, row := range rows {
		s := Seen{Kind: practice.NameKind(row.Kind), ID: row.ID, SiteIDs: row.SiteIds, Calls: row.Calls, LastAt: row.LastAt}
		s.placeFollowers(callSites[s.Kind], directory, r.now())
		n := names[s.Kind]
		switch s.Name, s.Unnamed = n.Of(s.ID), n.Own(s.ID) == "" && n.Listed(s.ID) == ""; {
		case phone.IsAlias(s.ID):
		case s.Unnamed:
			unnamed = append(unnamed, s)
		default:
			named = append(named, s)
		}
	}
	byName := func(a, b Seen) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	slices.SortStableFunc(unnamed, byName)
	slices.SortStableFunc(named, byName)
	return append(unnamed, named...), nil
}
