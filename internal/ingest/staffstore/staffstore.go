// Package staffstore keeps what events say of members of staff.
package staffstore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call/staff"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Kept is how long facts that no longer stand are kept, as a history of who was answering.
const Kept = 100 * 24 * time.Hour

// Said is the facts of one event.
type Said struct {
	EventID  int64
	SourceID int32
	Facts    []staff.Fact
}

// Write drops what an earlier parse of some events said, and stores new facts. With neither, it makes no query.
func Write(ctx context.Context, q postgres.Querier, forget []int64, events []Said) error {
	var p ingestdb.StaffFactsAddParams
	touch := func(sourceID int32, person, aspect string) {
		p.TouchedSourceIds, p.TouchedPeople, p.TouchedAspects = append(p.TouchedSourceIds, sourceID), append(p.TouchedPeople, person), append(p.TouchedAspects, aspect)
	}
	if len(forget) > 0 {
		rows, err := ingestdb.New(q).StaffFactsForget(ctx, forget)
		if err != nil {
			return fmt.Errorf("forget earlier facts of staff: %w", err)
		}
		for _, row := range rows {
			touch(row.SourceID, row.Person, row.Aspect)
		}
	}
	for _, e := range events {
		for i, f := range e.Facts {
			touch(e.SourceID, f.Person, string(f.Aspect))
			p.EventIds, p.Positions, p.SourceIds = append(p.EventIds, e.EventID), append(p.Positions, int32(i)), append(p.SourceIds, e.SourceID)
			p.People, p.Aspects, p.States = append(p.People, f.Person), append(p.Aspects, string(f.Aspect)), append(p.States, string(f.State))
			p.Activities, p.Labels, p.Names = append(p.Activities, f.Activity), append(p.Labels, f.Label), append(p.Names, f.Name)
			p.Ats, p.Sequences = append(p.Ats, f.At), append(p.Sequences, f.Sequence)
			p.SeenAts, p.Fetcheds = append(p.SeenAts, f.Seen), append(p.Fetcheds, f.Fetched)
		}
	}
	if len(p.TouchedPeople) == 0 {
		return nil
	}
	if err := ingestdb.New(q).StaffFactsAdd(ctx, p); err != nil {
		return fmt.Errorf("store facts of staff: %w", err)
	}
	return nil
}

// Who is one source's person. With no Person, it stands for the facts that the source gives about nobody.
type Who struct {
	SourceID int32
	Person   string
}

// Version changes whenever a person's facts do.
type Version struct {
	Who
	ID uuid.UUID
	// Failing means that the last try at the source's snapshot met a fault.
	Failing bool
	// Lists means that the source is asked for snapshots, and ListedAt is when it last gave one, if ever.
	Lists    bool
	ListedAt time.Time
}

// Versions lists everyone of the sources that exist, by source and person.
func Versions(ctx context.Context, q postgres.Querier) ([]Version, error) {
	rows, err := ingestdb.New(q).StaffVersions(ctx)
	if err != nil {
		return nil, fmt.Errorf("list staff: %w", err)
	}
	versions := make([]Version, len(rows))
	for i, row := range rows {
		versions[i] = Version{Who{row.SourceID, row.Person}, row.Version, row.Failing, row.ListsStaff, row.ListedAt.UTC()}
	}
	return versions, nil
}

// Newest returns up to depth facts of each aspect of some people.
func Newest(ctx context.Context, q postgres.Querier, people []Who, depth int) (map[Who][]staff.Fact, error) {
	facts := make(map[Who][]staff.Fact, len(people))
	if len(people) == 0 {
		return facts, nil
	}
	ask := ingestdb.StaffFactsNewestParams{Depth: int32(depth)}
	for _, who := range people {
		ask.SourceIds, ask.People = append(ask.SourceIds, who.SourceID), append(ask.People, who.Person)
	}
	rows, err := ingestdb.New(q).StaffFactsNewest(ctx, ask)
	if err != nil {
		return nil, fmt.Errorf("read facts of staff: %w", err)
	}
	for _, row := range rows {
		who := Who{row.SourceID, row.Person}
		facts[who] = append(facts[who], staff.Fact{
			Person: row.Person, Aspect: staff.Aspect(row.Aspect), State: staff.State(row.State), Activity: row.Activity, Label: row.Label,
			Name: row.Name, At: row.At.UTC(), Sequence: row.Sequence, Seen: row.SeenAt.UTC(), Fetched: row.Fetched,
		})
	}
	return facts, nil
}

// Held returns the facts that stand for one source.
func Held(ctx context.Context, q postgres.Querier, sourceID int32) (staff.Held, error) {
	versions, err := Versions(ctx, q)
	if err != nil {
		return nil, err
	}
	var people []Who
	for _, v := range versions {
		if v.SourceID == sourceID {
			people = append(people, v.Who)
		}
	}
	byPerson, err := Newest(ctx, q, people, 1)
	var all []staff.Fact
	for _, facts := range byPerson {
		all = append(all, facts...)
	}
	return staff.Newest(all), err
}

// Prune deletes the facts that had been replaced before a time, and the people who have not been heard of since.
func Prune(ctx context.Context, q postgres.Querier, before time.Time) error {
	if err := ingestdb.New(q).StaffForgetUnheard(ctx, before); err != nil {
		return fmt.Errorf("forget staff who have left: %w", err)
	}
	if err := ingestdb.New(q).StaffFactsPrune(ctx, before); err != nil {
		return fmt.Errorf("prune facts of staff: %w", err)
	}
	return nil
}
