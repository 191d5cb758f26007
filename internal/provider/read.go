package provider

import (
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/platform/limit"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault"
)

// Reading is what an event says, by call, and fit to be stored.
type Reading struct {
	Facts   map[uuid.UUID][]call.Fact
	Staff   []staff.Fact
	Notices []Notice
	Notes   []string
}

const (
	maxText = 200
	// MaxCalls is the most that one event may tell of. Writing each takes one of the database's locks.
	MaxCalls = 2_000
)

// Read parses an event. It survives a parser that panics. A batch can give both
// facts, from its readable parts, and an error.
func Read(p Parser, e vault.Event) (r Reading, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r, err = Reading{}, fmt.Errorf("the parser panicked: %v", cause)
		}
	}()
	if !p.Info().CustodyOnly {
		if err := limit.CheckJSON(e.Body); err != nil {
			return Reading{}, err
		}
	}
	parsed, err := parse(p, e)
	r = Reading{Facts: map[uuid.UUID][]call.Fact{}, Notices: parsed.Notices, Notes: parsed.Notes}
	var tooMany error
	if r.Staff, tooMany = readStaff(parsed.Staff, e); tooMany != nil {
		err = tooMany
	}
	space := p.Info().IDSpace(e.SourceName)
	for _, f := range parsed.Facts {
		if f.Call == "" || len(f.Call) > maxText || f.Kind == call.Logged && !storable(f.At) {
			err = errors.New("it has a call id or a time that cannot be real")
			continue
		}
		if !storable(f.At) {
			f.At = wildTime
		}
		for _, text := range []*string{&f.Call, &f.Leg, &f.From, &f.To, &f.Agent, &f.Extension, &f.QueueID, &f.QueueName, &f.Record, &f.Via, &f.Conference} {
			*text = vault.CleanText(*text, maxText)
		}
		f.SourceID, f.Seen, f.Fetched = e.SourceID, e.ReceivedAt.UTC(), e.Origin == vault.Poll || e.Origin == vault.Sweep || f.Kind == call.Logged
		id := call.ID(space, f.Call)
		if f.Log != nil {
			id = call.ID(f.Log.Provider, f.Call)
			for i, s := range f.Log.Stages {
				f.Log.Stages[i].Queue, f.Log.Stages[i].Agent = vault.CleanText(s.Queue, maxText), vault.CleanText(s.Agent, maxText)
			}
		}
		r.Facts[id] = append(r.Facts[id], f)
	}
	if len(r.Facts) > MaxCalls {
		return Reading{}, refusal.TooLarge("it tells of more than %d calls, which is the limit", MaxCalls)
	}
	for id, facts := range r.Facts {
		if passed := (call.Size{}).Check(facts); passed != nil {
			delete(r.Facts, id)
			err = refusal.TooLarge("%v", passed)
		}
	}
	return r, err
}

// wildTime stands for a time that JSON or the database could not hold. The fold sets it aside like any other that cannot be true.
var wildTime = time.Unix(0, 0).UTC()

func storable(t time.Time) bool { return t.IsZero() || t.Year() >= 1970 && t.Year() < 3000 }
