package alerttest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Secret is the part of a Receiver's address that must never be shown or stored in the clear.
const Secret = "s3cr3tPartOfThePath"

// Receiver is an HTTP server that keeps the bodies that it accepts.
type Receiver struct {
	URL string

	mu       sync.Mutex
	refuse   http.HandlerFunc
	bodies   []string
	requests int
}

// NewReceiver listens until the test ends.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{}
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook/" + Secret
	return r
}

func (r *Receiver) serve(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.requests++; {
	case r.refuse != nil:
		r.refuse(w, req)
	case len(body) > 0 && req.Header.Get("Content-Type") != "application/json":
		w.WriteHeader(http.StatusUnsupportedMediaType)
	default:
		r.bodies = append(r.bodies, string(body))
	}
}

// Refuse answers every request with the handler, until it is given nil.
func (r *Receiver) Refuse(with http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse = with
}

// Bodies returns what was accepted, in order.
func (r *Receiver) Bodies() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies)
}

// Requests counts the refused ones too.
func (r *Receiver) Requests() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}
