package ringcentral

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	usualHost = "https://platform.ringcentral.com"
	pageSize  = "1000"
)

// RingCentral's default limits. The second over a minute allows for requests that are delayed on the way.
var (
	light  = rest.Limit{Group: "light", Requests: 50, Window: 61 * time.Second, Penalty: 61 * time.Second}
	medium = rest.Limit{Group: "medium", Requests: 40, Window: 61 * time.Second, Penalty: 61 * time.Second}
	heavy  = rest.Limit{Group: "heavy", Requests: 10, Window: 61 * time.Second, Penalty: 61 * time.Second}
	auth   = rest.Limit{Group: "auth", Requests: 5, Window: 61 * time.Second, Penalty: 61 * time.Second}
)

// account reads one RingCentral account.
type account struct {
	client *rest.Client
	signIn *signIn
	path   string // of the account's own resources
	// granted is how long the subscription was last given to live, or 0 before this process has seen that.
	granted atomic.Int64

	messageLinks messageLinks
	staffFilters staffFilters
}

var (
	_ provider.Remote     = Provider{}
	_ provider.Subscriber = (*account)(nil)
	_ provider.Watcher    = (*account)(nil)
	_ provider.Lister     = (*account)(nil)
)

var accountID = regexp.MustCompile(`^(~|\d+)$`)

// Connect implements provider.Remote.
func (Provider) Connect(api provider.API, env rest.Env) (provider.Account, error) {
	api.Account = cmp.Or(api.Account, "~")
	switch {
	case api.User == "":
		return nil, errors.New("--api-user must be the app's client id")
	case api.Secret == "":
		return nil, errors.New("--api-secret must be the app's client secret")
	case api.JWT == "":
		return nil, errors.New("--api-jwt must be a JWT credential from RingCentral's Developer Console")
	case !accountID.MatchString(api.Account):
		return nil, errors.New("--api-account must be an account id in digits; leave it out for the JWT's own account")
	}
	client, err := rest.NewClient(cmp.Or(api.URL, usualHost), env)
	if err != nil {
		return nil, err
	}
	client.MediaHosts = mediaHosts(api.URL)
	return &account{client: client, signIn: newSignIn(client, api), path: "/restapi/v1.0/account/" + api.Account}, nil
}

// Pace implements provider.Account. Of ten Heavy requests a minute, probes take two and polls four; sweeps get the rest.
func (*account) Pace() provider.Pace {
	return provider.Pace{Probe: 30 * time.Second, Poll: 15 * time.Second}
}

func (a *account) do(ctx context.Context, r rest.Request) ([]byte, error) {
	return a.signed(ctx, r, a.client.Do)
}

// signed makes a request with the shared token. Tokens die early when a password
// changes or a sixth session opens, so a 401 gets one more try with a new one.
func (a *account) signed(ctx context.Context, r rest.Request, send func(context.Context, rest.Request) ([]byte, error)) ([]byte, error) {
	refused := ""
	for {
		token, err := a.signIn.token(ctx, refused)
		if err != nil {
			return nil, err
		}
		r.Header = http.Header{"Authorization": {"Bearer " + token}}
		if r.Body != nil {
			r.Header.Set("Content-Type", "application/json")
		}
		body, err := send(ctx, r)
		if rest.Status(err) != http.StatusUnauthorized || refused != "" {
			return body, explain(err)
		}
		refused = token
	}
}

// fetch makes a request and decodes its reply.
func fetch[T any](ctx context.Context, a *account, r rest.Request) (T, error) {
	var reply T
	body, err := a.do(ctx, r)
	if err == nil && json.Unmarshal(body, &reply) != nil {
		err = undocumented(r.Target)
	}
	return reply, err
}

func undocumented(target string) error {
	if u, err := url.Parse(target); err == nil {
		target = u.Path
	}
	return fmt.Errorf("%s did not answer in the documented form", target)
}

// eachPage follows a listing's links to its end. There are no totals, and an empty page may still have a next.
func eachPage[T any](ctx context.Context, a *account, target string, limit rest.Limit, bound rest.Bound, visit func([]T) error) error {
	path, _, _ := strings.Cut(target, "?")
	for pager := rest.NewPager(path, bound); ; {
		page, err := fetch[struct {
			Records    []json.RawMessage `json:"records"`
			Navigation struct {
				Next struct {
					URI string `json:"uri"`
				} `json:"nextPage"`
			} `json:"navigation"`
		}](ctx, a, rest.Request{Target: target, Limit: limit})
		if err != nil {
			return err
		}
		next := page.Navigation.Next.URI
		if page.Records == nil || next == target {
			return undocumented(target)
		}
		if err := pager.Add(page.Records); err != nil {
			return err
		}
		records := make([]T, len(page.Records))
		for i, raw := range page.Records {
			if json.Unmarshal(raw, &records[i]) != nil {
				return undocumented(target)
			}
		}
		if err := visit(records); err != nil || next == "" {
			return err
		}
		target = next
	}
}

func list[T any](ctx context.Context, a *account, target string, limit rest.Limit) ([]T, error) {
	var all []T
	err := eachPage(ctx, a, target, limit, rest.InMemory, func(page []T) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}

// cures says what an admin can do about an error code.
var cures = map[string]string{
	"CMN-401": "the app lacks the scope",
	"CMN-408": "the JWT's user lacks the permission",
	"SUB-505": "the JWT's user has too many subscriptions for this app",
	"SUB-520": "the handshake's Validation-Token was not echoed; a proxy may be dropping that header",
	"SUB-521": "RingCentral cannot reach CALLVAULT_PUBLIC_URL; check that it is open to the internet and answers within 3 s",
	"SUB-524": "RingCentral does not trust the certificate of CALLVAULT_PUBLIC_URL; serve the full chain, with its intermediate certificates, from a public authority",
	"SUB-525": "RingCentral did not accept the answer to its handshake; with a proxy's headers it must stay under 1,024 bytes",
}

var plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z-]{0,60}\d{0,4}$`)

// refusal returns the code and the missing permission that an error reply
// names. The rest of it is left alone, since it may quote a caller.
func refusal(err error) (code, permission string) {
	type problem struct {
		Code       string `json:"errorCode"`
		Permission string `json:"permissionName"`
	}
	var reply struct {
		problem
		Errors []problem `json:"errors"`
	}
	refused, ok := errors.AsType[*rest.StatusError](err)
	if !ok || json.Unmarshal(refused.Body, &reply) != nil {
		return "", ""
	}
	// The outer code is sometimes only a word.
	first := append(reply.Errors, reply.problem)[0]
	return plainWord.FindString(first.Code), plainWord.FindString(first.Permission)
}

func explain(err error) error {
	code, permission := refusal(err)
	if code == "" {
		return err
	}
	if cure := strings.TrimSpace(cures[code] + " " + permission); cure != "" {
		code += ": " + cure
	}
	return fmt.Errorf("%w (%s)", err, code)
}
