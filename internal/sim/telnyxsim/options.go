package telnyxsim

import (
	"cmp"
	"time"

	"callvault/internal/sim"
)

// Options set up a Carrier. Zero values are the likeliest behaviour.
type Options struct {
	// Account's URL may be empty, for webhooks that go to another program, which takes them all.
	Account
	FailoverURL string
	APIKey      string
	Now         func() time.Time // time.Now if nil
	Seed        uint64

	Timeout    time.Duration // for our answer, in real time: 2 s
	Tries      int           // at each URL: 2
	RetryDelay time.Duration // before the second try, and doubling: 1 s
	// RestartCount makes meta.attempt begin again at the failover URL.
	RestartCount bool
	// KeepTimestamp signs every try with the time of the event.
	KeepTimestamp bool
	// NoRedirects makes any 3xx a failure; otherwise three are followed.
	NoRedirects bool

	DetailLag time.Duration // from the end of a leg to its first row, and as long again to the second: 60 s
	// EmptyRows gives every inbound call one more row of each type, with no duration.
	EmptyRows bool
	// OtherLegIDs gives rows leg ids that no webhook has.
	OtherLegIDs bool
	// LooseRows writes flags as booleans, and leaves out answered_at where it would be null.
	LooseRows bool
	// WrongFieldIsEmpty answers a filter on an unknown field with no rows, and not with 400.
	WrongFieldIsEmpty bool

	DeliveryLag time.Duration // until a finished delivery is listed: none
	// DeliveryRetention is how long it stays listed: for ever.
	DeliveryRetention time.Duration
	// Unlisted is the share of deliveries, 0 to 1, that are never listed.
	Unlisted float64
	// OldestFirst lists deliveries in that order.
	OldestFirst bool

	EventLag time.Duration // until an event is in call_events: 20 s
	// EventsInPayload puts a logged event under payload, and not under metadata.event.
	EventsInPayload bool
	// IgnoreSessionFilter makes the lists of events, recordings and transcriptions hold other calls' too.
	IgnoreSessionFilter bool

	Mailbox sim.Mailbox
	// StaleLinks lists a recording with the link that was made when it ended, and not with a fresh one.
	StaleLinks bool
	// StorageRedirects sends each download on to another address.
	StorageRedirects bool
	// BuiltInIsListed puts the messages of a trunk's voicemail among the recordings.
	BuiltInIsListed bool

	// OtherLimit is the requests allowed each clock minute at each endpoint but detail_records: any number.
	OtherLimit int
}

func (o Options) withDefaults() Options {
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Timeout = cmp.Or(o.Timeout, 2*time.Second)
	o.Tries = cmp.Or(o.Tries, 2)
	o.RetryDelay = cmp.Or(o.RetryDelay, time.Second)
	o.DetailLag = cmp.Or(o.DetailLag, time.Minute)
	o.EventLag = cmp.Or(o.EventLag, 20*time.Second)
	return o
}

// Contrary returns o with the other choice made wherever Telnyx's behaviour is in doubt.
// It leaves alone what is the practice's own choice, such as Trunk and Unlinked.
func (o Options) Contrary() Options {
	o.TrunkTwoLegs, o.DequeueTwice, o.Sparse, o.Novel, o.NoPlus, o.Withheld = true, true, true, true, true, "Restricted"
	o.Tries, o.RestartCount, o.KeepTimestamp, o.NoRedirects = 3, true, true, true
	o.DetailLag, o.EmptyRows, o.OtherLegIDs, o.LooseRows, o.WrongFieldIsEmpty = 150*time.Second, true, true, true, true
	o.DeliveryLag, o.DeliveryRetention, o.Unlisted, o.OldestFirst = 15*time.Second, 72*time.Hour, 0.3, true
	o.EventLag, o.EventsInPayload, o.OtherLimit = 45*time.Second, true, 150
	o.StaleLinks, o.StorageRedirects, o.BuiltInIsListed = true, true, true
	return o
}
