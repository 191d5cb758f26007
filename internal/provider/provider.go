// Package provider is what Callvault needs from each phone provider.
package provider

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/vault"
)

// Provider verifies one provider's deliveries and translates its events.
type Provider interface {
	vault.Gate
	Parser
	// CheckSecret says whether a secret has a form that could verify anything.
	CheckSecret(secret string) error
}

// Parser is the part of a provider that workers need.
type Parser interface {
	Redactor
	Info() Info
	// Parse translates one stored event. It depends on nothing but the event, so
	// replay gives the same facts. Its errors never quote a caller's number.
	Parse(e vault.Event) (Parsed, error)
}

// Info describes a provider.
type Info struct {
	Name       string        // in URLs and commands
	Title      string        // for people
	ReplyLimit time.Duration // how long it waits for our answer
	// ReportsArrival marks a provider that sends a webhook as soon as any call arrives.
	ReportsArrival bool
	// CustodyOnly marks a provider whose events are kept but say nothing of calls.
	CustodyOnly bool
	HookSuffix  string // what to add to the hook URL when pasting it
}

// Parsed is what one event says.
type Parsed struct {
	Facts   []call.Fact
	Notices []Notice
}

// Notice is something about an event that an admin should put right.
type Notice string

// The notices.
const (
	// Steering means that the request came from a slot that steers a live call.
	Steering Notice = "steering"
	// OldFormat means that the provider is set to send a format that we do not read.
	OldFormat Notice = "old_format"
)

// Set holds the providers of this build by name.
type Set map[string]Provider

// NewSet indexes providers by their names.
func NewSet(providers ...Provider) Set {
	set := Set{}
	for _, p := range providers {
		set[p.Info().Name] = p
	}
	return set
}
