package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
)

// ErrNoCall means that there is no call with that id.
var ErrNoCall = errors.New("no such call")

// Detail is a call and the story of how it went.
type Detail struct {
	Record
	Timeline []Step
}

// Step is one thing that happened in a call.
type Step struct {
	At          time.Time
	Approximate bool // the provider gave no time, so this is when we were told
	Text        string
	EventID     int64  // the event in the vault that told us
	Origin      string // how that event reached us: webhook, poll, sweep or import
}

// Call returns one call. The caller must check that its site is in scope.
func (r *Reader) Call(ctx context.Context, id uuid.UUID) (Detail, error) {
	row, err := r.q.CallGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Detail{}, ErrNoCall
	}
	if err != nil {
		return Detail{}, fmt.Errorf("read call: %w", err)
	}
	sources, err := r.sources(ctx)
	if err != nil {
		return Detail{}, err
	}
	events, err := r.q.CallFacts(ctx, id)
	if err != nil {
		return Detail{}, fmt.Errorf("read the call's facts: %w", err)
	}

	var facts []call.Fact
	var told []Step
	for _, event := range events {
		var more []call.Fact
		if err := json.Unmarshal(event.Facts, &more); err != nil {
			return Detail{}, fmt.Errorf("read the facts of event %d: %w", event.EventID, err)
		}
		for _, f := range more {
			facts, told = append(facts, f), append(told, Step{EventID: event.EventID, Origin: event.Origin})
		}
	}
	c := row.Record(r.now())
	return Detail{Record{c, sources[row.SourceID].Name}, timeline(c, facts, told)}, nil
}

// timeline tells each thing once, by the first report that has its exact time.
func timeline(c call.Call, facts []call.Fact, told []Step) []Step {
	type subject struct {
		kind call.Kind
		leg  string
	}
	legs := describeLegs(facts)
	chosen := map[subject]int{}
	for i, f := range facts {
		told[i].Text = legs[f.Leg].tell(f)
		told[i].At, told[i].Approximate = cmp.Or(f.At, f.Seen), f.At.IsZero() || f.Guessed
		if !c.EndedAt.IsZero() && told[i].Approximate && told[i].At.After(c.EndedAt) {
			told[i].At = c.EndedAt
		}
		about := subject{f.Kind, f.Leg}
		best, seen := chosen[about]
		if told[i].Text != "" && (!seen || better(told[i], told[best])) {
			chosen[about] = i
		}
	}

	order := make([]int, 0, len(chosen))
	for _, i := range chosen {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(told[a].At.Compare(told[b].At), rank(facts[a], legs)-rank(facts[b], legs), a-b)
	})
	steps := []Step{{At: c.StartedAt, Text: "Call began", EventID: told[0].EventID, Origin: told[0].Origin}}
	for _, i := range order {
		steps = append(steps, told[i])
	}
	return steps
}

func better(a, b Step) bool {
	if a.Approximate != b.Approximate {
		return b.Approximate
	}
	return a.At.Before(b.At)
}

// rank orders what happened within one second.
func rank(f call.Fact, legs map[string]legStory) int {
	switch role := legs[f.Leg].role; {
	case f.Kind == call.Ringing && role == call.Queue:
		return 0
	case f.Kind == call.Ringing:
		return 1
	case f.Kind != call.Ended:
		return 2
	case role != call.Caller:
		return 3
	}
	return 4
}
