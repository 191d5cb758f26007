package provider

import (
	"strings"

	"callvault/internal/vault"
)

// Redactor states which fields of a provider's events are harmless. It lists what
// stays and not what goes, so a field that the provider adds later goes too.
type Redactor interface {
	// Harmless returns an erased caller's event with only the fields that tell nothing
	// of them, and from which Parse gives the same facts. Numbers stay, and are replaced
	// afterwards. Of a batch, it changes only the items that theirs reports.
	Harmless(e vault.Event, theirs func(item []byte) bool) vault.Delivery
}

// Linker is a provider with events that name neither a call nor any of its legs.
type Linker interface {
	// Links returns the other ids in an event of a call, or an item of a batch, by which such events may name it.
	Links(item []byte) []string
}

// WithBody returns a delivery with another body and no query, which may hold anything.
func WithBody(d vault.Delivery, body []byte) vault.Delivery {
	d.URL, _, _ = strings.Cut(d.URL, "?")
	d.Body = body
	return d
}

// FactText is text as Read puts it in a fact.
func FactText(text string) string { return vault.CleanText(text, maxText) }
