package vault

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/wake"
)

const (
	selfTestPath   = "/hooks/self-test"
	selfTestHeader = "Callvault-Self-Test"

	selfTestEvery = 4 * time.Second
	selfTestRetry = 250 * time.Millisecond
	// selfTestLimit is for each of its two halves. A lone worker may be in the middle of a batch.
	selfTestLimit = 8 * time.Second
)

// Stage is a part of a webhook's way. Its text completes "The self-test failed at".
type Stage string

// The stages, in order.
const (
	AtSocket Stage = "the listening socket"
	AtCommit Stage = "the commit"
	AtClaim  Stage = "a worker's claim"
)

// Proof is what the self-tests have shown. The zero value shows nothing.
type Proof struct {
	Passed bool          // ever, in this process
	Age    time.Duration // since the last one that passed began, or else since the start
	// FailedAt and Failure describe the latest test. They are empty if it passed, or none has ended.
	FailedAt Stage
	Failure  string
}

// SelfTest proves the way in by taking it: through this instance's own socket to
// a slot, an insert and a commit, and then a worker's claim. It is never an event,
// so it cannot reach the spool, a count or a backup.
type SelfTest struct {
	committer   *Committer
	wakeWorkers func()
	uptime      func() time.Duration
	// secret never leaves this process but for its own socket.
	secret string
	// unclaimed holds where a worker is to put its result, while a test waits for one.
	unclaimed atomic.Pointer[chan error]

	testing sync.Mutex
	mu      sync.Mutex
	proof   Proof
	since   time.Duration // the uptime from which proof.Age runs
}

// NewSelfTest returns a self-test that has yet to pass. With a nil wakeWorkers it ends at the commit.
func NewSelfTest(c *Committer, wakeWorkers func(), uptime func() time.Duration) *SelfTest {
	return &SelfTest{committer: c, wakeWorkers: wakeWorkers, uptime: uptime, secret: rand.Text(), since: uptime()}
}

// Proof returns what has been shown so far.
func (s *SelfTest) Proof() Proof {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.proof
	p.Age = s.uptime() - s.since
	return p
}

// Run tests the socket at address, a URL, every few seconds until ctx ends. It calls tested after each test.
func (s *SelfTest) Run(ctx context.Context, address string, tested func(before, after Proof)) {
	for ok := true; ok; ok = wake.Pause(ctx, selfTestRetry) {
		if before := s.Proof(); !before.Passed || before.FailedAt != "" || before.Age >= selfTestEvery {
			tested(before, s.Test(ctx, address))
		}
	}
}

// Test makes one test now.
func (s *SelfTest) Test(ctx context.Context, address string) Proof {
	s.testing.Lock()
	defer s.testing.Unlock()
	began := s.uptime()
	stage, err := s.send(ctx, address)
	if err == nil && s.wakeWorkers != nil {
		stage, err = AtClaim, s.awaitClaim(ctx)
	}
	s.mu.Lock()
	if err == nil {
		s.proof, s.since = Proof{Passed: true}, began
	} else if ctx.Err() == nil {
		s.proof.FailedAt, s.proof.Failure = stage, CleanText(err.Error(), 300)
	}
	s.mu.Unlock()
	return s.Proof()
}

// selfClient uses no proxy, and a new connection each time, as a provider may have to.
// The certificate is for the public name, not for this address, and is judged elsewhere.
var selfClient = &http.Client{
	Timeout:   selfTestLimit,
	Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
}

func (s *SelfTest) send(ctx context.Context, address string) (Stage, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address+selfTestPath, strings.NewReader("self-test"))
	if err != nil {
		return AtSocket, err
	}
	req.Header.Set(selfTestHeader, s.secret)
	res, err := selfClient.Do(req)
	if err != nil {
		return AtSocket, errors.Unwrap(err)
	}
	defer func() { _ = res.Body.Close() }()
	switch res.StatusCode {
	case http.StatusNoContent:
		return "", nil
	case http.StatusInsufficientStorage:
		why, _ := io.ReadAll(io.LimitReader(res.Body, 1<<10))
		return AtCommit, errors.New(strings.TrimSpace(string(why)))
	default:
		return AtSocket, fmt.Errorf("it was answered %s", res.Status)
	}
}

// sent reports whether the request is this process's own test. To anyone else the address names no source.
func (s *SelfTest) sent(r *http.Request) bool {
	return s != nil && r.URL.Path == selfTestPath && subtle.ConstantTimeCompare([]byte(r.Header.Get(selfTestHeader)), []byte(s.secret)) == 1
}

// answer takes the test on from its slot.
func (s *SelfTest) answer(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), selfTestLimit/2)
	defer cancel()
	if err := s.committer.testCommit(ctx); err != nil {
		http.Error(w, err.Error(), http.StatusInsufficientStorage)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *SelfTest) awaitClaim(ctx context.Context) error {
	result := make(chan error, 1)
	s.unclaimed.Store(&result)
	defer s.unclaimed.Store(nil)
	s.wakeWorkers()
	select {
	case err := <-result:
		return err
	case <-time.After(selfTestLimit):
		return errors.New("no worker took it")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Work is for a worker to call between batches. It claims the test, if one is waiting.
func (s *SelfTest) Work(ctx context.Context, pool *pgxpool.Pool) {
	if s == nil {
		return
	}
	if result := s.unclaimed.Swap(nil); result != nil {
		ctx, cancel := context.WithTimeout(ctx, selfTestLimit)
		defer cancel()
		*result <- trialClaim(ctx, pool)
	}
}
