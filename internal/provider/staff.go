package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault"
)

// StaffLister is an account that can say what everyone is doing now.
type StaffLister interface {
	// StaffEvery is how often the provider's rate limit lets Staff be called.
	StaffEvery() time.Duration
	// Staff returns a whole snapshot, or nil if there is none to be had. A snapshot
	// may come with an error, which tells the admin of something else to put right.
	Staff(ctx context.Context, held staff.Held) ([]staff.Fact, error)
}

const (
	// MaxStaffFacts is the most that one event may say of staff.
	MaxStaffFacts = 10_000
	// staffKind is the kind of record that holds what changed in a snapshot. It has one form for every provider.
	staffKind = "staff_changes"
	// staffClockSlack is how far ahead of its receipt a fact may be dated. A later one would stand against all that follow.
	staffClockSlack = time.Minute
)

type staffChanges struct {
	Staff []staff.Fact `json:"staff"`
}

// StaffRecord is the form in which the vault holds the changes that a snapshot showed.
func StaffRecord(changes []staff.Fact) (Record, error) {
	body, err := json.Marshal(staffChanges{changes})
	if err != nil {
		return Record{}, fmt.Errorf("write a record of staff: %w", err)
	}
	return Record{Kind: staffKind, Key: staffKind + ":" + vault.HashKey(body), Body: body}, nil
}

func parse(p Parser, e vault.Event) (Parsed, error) {
	if RecordKind(e) != staffKind {
		return p.Parse(e)
	}
	var changes staffChanges
	if json.Unmarshal(e.Body, &changes) != nil {
		return Parsed{}, errors.New("the record of staff is not in the form that this release writes")
	}
	return Parsed{Staff: changes.Staff}, nil
}

// CleanStaffFact makes a fact's text fit to be stored.
func CleanStaffFact(f staff.Fact) staff.Fact {
	for _, text := range []*string{&f.Person, (*string)(&f.Aspect), &f.Activity, &f.Label, &f.Name, &f.FullName} {
		*text = vault.CleanText(*text, maxText)
	}
	return f
}

// readStaff fills in what the event itself tells of each fact.
func readStaff(facts []staff.Fact, e vault.Event) ([]staff.Fact, error) {
	if len(facts) > MaxStaffFacts {
		return nil, refusal.TooLarge("it says more than %d things of staff, which is the limit", MaxStaffFacts)
	}
	for i, f := range facts {
		f = CleanStaffFact(f)
		f.Seen, f.Fetched = e.ReceivedAt.UTC(), RecordKind(e) != ""
		if f.At.IsZero() || !storable(f.At) || f.At.After(f.Seen.Add(staffClockSlack)) {
			f.At = f.Seen
		}
		facts[i] = f
	}
	return facts, nil
}
