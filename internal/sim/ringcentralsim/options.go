package ringcentralsim

import (
	"cmp"
	"time"

	"callvault/internal/sim"
)

// Options set up a Carrier. Zero values are the likeliest behaviour.
type Options struct {
	// If Account has a URL, a subscription to it exists from the start, as if made by hand.
	// Otherwise nothing is delivered until one is made through the API.
	Account
	ClientID, ClientSecret, JWT string

	Now  func() time.Time // time.Now if nil
	Seed uint64

	ReplyLimit time.Duration // for our answer, in real time: 3 s
	// Retries is how often a failed delivery is tried again, at once: never.
	Retries int
	// FreshUUIDs gives every delivery a uuid of its own, even a repeat.
	FreshUUIDs bool
	// HandshakeHasToken puts the verification token in the handshake too.
	HandshakeHasToken bool
	// HandshakeOnRenewal repeats the handshake when a subscription is renewed.
	HandshakeOnRenewal bool
	// ExpandFilters returns filters with the account's id in place of ~.
	ExpandFilters bool
	// NoCallControl is an app without that scope, whose telephony filter comes back disabled.
	NoCallControl bool
	// NoPresence is an app without the scope for presence, whose filters come back disabled.
	NoPresence bool
	// RefusesWholeSubscription makes such a filter fail the request instead.
	RefusesWholeSubscription bool

	LongestGrant   time.Duration // of a subscription, whatever was asked: 7 days
	BlacklistAfter time.Duration // of nothing but failures: 10 minutes
	// BlacklistLifts is how long a blacklisting lasts: for ever.
	BlacklistLifts time.Duration
	// MaxSubscriptions counts blacklisted ones too: 20.
	MaxSubscriptions int

	TokenLife time.Duration // 1 hour
	// EvictNewest makes a sixth session end the fifth, and not the first.
	EvictNewest bool
	// NoRetryAfter leaves that header out of a 429.
	NoRetryAfter bool

	LogLag    time.Duration // from the end of a call to its place in the log: 20 s
	ActiveLag time.Duration // by which active-calls is behind: 5 s
	PageLimit int           // the most records in a page: 1,000
	// OldestFirst lists the log in that order.
	OldestFirst bool
	// WindowByEnd applies dateFrom and dateTo to the end of a call.
	WindowByEnd bool
	// AbandonedAsMissed logs a caller who left a queue as Missed, and the members' phones as No Answer.
	AbandonedAsMissed bool
	// MemberLegsUnderQueue gives a member's leg the queue's extension, and names the member only in to.
	MemberLegsUnderQueue bool
	// OldLog writes numbers without a plus and results in lower case, and leaves out durationMs.
	OldLog bool
	// OfflineSummary sums an answered call up from a phone that was offline, as an outbound call of no length.
	OfflineSummary bool
	// MissedWithoutLegs logs every call that was missed or abandoned as Missed, with no legs.
	MissedWithoutLegs bool

	Mailbox sim.Mailbox
	// LateMessageLink adds a voicemail to its record only when that is amended, five minutes after the call.
	LateMessageLink bool
	// TranscriptAsFile sends a transcript as a file of no type, with a byte order mark.
	TranscriptAsFile bool
	// NoReadMessages is an app without that scope, and OthersMailboxesClosed a user who may read only their own.
	NoReadMessages, OthersMailboxesClosed bool

	// SingleSite is an account without the multi-site feature: sites is refused, and no extension has one.
	SingleSite bool
}

func (o Options) withDefaults() Options {
	if o.Now == nil {
		o.Now = time.Now
	}
	o.ReplyLimit = cmp.Or(o.ReplyLimit, 3*time.Second)
	o.LongestGrant = cmp.Or(o.LongestGrant, 7*24*time.Hour)
	o.BlacklistAfter = cmp.Or(o.BlacklistAfter, 10*time.Minute)
	o.MaxSubscriptions = cmp.Or(o.MaxSubscriptions, 20)
	o.TokenLife = cmp.Or(o.TokenLife, time.Hour)
	o.LogLag = cmp.Or(o.LogLag, 20*time.Second)
	o.ActiveLag = cmp.Or(o.ActiveLag, 5*time.Second)
	o.PageLimit = cmp.Or(o.PageLimit, 1000)
	return o
}

// Contrary returns o with the other choice made wherever RingCentral's behaviour is in doubt.
// It leaves alone what the account has or lacks: SingleSite and NoCallControl. Nor does it take evidence away, as MissedWithoutLegs does.
func (o Options) Contrary() Options {
	o.TokenAsValidation, o.QueueAnswers, o.NoReasons, o.DisconnectsTwice, o.NamesWithheld, o.RingOut = true, true, true, true, true, true
	o.Retries, o.FreshUUIDs, o.HandshakeHasToken, o.HandshakeOnRenewal, o.ExpandFilters = 1, true, true, true, true
	o.LongestGrant, o.BlacklistAfter, o.BlacklistLifts = 15*time.Minute, 5*time.Minute, 15*time.Minute
	o.Presence, o.RefusesWholeSubscription = Presence{SequenceRestarts: true, OnlyChanges: true, NewCallHandling: true, WrapUpIsBusy: true}, true
	o.TokenLife, o.EvictNewest, o.NoRetryAfter = 10*time.Minute, true, true
	o.LogLag, o.ActiveLag, o.OldestFirst, o.WindowByEnd = 30*time.Second, 10*time.Second, true, true
	o.AbandonedAsMissed, o.MemberLegsUnderQueue, o.OldLog, o.OfflineSummary = true, true, true, true
	o.LateMessageLink, o.TranscriptAsFile = true, true
	return o
}
