package linking

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Search joins some parts to the stored ones that belong with them.
type Search struct {
	DB        postgres.Querier
	Directory *practice.Directory
	Watches   Watches // never changed
	// Load reads the facts of some ids. Nil reads all that are stored.
	Load func(context.Context, []uuid.UUID) (call.Parts, error)
	// Former are links that the parts had when they were last written. What was joined by them may now stand alone.
	Former []ingestdb.JoinLink
}

// Result is what a search found.
type Result struct {
	// Joined has the given parts that may be joined to others, and those others.
	call.Joined
	// Unwatched are the codes of addresses at which calls are joined, and that are not watched yet.
	Unwatched []int32

	links map[uuid.UUID][]call.Link
}

// search is a Search under way.
type search struct {
	Search
	Result
	found, read call.Parts
	followed    map[call.Link]bool
}

// Run searches around those of the parts that call for it. With none, it makes no query.
func (s Search) Run(ctx context.Context, parts call.Parts) (Result, error) {
	r := &search{Search: s, found: call.Parts{}, read: maps.Clone(parts), followed: map[call.Link]bool{}}
	r.links = map[uuid.UUID][]call.Link{}
	for id, facts := range parts {
		if s.Watches.MayJoin(facts, s.Directory) {
			r.keep(id)
		}
	}
	if err := r.keepFormer(ctx); err != nil || len(r.found) == 0 {
		return Result{}, err
	}
	// An unanswered leg depends on the desks around it, and they do not depend on it. Going
	// from desks to such legs only once keeps a busy desk from tying its whole day together.
	always := []call.LinkKind{call.LinkConference, call.LinkDialled, call.LinkCalled, call.LinkBridgedCaller, call.LinkBridgedDesk}
	if err := r.follow(ctx, always...); err != nil {
		return Result{}, err
	}
	r.Joined = call.Join(r.found, s.Directory)
	r.watch(r.Desks)
	if err := r.follow(ctx, call.LinkDesk); err != nil {
		return Result{}, err
	}
	if err := r.follow(ctx, append(always, call.LinkUnanswered)...); err != nil {
		return Result{}, err
	}
	if len(r.found) > len(r.Facts) {
		r.Joined = call.Join(r.found, s.Directory)
	}
	return r.Result, nil
}

// Join returns the parts as workers fold them, for those who only read. Parts that were found beside them are included.
func (s Search) Join(ctx context.Context, parts call.Parts) (call.Parts, error) {
	r, err := s.Run(ctx, parts)
	joined := maps.Clone(parts)
	maps.Copy(joined, r.Facts)
	return joined, err
}

func (r *search) keep(id uuid.UUID) {
	r.found[id] = r.read[id]
	r.watch(call.OverflowLines(r.read[id], r.Directory))
}

func (r *search) watch(addresses []string) {
	for _, address := range addresses {
		if !r.watched(address) {
			r.Unwatched = append(r.Unwatched, codeOf(address))
		}
	}
}

func (r *search) watched(address string) bool {
	code := codeOf(address)
	return r.Watches[code] || slices.Contains(r.Unwatched, code)
}

func (r *search) linksOf(id uuid.UUID) []call.Link {
	links, known := r.links[id]
	if !known {
		links = call.Links(r.read[id], r.Directory)
		r.links[id] = links
	}
	return links
}

func (r *search) keepFormer(ctx context.Context) error {
	if len(r.Former) == 0 {
		return nil
	}
	sought := ingestdb.JoinLinksMeetingParams{LongestS: int32(call.LongestLink / time.Second)}
	var ids []uuid.UUID
	for _, link := range r.Former {
		kind, value, _ := strings.Cut(link.Key, ":")
		sought.Keys = append(sought.Keys, string(call.LinkKind(kind).Sought())+":"+value)
		sought.FromAts, sought.ToAts, ids = append(sought.FromAts, link.FromAt), append(sought.ToAts, link.ToAt), append(ids, link.CallID)
	}
	others, err := ingestdb.New(r.DB).JoinLinksMeeting(ctx, sought)
	if err != nil {
		return fmt.Errorf("find what calls were joined to: %w", err)
	}
	ids = append(ids, others...)
	err = r.load(ctx, ids)
	for _, id := range ids {
		r.keep(id)
	}
	return err
}

// follow keeps every part that links of some kinds lead to, and so on from those.
func (r *search) follow(ctx context.Context, kinds ...call.LinkKind) error {
	for {
		var links []call.Link
		for id := range r.found {
			for _, link := range r.linksOf(id) {
				if slices.Contains(kinds, link.Kind) && !r.followed[link] && (!link.Kind.HasAddress() || r.watched(link.Value)) {
					links, r.followed[link] = append(links, link), true
				}
			}
		}
		if len(links) == 0 {
			return nil
		}
		ids, err := r.candidates(ctx, links)
		if err == nil {
			err = r.load(ctx, ids)
		}
		if err != nil {
			return err
		}
		// Those that were given may not be stored yet, so all that were read are tried.
		sought := map[string][]call.Link{}
		for _, link := range links {
			sought[link.Value] = append(sought[link.Value], link)
		}
		// A bridge's link has no value, so any fact outside a conference may meet it.
		mayMeet := func(f call.Fact) bool { return sought[f.To] != nil || sought[f.Conference] != nil }
		meets := func(l call.Link) bool { return slices.ContainsFunc(sought[l.Value], l.Meets) }
		for id, facts := range r.read {
			if _, kept := r.found[id]; !kept && slices.ContainsFunc(facts, mayMeet) && slices.ContainsFunc(r.linksOf(id), meets) {
				r.keep(id)
			}
		}
	}
}

func (r *search) candidates(ctx context.Context, links []call.Link) ([]uuid.UUID, error) {
	linked := ingestdb.JoinLinksMeetingParams{LongestS: int32(call.LongestLink / time.Second)}
	var unlinked ingestdb.JoinCallsMeetingParams
	for _, l := range links {
		linked.Keys = append(linked.Keys, keyOf(l.Kind.Sought(), l.Value))
		linked.FromAts, linked.ToAts = append(linked.FromAts, l.From), append(linked.ToAts, l.To)
		// Whatever was in a conference, or bridged to another id, has had links from the start.
		if l.Kind.HasAddress() && l.Kind != call.LinkUnanswered {
			unlinked.Addresses = append(unlinked.Addresses, l.Value)
			unlinked.FromAts, unlinked.ToAts = append(unlinked.FromAts, l.From), append(unlinked.ToAts, l.To)
		}
	}
	ids, err := ingestdb.New(r.DB).JoinLinksMeeting(ctx, linked)
	var more []uuid.UUID
	if err == nil && len(unlinked.Addresses) > 0 {
		unlinked.SiteIds = r.Directory.AllIDs()
		more, err = ingestdb.New(r.DB).JoinCallsMeeting(ctx, unlinked)
	}
	if err != nil {
		return nil, fmt.Errorf("find the other parts of calls: %w", err)
	}
	return append(ids, more...), nil
}

func (r *search) load(ctx context.Context, ids []uuid.UUID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id uuid.UUID) bool {
		_, read := r.read[id]
		return read
	})
	if len(ids) == 0 {
		return nil
	}
	load := r.Load
	if load == nil {
		load = r.Stored
	}
	parts, err := load(ctx, ids)
	for _, id := range ids {
		r.read[id] = parts[id]
	}
	return err
}

// Stored reads all the stored facts of some ids.
func (s Search) Stored(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
	rows, err := ingestdb.New(s.DB).FactsOfCalls(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the other parts of calls: %w", err)
	}
	parts := call.Parts{}
	for _, row := range rows {
		if parts[row.CallID], err = call.AppendFacts(parts[row.CallID], row.Facts); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// WriteLinks stores the links by which later searches find the parts.
func (r Result) WriteLinks(ctx context.Context, q postgres.Querier, watches Watches) error {
	var rows ingestdb.JoinLinksWriteParams
	for id := range r.Facts {
		rows.Written = append(rows.Written, id)
		for _, l := range r.links[id] {
			if !l.Kind.HasAddress() || watches[codeOf(l.Value)] {
				rows.CallIds, rows.Keys = append(rows.CallIds, id), append(rows.Keys, keyOf(l.Kind, l.Value))
				rows.FromAts, rows.ToAts = append(rows.FromAts, l.From), append(rows.ToAts, l.To)
			}
		}
	}
	if err := ingestdb.New(q).JoinLinksWrite(ctx, rows); err != nil {
		return fmt.Errorf("record how calls are joined: %w", err)
	}
	return nil
}

// HasLinks reports whether an id may be joined to others.
func HasLinks(ctx context.Context, q postgres.Querier, id uuid.UUID) (bool, error) {
	links, err := ingestdb.New(q).JoinLinksOfCalls(ctx, []uuid.UUID{id})
	return len(links) > 0, err
}
