package mail

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	gomail "github.com/wneessen/go-mail"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"callvault/internal/outbound/remote"
)

// MicrosoftURLs say where tokens are issued and where mail is taken.
type MicrosoftURLs struct{ Login, Graph string }

// MicrosoftWorldwide serves all but the national clouds.
var MicrosoftWorldwide = MicrosoftURLs{Login: "https://login.microsoftonline.com", Graph: "https://graph.microsoft.com"}

const graphScope = "https://graph.microsoft.com/.default"

// graphClient follows no redirect, which would take the secret along.
var graphClient = &http.Client{Transport: remote.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s *Sender) sendByGraph(ctx context.Context, server Server, message *gomail.Msg) (failed *SendError) {
	session := s.sessionOf(server)
	if wait := session.pausedUntil.Sub(s.Now()); wait > 0 {
		failed = failure(throttledCure, "")
		failed.Wait = wait
		return failed
	}
	if !session.token.Valid() {
		session.token, failed = s.signIn(ctx, server.Microsoft)
	}
	if failed == nil {
		failed = s.postMail(ctx, server.From, session.token, message)
	}
	if failed != nil {
		// A permission that is granted afterwards may show only in a new token.
		if session.token = nil; failed.Wait > 0 {
			session.pausedUntil = s.Now().Add(failed.Wait)
		}
	}
	s.keep(session)
	return failed
}

func (s *Sender) sessionOf(server Server) graphSession {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.graph.server != server {
		return graphSession{server: server}
	}
	return s.graph
}

// keep lets no send that was under way end a pause that another was asked for.
func (s *Sender) keep(session graphSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.graph.server == session.server && s.graph.pausedUntil.After(s.Now()) && s.graph.pausedUntil.After(session.pausedUntil) {
		return
	}
	s.graph = session
}

func (s *Sender) signIn(ctx context.Context, app MicrosoftApp) (*oauth2.Token, *SendError) {
	config := clientcredentials.Config{
		ClientID: app.Client, ClientSecret: app.Secret, Scopes: []string{graphScope}, AuthStyle: oauth2.AuthStyleInParams,
		TokenURL: s.Microsoft.Login + "/" + app.Tenant + "/oauth2/v2.0/token",
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, graphClient))
	if err != nil {
		return nil, signInFailure(err, app, s.Now())
	}
	return token, nil
}

// postMail sends MIME, since Graph's JSON has room for only one of the text and the HTML.
func (s *Sender) postMail(ctx context.Context, mailbox string, token *oauth2.Token, message *gomail.Msg) *SendError {
	var mime bytes.Buffer
	if _, err := message.WriteTo(&mime); err != nil {
		return failure("the message could not be written", err.Error())
	}
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(w httptrace.WroteRequestInfo) { written.Store(w.Err == nil) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Microsoft.Graph+"/v1.0/users/"+url.PathEscape(mailbox)+"/sendMail",
		strings.NewReader(base64.StdEncoding.EncodeToString(mime.Bytes())))
	if err != nil {
		return failure("the mail settings are not valid", "")
	}
	req.Header.Set("Content-Type", "text/plain")
	token.SetAuthHeader(req)
	answer, err := graphClient.Do(req)
	if err != nil && written.Load() {
		failed := failure("Microsoft 365 was given the whole message, but did not answer", err.Error())
		failed.Unanswered = true
		return failed
	} else if err != nil {
		return failure(unreachableCure, err.Error())
	}
	defer func() { _ = answer.Body.Close() }()
	if answer.StatusCode == http.StatusAccepted {
		return nil
	}
	return graphFailure(answer, token.AccessToken, s.Now())
}
