// Package provider is what Callvault needs from each phone provider.
package provider

import (
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/vault"
)

// System is a phone system or other sender that Callvault knows. One that only writes log files needs nothing more.
type System interface {
	Info() Info
}

// Provider verifies one provider's deliveries and translates its events.
type Provider interface {
	vault.Verifier
	Parser
	// CheckSecret says whether a secret has a form that could verify anything. Its error is shown to the admin.
	CheckSecret(secret string) error
}

// Parser is the part of a provider that workers need.
type Parser interface {
	System
	Redactor
	// Parse translates one stored event. It depends on nothing but the event, so
	// replay gives the same facts. Its errors never quote a caller's number.
	Parse(e vault.Event) (Parsed, error)
}

// Parsed is what one event says.
type Parsed struct {
	Facts   []call.Fact
	Staff   []staff.Fact // what it says of people, apart from any call
	Notices []Notice
	// Notes tell an admin, in whole sentences, of parts that could not be used. They are no
	// failure and are not stored: a page that shows them reads the event again.
	Notes []string
}

// Note adds a note, unless there are more than anyone would read.
func (p *Parsed) Note(note string) {
	const most = 20
	switch {
	case len(p.Notes) < most:
		p.Notes = append(p.Notes, note)
	case len(p.Notes) == most:
		p.Notes = append(p.Notes, "There is more, which is not listed.")
	}
}

// Notice is something about an event that an admin should put right.
type Notice string

// The notices.
const (
	// Steering means that the request came from a slot that steers a live call.
	Steering Notice = "steering"
	// OldFormat means that the provider is set to send a format that we do not read.
	OldFormat Notice = "old_format"
	// ReusedID means that a call came under the id of an earlier one. Workers find that, since no single event shows it.
	ReusedID Notice = "reused_id"
)

// Set holds, by name, the providers that a source may have.
type Set map[string]Provider

// NewSet indexes those of the systems that send webhooks.
func NewSet(systems ...System) Set {
	set := Set{}
	for _, s := range systems {
		if p, ok := s.(Provider); ok {
			set[p.Info().Name] = p
		}
	}
	return set
}
