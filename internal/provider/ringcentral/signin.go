package ringcentral

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/semaphore"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// signIn keeps the one access token that all requests share. Every grant opens
// a session, and a user's sixth ends an earlier one.
type signIn struct {
	client *rest.Client
	api    provider.API

	lock    *semaphore.Weighted // not a mutex, so that a request can give up waiting
	current string
	renewAt time.Time
}

func newSignIn(client *rest.Client, api provider.API) *signIn {
	return &signIn{client: client, api: api, lock: semaphore.NewWeighted(1)}
}

// token returns a token other than the refused one, asking for a new one only if no other request has.
func (s *signIn) token(ctx context.Context, refused string) (string, error) {
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.lock.Release(1)
	if s.current == "" || s.current == refused || !s.client.Now().Before(s.renewAt) {
		s.current = ""
		if err := s.grant(ctx); err != nil {
			return "", fmt.Errorf("sign in to RingCentral with --api-user, --api-secret and --api-jwt: %w", err)
		}
	}
	return s.current, nil
}

func (s *signIn) grant(ctx context.Context) error {
	form := url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {s.api.JWT}}
	reply, err := rest.JSON[struct {
		Token   string `json:"access_token"`
		Seconds int32  `json:"expires_in"`
	}](ctx, s.client, rest.Request{
		Method: http.MethodPost, Target: "/restapi/oauth/token", Body: []byte(form.Encode()), Limit: auth,
		Header: http.Header{
			"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(s.api.User+":"+s.api.Secret))},
			"Content-Type":  {"application/x-www-form-urlencoded"},
		},
	})
	if err != nil {
		return explain(err)
	}
	if reply.Token == "" {
		return errors.New("the reply holds no access token")
	}
	life := time.Duration(reply.Seconds) * time.Second
	if life <= 0 {
		life = time.Hour
	}
	// A request may wait its turn under a rate limit after taking the token.
	s.current, s.renewAt = reply.Token, s.client.Now().Add(life-min(life/4, 2*time.Minute))
	return nil
}
