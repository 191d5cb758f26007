//go:build linux

package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"math"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"callvault/internal/platform/wake"
	"callvault/internal/sim/twiliosim"
)

const connections = 32

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: 15 * time.Second}

// sender posts to the instances in turn, and sends again whatever got no 2xx.
type sender struct {
	t         *testing.T
	instances []*instance
	clock     clock
	pace      *rate.Limiter
	ledger    *ledger

	turn, retries atomic.Int64
	stopping      atomic.Bool
	hurryUntil    atomic.Int64 // in Unix nanoseconds
	running       sync.WaitGroup

	mu      sync.Mutex
	traffic *traffic
	slowest time.Duration // of the requests that got a 2xx since start
}

func (s *sender) start() {
	s.stopping.Store(false)
	s.slowest = 0
	for n := range connections {
		s.running.Go(func() {
			for !s.stopping.Load() && s.t.Context().Err() == nil {
				if time.Now().UnixNano() > s.hurryUntil.Load() && (!wake.Pause(s.t.Context(), 100*time.Millisecond) || n > 0) {
					continue
				}
				if s.pace.Wait(s.t.Context()) != nil {
					return
				}
				s.mu.Lock()
				body := s.traffic.next()
				s.mu.Unlock()
				s.deliver(s.t.Context(), body)
			}
		})
	}
}

// hurry sends on every connection until a moment after done is called, so that the next fault meets full
// traffic. Otherwise one connection sends ten webhooks a second, since more would show nothing new in a long wait.
func (s *sender) hurry() (done func()) {
	s.hurryUntil.Store(math.MaxInt64)
	return func() { s.hurryUntil.Store(time.Now().Add(100 * time.Millisecond).UnixNano()) }
}

// stop returns once everything that was sent has been acknowledged.
func (s *sender) stop() {
	s.stopping.Store(true)
	s.running.Wait()
}

func (s *sender) deliverTrap(field string) []byte {
	s.mu.Lock()
	body := s.traffic.trap(field)
	s.mu.Unlock()
	s.deliver(s.t.Context(), body)
	return body
}

func (s *sender) deliver(ctx context.Context, body []byte) {
	patience, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for !s.post(patience, s.instances[s.turn.Add(1)%int64(len(s.instances))], body) {
		if !wake.Pause(patience, 20*time.Millisecond) {
			if ctx.Err() == nil && !s.stopping.Swap(true) {
				s.t.Error("gave up waiting for a webhook to be acknowledged")
			}
			return
		}
	}
}

func (s *sender) post(ctx context.Context, to *instance, body []byte) (acknowledged bool) {
	address := to.address.Load()
	if address == nil {
		return false
	}
	req, err := signed(ctx, *address, body)
	if err != nil {
		s.t.Error(err)
		return false
	}
	d, began, sentAt := digest(sha256.Sum256(body)), time.Now(), s.clock.now()
	s.ledger.sending(d, sentAt)
	res, err := client.Do(req)
	if err != nil {
		s.retries.Add(1)
		return false
	}
	took := time.Since(began)
	_, _ = io.Copy(io.Discard, res.Body)
	_ = res.Body.Close()

	switch {
	case res.StatusCode/100 == 2:
		s.ledger.acknowledge(d, sentAt, s.clock.now())
		to.acknowledged.Add(1)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.slowest = max(s.slowest, took)
		return true
	case res.StatusCode == http.StatusServiceUnavailable:
		to.refused.Add(1)
	case !s.t.Failed():
		s.t.Errorf("%s answered a genuine webhook with %d, which a provider would not send again", to.name, res.StatusCode)
	}
	s.retries.Add(1)
	return false
}

func signed(ctx context.Context, address string, body []byte) (*http.Request, error) {
	hookPath := "/hooks/twilio/" + sourceOf(body)
	signature, err := twiliosim.Sign(authToken, publicURL+hookPath, body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address+hookPath, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	req.Header.Set("X-Twilio-Signature", signature)
	return req, nil
}
