package vault

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
)

// MaxBody is the largest delivery that the endpoint takes.
const MaxBody = 1 << 20

// Verifier is what the endpoint needs from a provider.
type Verifier interface {
	// Admit verifies a delivery against any of the secrets and names its event.
	// An error, made by Reject, says why it was rejected.
	Admit(d Delivery, secrets []string, now time.Time) (Admission, error)
}

// Admission is a verifier's word on a delivery that it verified.
type Admission struct {
	Key   string   // the event's own id; empty to key it by its content
	Keep  []string // the headers to store; never one that holds a secret
	Reply Reply
	// Handshake marks a provider's test of the URL, which is answered and not stored.
	Handshake bool
	// Heartbeat is set for a relay's, which is noted and answered, and is not stored as an event.
	Heartbeat *Heartbeat
}

// Reply is the answer that a provider wants for an event that is held.
type Reply struct {
	Status      int
	ContentType string
	Body        string
	Header      http.Header // any more that it needs
}

// Source is one source, as the endpoint sees it.
type Source struct {
	ID       int32
	Name     string
	Verifier Verifier
	Secrets  []string
}

// ErrNoSource is the one error from Sources that is the sender's fault.
var ErrNoSource = errors.New("no such source")

// Sources finds sources. It must answer from memory.
type Sources interface {
	ForEndpoint(provider, name string) (Source, error)
}

// Endpoint serves /hooks/{provider}/{source}: it verifies, stores and answers.
type Endpoint struct {
	PublicURL   string // without a trailing slash
	Sources     Sources
	Committer   *Committer
	Meter       *Meter
	SelfTest    *SelfTest
	OwnAccounts *OwnAccounts
	Now         func() time.Time
	Connections int // the most that its server keeps open

	limits *requestLimits
}

// NewEndpoint returns an endpoint that is ready to serve.
func NewEndpoint(e Endpoint) *Endpoint {
	e.limits = newRequestLimits(e.Connections)
	return &e
}

func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	receivedAt := e.Now()
	if r.Method != http.MethodPost && r.Method != http.MethodGet {
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "webhooks are sent by POST", http.StatusMethodNotAllowed)
		return
	}
	if e.SelfTest.sent(r) {
		e.takeSelfTest(w, r)
		return
	}
	// A trailing slash is served and not redirected: the signature covers it.
	provider, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/hooks/"), "/"), "/")
	source, err := e.Sources.ForEndpoint(provider, name)
	if errors.Is(err, ErrNoSource) {
		if name != "" {
			e.Meter.countCause(0, receivedAt, errUnknownAddress)
		}
		http.Error(w, ErrNoSource.Error(), http.StatusNotFound)
		return
	}
	if err != nil {
		// Providers never retry a 4xx, so a fault of ours must not look like one of theirs.
		e.refuse(w, source, receivedAt, began)
		return
	}

	if r.ContentLength > MaxBody {
		e.reject(w, r, source, receivedAt, http.StatusRequestEntityTooLarge, errTooLarge)
		return
	}
	var status int
	var why *RejectedError
	hadRoom := e.inSlot(w, r, func(body []byte, readErr error) {
		if status, why = unread(readErr); why == nil {
			status, why = e.take(w, r, source, body, receivedAt, began)
		}
	})
	switch {
	case !hadRoom:
		// A stranger's stalled upload must not move the reply times.
		e.refuse(w, source, receivedAt, time.Now())
	case why != nil:
		e.reject(w, r, source, receivedAt, status, why)
	}
}

// inSlot reads the body and passes it on while it holds a slot. It reports false if it got none, or lost it to a newer request.
func (e *Endpoint) inSlot(w http.ResponseWriter, r *http.Request, use func(body []byte, readErr error)) bool {
	if slot := e.limits.takeSlot(w, r.ContentLength); slot != nil {
		defer slot.release()
		body, err := readBody(w, r)
		displaced := !slot.uploaded()
		if displaced {
			w.Header().Set("Connection", "close") // Nothing more can be read from it.
		}
		// One that arrived whole just as it was displaced is kept all the same.
		if !displaced || err == nil {
			use(body, err)
			return true
		}
	}
	// Or the server would wait for the body before it sent the answer.
	w.Header().Set("Connection", "close")
	return false
}

// readBody believes only a small stated length. A large body gets memory as it arrives.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if !isSmall(r.ContentLength) {
		return io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, err
}

func (e *Endpoint) takeSelfTest(w http.ResponseWriter, r *http.Request) {
	hadRoom := e.inSlot(w, r, func(_ []byte, readErr error) {
		if status, why := unread(readErr); why != nil {
			w.WriteHeader(status)
			return
		}
		e.SelfTest.answer(w, r)
	})
	if !hadRoom {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// take verifies, stores and answers, or else returns why the delivery is rejected.
func (e *Endpoint) take(w http.ResponseWriter, r *http.Request, source Source, body []byte, receivedAt, began time.Time) (int, *RejectedError) {
	delivery := Delivery{Method: r.Method, URL: e.PublicURL + target(r), Header: r.Header, Body: body}
	admission, err := e.limits.admit(source, delivery, receivedAt)
	if err != nil {
		why := e.explain(err, r, source, delivery, receivedAt)
		// These two causes take the provider's own signature.
		if why.Cause == WrongAddress || why.Cause == WrongTime || e.OwnAccounts.named(r.Context(), source, delivery) {
			e.Meter.rejectedOwn(source.ID, receivedAt, why.Cause)
		}
		return http.StatusForbidden, why
	}
	if admission.Heartbeat != nil {
		e.Meter.heard(source.ID, receivedAt, *admission.Heartbeat)
	}
	if admission.Handshake || admission.Heartbeat != nil {
		admission.Reply.write(w)
		return 0, nil
	}

	delivery.Header = make(http.Header, len(admission.Keep))
	for _, name := range admission.Keep {
		if values := r.Header.Values(name); len(values) > 0 {
			delivery.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	isNew, err := e.Committer.Keep(Event{
		Delivery: delivery, SourceID: source.ID, SourceName: source.Name, Key: admission.Key, Origin: Webhook, ReceivedAt: receivedAt,
	})
	e.Committer.refusals.note(err)
	if err != nil {
		e.refuse(w, source, receivedAt, began)
		return 0, nil //nolint:nilerr // The fault is ours, and has been answered.
	}
	e.Meter.held(source.ID, receivedAt, isNew, time.Since(began))
	admission.Reply.write(w)
	return 0, nil
}

func (r Reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header)
	w.Header().Set("Content-Type", r.ContentType)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body)
}

// target is the path and query exactly as they were sent, which is what was signed.
func target(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

var (
	errTooLarge       = &RejectedError{TooLarge, "the body is over 1 MiB"}
	errCutShort       = &RejectedError{CutShort, "the body did not arrive whole and in time"}
	errUnknownAddress = &RejectedError{NoSource, "the address is under /hooks/ but names no source, or the wrong provider for it"}
)

// unread returns how to reject a delivery whose body was read with that error, if there was one.
func unread(err error) (int, *RejectedError) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, errTooLarge
	}
	if err != nil {
		return http.StatusRequestTimeout, errCutShort
	}
	return 0, nil
}

func (e *Endpoint) reject(w http.ResponseWriter, r *http.Request, source Source, at time.Time, status int, why *RejectedError) {
	e.Meter.rejected(source.ID, at, why)
	e.limits.rejections.wait(r)
	// The reason is for admins; a stranger learns only the status.
	http.Error(w, http.StatusText(status), status)
}

func (e *Endpoint) refuse(w http.ResponseWriter, source Source, at, began time.Time) {
	e.Meter.refused(source.ID, at, time.Since(began))
	w.Header().Set("Retry-After", "1")
	http.Error(w, "the event could not be stored; send it again", http.StatusServiceUnavailable)
}
