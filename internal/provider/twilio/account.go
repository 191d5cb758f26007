package twilio

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"
	"regexp"
	"sync"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// Twilio limits how many requests run at once, and each of our jobs makes one at
// a time. This rate is our own, to leave the practice's app its share.
var apiLimit = rest.Limit{Group: "api", Requests: 1200, Window: time.Minute, Penalty: 2 * time.Second}

var (
	accountSIDForm = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)
	keySIDForm     = regexp.MustCompile(`^SK[0-9a-fA-F]{32}$`)
)

// Account reads one Twilio account. What it remembers only saves requests.
type Account struct {
	client, taskRouter *rest.Client
	path               string
	header             http.Header

	mu       sync.Mutex
	bookmark bookmark
	names    map[string]string    // of queues, by SID; empty for one that was not listed
	asked    map[string]time.Time // when each live call was last fetched on its own
}

var (
	_ provider.Remote   = Provider{}
	_ provider.Watcher  = (*Account)(nil)
	_ provider.Scoped   = (*Account)(nil)
	_ provider.Detailer = (*Account)(nil)
)

// Connect implements provider.Remote.
func (Provider) Connect(api provider.API, env rest.Env) (provider.Account, error) {
	switch {
	case !accountSIDForm.MatchString(api.Account):
		return nil, errors.New("--api-account must be the account SID: AC and 32 hex digits")
	case api.User != "" && api.User != api.Account && !keySIDForm.MatchString(api.User):
		return nil, errors.New("--api-user must be an API key's SID, SK and 32 hex digits; leave it out to use the auth token")
	case api.Secret == "":
		return nil, errors.New("--api-secret is missing; give the API key's secret, or the auth token")
	}
	address := cmp.Or(api.URL, "https://api.twilio.com")
	client, err := rest.NewClient(address, env)
	if err != nil {
		return nil, err
	}
	taskRouter, err := rest.NewClient(taskRouterAddress(address), env)
	if err != nil {
		return nil, err
	}
	credentials := base64.StdEncoding.EncodeToString([]byte(cmp.Or(api.User, api.Account) + ":" + api.Secret))
	return &Account{
		client: client, path: "/2010-04-01/Accounts/" + api.Account, header: http.Header{"Authorization": {"Basic " + credentials}},
		taskRouter: taskRouter, names: map[string]string{},
	}, nil
}

// Pace implements provider.Account.
func (*Account) Pace() provider.Pace {
	return provider.Pace{Probe: 5 * time.Second, Poll: 3 * time.Second}
}

func (a *Account) request(target string) rest.Request {
	return rest.Request{Target: target, Header: a.header, Limit: apiLimit}
}
