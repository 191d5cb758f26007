package call

import (
	"errors"
	"maps"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The most that one call may hold. A queue that rings twenty phones every half
// minute for an hour makes 2,400 legs.
const (
	MaxLegs  = 5_000
	MaxFacts = 20_000
)

// Size is how much is known of one call. The zero value is a call with no facts.
type Size struct {
	legs  map[string]bool
	facts int
}

// WithinLimits reports whether facts are few enough for one call.
func WithinLimits(facts []Fact) bool { return Size{}.Check(facts) == nil }

// Add counts facts as the call's.
func (s *Size) Add(facts []Fact) {
	if s.legs == nil {
		s.legs = map[string]bool{}
	}
	for _, f := range facts {
		if f.Leg != "" {
			s.legs[f.Leg] = true
		}
	}
	s.facts += len(facts)
}

// Clone returns a Size that can grow apart from s.
func (s Size) Clone() Size { return Size{maps.Clone(s.legs), s.facts} }

// Check names the limit that the call would pass with more facts, if any.
func (s Size) Check(more []Fact) error {
	if len(s.legs)+len(more) > MaxLegs {
		fresh := map[string]bool{}
		for _, f := range more {
			if f.Leg != "" && !s.legs[f.Leg] {
				fresh[f.Leg] = true
			}
		}
		if len(s.legs)+len(fresh) > MaxLegs {
			return overLimit(MaxLegs, "legs")
		}
	}
	if s.facts+len(more) > MaxFacts {
		return overLimit(MaxFacts, "facts")
	}
	return nil
}

func overLimit(limit int, things string) error {
	return errors.New(message.NewPrinter(language.English).Sprintf("the call has more than %d %s, which is the limit", limit, things))
}
