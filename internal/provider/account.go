package provider

import (
	"context"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/rest"
	"callvault/internal/vault"
)

// API is what a source needs to read the provider's own record.
type API struct {
	URL     string `json:"url,omitempty"` // empty for the provider's usual host
	Account string `json:"account,omitempty"`
	User    string `json:"user,omitempty"`
	Secret  string `json:"secret,omitempty"`
	JWT     string `json:"jwt,omitempty"`
}

// Remote is a provider that keeps a record of calls which we can read.
type Remote interface {
	// Connect checks the form of the credentials, without making a request. Its
	// error names the flag that is missing or wrong.
	Connect(api API, env rest.Env) (Account, error)
}

// Account reads one source's record. It is used from several goroutines at once.
type Account interface {
	// Pace says how often the provider's rate limit lets Recent and Poll be called.
	Pace() Pace
	// Sweep passes keep, page by page, the records of every call that began in
	// the window. It returns nil only if it read the window to its end.
	Sweep(ctx context.Context, w Window, keep func([]Record) error) error
	// Recent returns, cheaply, records of the calls that are live or that ended since then.
	Recent(ctx context.Context, since time.Time) ([]Record, error)
	// Poll returns records that bring the live board up to date, given the calls that we hold as live.
	Poll(ctx context.Context, live []call.Call) ([]Record, error)
}

// Pace is the least time between two probes, and between two polls.
type Pace struct{ Probe, Poll time.Duration }

// Window is the stretch of a sweep, by the calls' start.
type Window struct {
	From, To time.Time
	// Thorough asks for what the provider believes it delivered too, as after a restore.
	Thorough bool
}

// Detailer is an account that can tell more of one call than its list does.
type Detailer interface {
	// WantsDetail reports whether an ended call's record could be improved by Detail at this time.
	WantsDetail(c call.Call, now time.Time) bool
	Detail(ctx context.Context, c call.Call) ([]Record, error)
}

// Watcher is an account whose recent records do not always say that a live call was answered.
type Watcher interface {
	// Parties returns records that do, for as many of the calls as one probe can afford.
	Parties(ctx context.Context, unanswered []call.Call) ([]Record, error)
}

// Subscriber is an account whose webhooks come only while a subscription lives.
type Subscriber interface {
	// Subscribe sees to it that exactly one healthy subscription delivers to the
	// address with that secret: it creates, renews, replaces and deletes as needed.
	// known is what it returned last time, or zero. With an error it still returns
	// all that it found out.
	Subscribe(ctx context.Context, address, secret string, known Subscription) (Subscription, error)
}

// Subscription is the state of a source's subscription.
type Subscription struct {
	ID        string // empty when none is delivering
	ExpiresAt time.Time
	// Setup fingerprints the address and secret that it was made with, since the provider does not show the secret.
	Setup string
	// LapsedAt and LapseReason tell of the last time that one was blacklisted, expired or vanished.
	LapsedAt    time.Time
	LapseReason string
}

// Lister is an account with a directory of its phone system.
type Lister interface {
	Directory(ctx context.Context) ([]Entry, error)
}

// Entry is one extension in a provider's directory.
type Entry struct {
	ID     string // as events name it
	Number string // as people dial it
	Name   string
	Kind   call.ExtensionKind
	Site   string // the provider's name for its site; may be empty
	Zone   string // that site's IANA time zone; may be empty
}

// Record is one item read from a provider's API. It goes into the vault like any event.
type Record struct {
	// Kind tells Parse what the body is. It is stored, so it never changes.
	Kind string
	// Key is set only for a copy of a webhook, and is the key that the webhook
	// has. Other records are keyed by their facts, so that one is stored again
	// only when something that the fold uses has changed.
	Key   string
	Body  []byte // the item as the provider gave it
	Alias Alias  // usually zero
}

// Alias is another id under which webhooks may have filed a record's call, and the Kind that the record takes if they did.
type Alias struct{ Call, Kind string }

const recordMethod = "RECORD"

// Delivery is the form in which the vault holds the record.
func (r Record) Delivery() vault.Delivery {
	return vault.Delivery{Method: recordMethod, URL: r.Kind, Body: r.Body}
}

// RecordKind returns the Kind of an event that holds a Record, and "" for a webhook.
func RecordKind(e vault.Event) string {
	if e.Method == recordMethod {
		return e.URL
	}
	return ""
}

// Scoped is an account whose credentials say whose calls they read.
type Scoped interface {
	// Covers reports whether they may read the calls of the account or connection that a webhook names.
	Covers(named string) bool
}
