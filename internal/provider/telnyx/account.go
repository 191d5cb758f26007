package telnyx

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	usualHost = "https://api.telnyx.com"

	// How late each list can be, with room to spare: Telnyx documents none of these.
	deliveryLag = 2 * time.Minute
	logLag      = 2 * time.Minute
	detailLag   = 6 * time.Minute

	// A probe or a poll reads this many pages of a list at most, and leaves the rest to a sweep.
	newestPages = 3
	allPages    = math.MaxInt
)

// account reads one Telnyx account's record.
type account struct {
	client      *rest.Client
	header      http.Header
	connections []string // empty for all of the account's
}

// Connect implements provider.Remote.
func (Provider) Connect(api provider.API, env rest.Env) (provider.Account, error) {
	if api.Secret == "" || strings.ContainsFunc(api.Secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("--api-secret must be a Telnyx API key")
	}
	if publicKey(api.Secret) != nil {
		return nil, errors.New("--api-secret is the public key, which belongs in --secret; give an API key")
	}
	connections := strings.FieldsFunc(api.Account, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if strings.Trim(strings.Join(connections, ""), "0123456789") != "" {
		return nil, errors.New("--api-account must be Telnyx connection ids, which are all digits, with commas between them")
	}
	client, err := rest.NewClient(cmp.Or(api.URL, usualHost), env)
	if err != nil {
		return nil, err
	}
	return &account{client, http.Header{"Authorization": {"Bearer " + api.Secret}}, connections}, nil
}

// Pace implements provider.Account. A probe usually costs two of the requests
// for detail records, and one for each connection's active calls.
func (a *account) Pace() provider.Pace {
	return provider.Pace{Probe: max(15*time.Second, time.Duration(len(a.connections))*time.Second), Poll: 5 * time.Second}
}

// Sweep implements provider.Account. Telnyx dates each leg and event by itself, so
// the later parts of a call that straddles the window's end come with the next window.
func (a *account) Sweep(ctx context.Context, w provider.Window, keep func([]provider.Record) error) error {
	var keepErr error
	keepOrStop := func(records []provider.Record) error {
		keepErr = keep(records)
		return keepErr
	}
	// Events go first, because they tell more: a call then never shows as unknown on its way to being known.
	events := url.Values{"filter[started_at][gte]": {stamp(w.From)}, "filter[started_at][lte]": {stampUp(w.To)}}
	if !w.Thorough {
		events.Set("filter[status][eq]", "failed")
	}
	err := a.read(ctx, deliveries, events, allPages, keepOrStop)
	if keepErr != nil {
		return keepErr
	}
	if unavailable(err) {
		err = nil
	}
	rows := url.Values{"filter[started_at][gte]": {stamp(w.From)}, "filter[started_at][lt]": {stampUp(w.To)}}
	for _, l := range detailLists {
		if err = errors.Join(err, a.read(ctx, l, rows, allPages, keepOrStop)); keepErr != nil {
			break
		}
	}
	return err
}

// Recent implements provider.Account.
func (a *account) Recent(ctx context.Context, since time.Time) ([]provider.Record, error) {
	var n newestRecords
	n.note(a.read(ctx, deliveries, url.Values{
		"filter[status][eq]": {"failed"}, "filter[started_at][gte]": {stamp(since.Add(-deliveryLag))},
	}, newestPages, n.keep))
	a.readActive(ctx, &n)
	for _, l := range detailLists {
		n.note(a.read(ctx, l, url.Values{"filter[finished_at][gte]": {stamp(since.Add(-detailLag))}}, newestPages, n.keep))
	}
	return n.result()
}

// Poll implements provider.Account. A connection has one webhook URL, and where
// another program holds it, Telnyx still lists what it sent there. The call log
// is slower, and makes up for any event that the list leaves out.
func (a *account) Poll(ctx context.Context, _ []call.Call) ([]provider.Record, error) {
	var n newestRecords
	now := a.client.Now()
	n.note(a.read(ctx, deliveries, url.Values{"filter[started_at][gte]": {stamp(now.Add(-deliveryLag))}}, newestPages, n.keep))
	n.note(a.read(ctx, callLog, url.Values{"filter[occurred_at][gte]": {stamp(now.Add(-logLag))}}, newestPages, n.keep))
	return n.result()
}

// ours reports whether the source covers a connection.
func (a *account) ours(connection loose) bool {
	return len(a.connections) == 0 || slices.Contains(a.connections, string(connection))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func stampUp(t time.Time) string { return stamp(t.Add(time.Second - 1)) }
