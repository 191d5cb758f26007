package twiliosim

import (
	"time"

	"callvault/internal/sim"
)

// Options set up a Carrier.
type Options struct {
	URL       string // the hook's address, with any connection overrides in its fragment
	Token     string // the auth token, which signs webhooks and opens the API
	KeySecret string // the secret of the API key KeySID; empty for an account with no key
	Now       func() time.Time
	Seed      uint64

	// Plain is a number that reports only at hang-up, while its callers wait in <Enqueue> queues.
	Plain bool
	// NoActions is a flow whose verbs have no action URL, so a call's events tell no results.
	NoActions bool

	Lag         time.Duration // how far the lists of calls and recordings trail the truth
	Concurrency int           // requests served at once; 0 for 10
	MaxPageSize int           // 0 for Twilio's 1,000

	Mailbox sim.Mailbox

	Shapes
	Switches
	Workforce
}

// Switches choose between behaviours that Twilio's documentation leaves open.
// The zero value is the likelier reading of each.
type Switches struct {
	CutOffIsCanceled bool // a phone that Twilio stops ringing ends "canceled", not "no-answer"
	DatesOnly        bool // filters ignore the time of day
	BeforeIsUpTo     bool // a "<" filter includes the instant that it names
	OldestFirst      bool
	HideLive         bool // live calls are listed only when asked for by status
	StartIsAnswer    bool // a phone's start_time moves to the moment that it is picked up
	BlankForNull     bool // a field with no value is "", not null
	EmptyPages       bool // a list opens with a page that has only a link to the next
	NoDialBridged    bool // a <Dial> result leaves out DialBridged
	MediaRedirects   bool // a recording is served from a signed link

	EventsKeptFor time.Duration // 0 for ever
}

// Contrary returns every switch in its other position.
func Contrary() Switches {
	return Switches{
		CutOffIsCanceled: true, DatesOnly: true, BeforeIsUpTo: true, OldestFirst: true, HideLive: true,
		StartIsAnswer: true, BlankForNull: true, EmptyPages: true, NoDialBridged: true, EventsKeptFor: 7 * 24 * time.Hour,
		MediaRedirects: true,
	}
}
