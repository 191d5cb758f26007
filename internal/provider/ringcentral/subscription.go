package ringcentral

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	subscriptionsPath = "/restapi/v1.0/subscription"
	callsFilter       = "/telephony/sessions"
	askedLife         = 7 * 24 * time.Hour
	// leastNotice leaves a renewal three checks in which to succeed.
	leastNotice = 3 * time.Minute
)

type subscription struct {
	ID       string           `json:"id"`
	Status   string           `json:"status"`
	Expires  time.Time        `json:"expirationTime"`
	Filters  []string         `json:"eventFilters"`
	Disabled []disabledFilter `json:"disabledFilters"`
	Mode     struct {
		Address string `json:"address"`
	} `json:"deliveryMode"`
	Blacklisted struct {
		Reason string `json:"reason"`
		At     string `json:"blacklistedAt"`
	} `json:"blacklistedData"`
}

type disabledFilter struct {
	Filter string `json:"filter"`
	Reason string `json:"reason"`
}

// fault says why the subscription delivers no calls, or is empty.
func (s subscription) fault() string {
	disabled := slices.IndexFunc(s.Disabled, func(d disabledFilter) bool { return !strings.Contains(d.Filter, presenceFilter) })
	switch {
	case oneOf(s.Status, "Blacklisted"):
		return "blacklisted: " + cmp.Or(s.Blacklisted.Reason, "no reason given")
	case !oneOf(s.Status, "Active"):
		return "its status is " + cmp.Or(s.Status, "missing")
	case disabled >= 0:
		return "its filter is disabled (" + s.Disabled[disabled].Reason + "); check that the app has the CallControl scope"
	case !slices.ContainsFunc(s.Filters, func(f string) bool { return strings.HasSuffix(f, callsFilter) }):
		return "it no longer covers telephony sessions"
	}
	return ""
}

// upkeep is one check of a source's subscription.
type upkeep struct {
	*account
	address, secret string
	state           provider.Subscription
	current         subscription   // the one in state, as RingCentral last showed it
	ours            []subscription // all that point at the address
	abandoned       []subscription // blacklisted, and pointing at this source's hook under another public URL
}

// Subscribe implements provider.Subscriber.
func (a *account) Subscribe(ctx context.Context, address, secret string, known provider.Subscription) (provider.Subscription, error) {
	u := &upkeep{account: a, address: address, secret: secret, state: known}
	err := u.run(ctx)
	if u.state.ID != "" && !u.state.ExpiresAt.After(a.client.Now()) {
		u.lapse(u.state.ExpiresAt, "expired")
	}
	return u.state, err
}

func (u *upkeep) run(ctx context.Context) error {
	if err := u.look(ctx); err != nil {
		return fmt.Errorf("read the subscription: %w", err)
	}
	if u.state.ID != "" && u.state.Setup == u.setup() {
		if err := u.renewIfDue(ctx); err != nil {
			return fmt.Errorf("renew the subscription: %w", err)
		}
	}
	if u.state.ID == "" || u.state.Setup != u.setup() {
		// Until there is a new one the old stays: it may deliver still, or again.
		if err := u.create(ctx); err != nil {
			return fmt.Errorf("subscribe: %w", err)
		}
	}
	u.addStaffFilters(ctx)
	return u.deleteOthers(ctx)
}

// setup is keyed by the client secret, so that the stored value is no help in guessing the token.
func (u *upkeep) setup() string {
	mac := hmac.New(sha256.New, []byte(u.signIn.api.Secret))
	mac.Write([]byte(u.path + "\n" + u.address + "\n" + u.secret))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (u *upkeep) lapse(at time.Time, reason string) {
	u.state.ID, u.state.LapsedAt, u.state.LapseReason = "", at, reason
}

// look finds out what has become of the subscription that we knew.
func (u *upkeep) look(ctx context.Context) error {
	all, err := list[subscription](ctx, u.account, subscriptionsPath, light)
	if err != nil {
		return err
	}
	for _, s := range all {
		if u.isOurs(s) {
			u.ours = append(u.ours, s)
		} else if oneOf(s.Status, "Blacklisted") && sameHook(s.Mode.Address, u.address) {
			u.abandoned = append(u.abandoned, s)
		}
	}
	if u.state.ID == "" {
		// After a restore, the first that we hear of a subscription may be its blacklisting.
		for _, s := range u.ours {
			if at, err := time.Parse(time.RFC3339, s.Blacklisted.At); err == nil && s.fault() != "" && at.After(u.state.LapsedAt) {
				u.lapse(at, s.fault())
			}
		}
		return nil
	}
	if i := slices.IndexFunc(all, func(s subscription) bool { return s.ID == u.state.ID }); i >= 0 {
		return u.learn(all[i], nil)
	}
	// A list without it is no proof that it has gone.
	s, err := fetch[subscription](ctx, u.account, rest.Request{Target: pathOf(u.state.ID), Limit: light})
	if err == nil && u.isOurs(s) {
		u.ours = append(u.ours, s)
	}
	return u.learn(s, err)
}

// isOurs reports whether a subscription delivers to this address. The known one may not:
// the public URL has changed, or this is a restored copy of an installation that is still
// running. Nothing here can tell which, so that one is neither renewed nor deleted. The original
// goes on renewing it; after a move it expires, and what it delivers until then are repeats.
func (u *upkeep) isOurs(s subscription) bool {
	return s.Mode.Address == u.address || s.ID == u.state.ID && u.state.Setup == u.setup()
}

func sameHook(a, b string) bool {
	_, hookA, _ := strings.Cut(a, "/hooks/")
	_, hookB, found := strings.Cut(b, "/hooks/")
	return found && hookA == hookB
}

// learn takes in RingCentral's answer about the known subscription.
func (u *upkeep) learn(s subscription, err error) error {
	now := u.client.Now()
	switch gone := rest.Status(err) == http.StatusNotFound; {
	case gone && u.state.ExpiresAt.After(now):
		u.lapse(now, "it was deleted, or vanished")
	case gone:
		u.lapse(u.state.ExpiresAt, "expired")
	case err != nil:
		return err
	case s.ID == "" || s.Expires.IsZero() && s.fault() == "":
		return undocumented(subscriptionsPath)
	case s.Mode.Address != "" && !u.isOurs(s):
		u.lapse(now, "it delivers to another public URL")
	case s.fault() != "":
		at, badTime := time.Parse(time.RFC3339, s.Blacklisted.At)
		if badTime != nil {
			at = now
		}
		u.lapse(at, s.fault())
	case !s.Expires.After(now):
		u.lapse(s.Expires, "expired")
	default:
		u.state.ExpiresAt, u.current = s.Expires, s
	}
	return nil
}

// renewIfDue renews at half of the life that was granted, which can be far less than was asked.
func (u *upkeep) renewIfDue(ctx context.Context) error {
	granted := cmp.Or(time.Duration(u.granted.Load()), askedLife)
	if u.state.ExpiresAt.Sub(u.client.Now()) > max(granted/2, leastNotice) {
		return nil
	}
	renewal := rest.Request{Method: http.MethodPost, Target: pathOf(u.state.ID) + "/renew", Limit: light}
	if err := u.learn(fetch[subscription](ctx, u.account, renewal)); err != nil {
		return err
	}
	u.granted.Store(int64(u.state.ExpiresAt.Sub(u.client.Now())))
	return nil
}

// create asks for calls alone if RingCentral will not give presence with them.
func (u *upkeep) create(ctx context.Context) error {
	filters := u.filters()
	err := u.createWith(ctx, filters)
	if code, _ := refusal(err); unavailable(err) && code != "SUB-505" && !strings.HasPrefix(code, "SUB-52") {
		return u.createWith(ctx, filters[:1])
	}
	return err
}

func (u *upkeep) createWith(ctx context.Context, filters []string) error {
	type mode struct {
		Transport string `json:"transportType"`
		Address   string `json:"address"`
		Token     string `json:"verificationToken"`
	}
	body, err := json.Marshal(struct {
		Filters []string `json:"eventFilters"`
		Seconds int      `json:"expiresIn"`
		Mode    mode     `json:"deliveryMode"`
	}{filters, int(askedLife.Seconds()), mode{"WebHook", u.address, u.secret}})
	if err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	request := rest.Request{Method: http.MethodPost, Target: subscriptionsPath, Body: body, Limit: medium}
	s, err := fetch[subscription](ctx, u.account, request)
	if code, _ := refusal(err); code == "SUB-505" && len(u.ours)+len(u.abandoned) > 0 {
		// Leftovers count toward the limit, so this once they go first.
		u.ours = append(u.ours, u.abandoned...)
		if err := u.deleteOthers(ctx); err != nil {
			return err
		}
		s, err = fetch[subscription](ctx, u.account, request)
	}
	switch {
	case err != nil:
		return err
	case s.ID == "" || s.Expires.IsZero():
		return undocumented(subscriptionsPath)
	case s.fault() != "":
		return errors.Join(errors.New("RingCentral made a subscription, but "+s.fault()), u.delete(ctx, s.ID))
	}
	u.state.ID, u.state.ExpiresAt, u.state.Setup, u.current = s.ID, s.Expires, u.setup(), s
	u.granted.Store(int64(s.Expires.Sub(u.client.Now())))
	return nil
}

// deleteOthers removes every other subscription of ours, which would double each event if it revived.
func (u *upkeep) deleteOthers(ctx context.Context) error {
	for _, s := range u.ours {
		if s.ID == u.state.ID {
			continue
		}
		if err := u.delete(ctx, s.ID); err != nil {
			return err
		}
	}
	return nil
}

func (u *upkeep) delete(ctx context.Context, id string) error {
	_, err := u.do(ctx, rest.Request{Method: http.MethodDelete, Target: pathOf(id), Limit: medium})
	if err != nil && rest.Status(err) != http.StatusNotFound {
		return fmt.Errorf("delete a subscription that is not needed: %w", err)
	}
	return nil
}

func pathOf(subscriptionID string) string {
	return subscriptionsPath + "/" + url.PathEscape(subscriptionID)
}
