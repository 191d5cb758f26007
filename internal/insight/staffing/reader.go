// Package staffing says who is free at each site.
package staffing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"callvault/internal/call/staff"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

const (
	// A few facts of each aspect nearly always reach back to when a state began. The rest of the time a sender repeats itself.
	usualDepth, greatestDepth = 16, 2000
	// webhookHolds is how long a webhook shows that a source still tells of its staff, while its snapshot fails.
	webhookHolds = 15 * time.Minute
)

// Reader folds people from their facts, and remembers each until the facts change.
type Reader struct {
	q         postgres.Querier
	directory func() *practice.Directory
	now       func() time.Time

	reading  *semaphore.Weighted // guards the rest
	people   map[staffstore.Who]folded
	meanings map[int32]sourceMeanings
	calls    callSites
	last     answer
}

// answer is what Sites last returned, and what it was made from.
type answer struct {
	sites     map[int32]Site
	versions  []staffstore.Version
	directory *practice.Directory
	madeAt    time.Time // by the machine's own clock
}

type folded struct {
	staff.Person
	version, meaningsVersion uuid.UUID
}

type sourceMeanings struct {
	staff.Meanings
	version uuid.UUID
}

// NewReader returns a reader that has read nothing yet.
func NewReader(q postgres.Querier, directory func() *practice.Directory, now func() time.Time) *Reader {
	return &Reader{q: q, directory: directory, now: now, reading: semaphore.NewWeighted(1), meanings: map[int32]sourceMeanings{}}
}

// Sites returns each site's staff, by site id. Nothing is known of a site that is missing. Callers must not change the result.
func (r *Reader) Sites(ctx context.Context) (map[int32]Site, error) {
	if err := r.reading.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("wait to read who is free: %w", err)
	}
	defer r.reading.Release(1)
	versions, err := staffstore.Versions(ctx, r.q)
	if err != nil {
		return nil, err
	}
	// A board asks with every call that changes, far more often than any person does.
	now, directory := r.now(), r.directory()
	if r.last.directory == directory && time.Since(r.last.madeAt) < recentEvery && slices.Equal(r.last.versions, versions) {
		return r.last.sites, nil
	}
	if err := r.readMeanings(ctx, versions); err != nil {
		return nil, err
	}
	if err := r.foldChanged(ctx, versions); err != nil {
		return nil, err
	}
	phones := r.listed(versions, directory, now)
	if err := r.calls.refresh(ctx, r.q, directory, phones, now); err != nil {
		return nil, err
	}
	r.last = answer{bySite(phones, r.calls, directory, now), versions, directory, time.Now()}
	return r.last.sites, nil
}

func (r *Reader) readMeanings(ctx context.Context, versions []staffstore.Version) error {
	for _, v := range versions {
		if v.Person != "" || r.meanings[v.SourceID].version == v.ID {
			continue
		}
		facts, err := staffstore.Newest(ctx, r.q, []staffstore.Who{v.Who}, 1)
		if err != nil {
			return err
		}
		r.meanings[v.SourceID] = sourceMeanings{staff.MeaningsOf(facts[v.Who]), v.ID}
	}
	return nil
}

func (r *Reader) foldChanged(ctx context.Context, versions []staffstore.Version) error {
	people := make(map[staffstore.Who]folded, len(versions))
	var changed []staffstore.Who
	for _, v := range versions {
		p, meaningsVersion := r.people[v.Who], r.meanings[v.SourceID].version
		if v.Person != "" && (p.version != v.ID || p.meaningsVersion != meaningsVersion) {
			p, changed = folded{version: v.ID, meaningsVersion: meaningsVersion}, append(changed, v.Who)
		}
		people[v.Who] = p
	}
	for _, depth := range []int{usualDepth, greatestDepth} {
		facts, err := staffstore.Newest(ctx, r.q, changed, depth)
		if err != nil {
			return err
		}
		changed = nil
		for who, own := range facts {
			p := people[who]
			if p.Person = staff.Fold(own, r.meanings[who.SourceID].Meanings); p.Listed && !p.Since.After(horizon(own, depth)) {
				changed = append(changed, who)
			}
			people[who] = p
		}
	}
	r.people = people
	return nil
}

// horizon is the time after which no aspect's facts were cut off at the depth. It is zero if none was.
func horizon(facts []staff.Fact, depth int) (at time.Time) {
	count, oldest := map[staff.Aspect]int{}, map[staff.Aspect]time.Time{}
	for _, f := range facts {
		if count[f.Aspect]++; count[f.Aspect] == 1 || f.At.Before(oldest[f.Aspect]) {
			oldest[f.Aspect] = f.At
		}
		if count[f.Aspect] == depth {
			at = practice.Later(at, oldest[f.Aspect])
		}
	}
	return at
}

// listed returns the people whose state a source still vouches for.
func (r *Reader) listed(versions []staffstore.Version, directory *practice.Directory, now time.Time) []phone {
	toldAt := map[int32]time.Time{}
	for who, p := range r.people {
		toldAt[who.SourceID] = practice.Later(toldAt[who.SourceID], p.ToldAt)
	}
	recent := func(at time.Time) bool { return now.Sub(at) <= staff.LongestShift }
	var phones []phone
	for _, v := range versions {
		p := r.people[v.Who]
		// Being signed out outlasts a shift, as long as the source is there to tell of its end.
		confirmed := recent(p.HeardAt) || recent(v.ListedAt) || p.State == staff.Offline && recent(toldAt[v.SourceID])
		if !p.Listed || !confirmed || v.Failing && now.Sub(toldAt[v.SourceID]) >= webhookHolds {
			continue
		}
		if found, isPerson := phoneOf(v.Who, p.AsOf(now), directory); isPerson {
			found.awaitsList = v.Lists && !recent(v.ListedAt)
			phones = append(phones, found)
		}
	}
	return phones
}
