package once

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/server/serverdb"
)

const (
	// Kept is how long after its reply a form is still known. It outlasts an impatient
	// click on the slowest link, and is short because the reply may show a secret.
	Kept = time.Minute

	pollEvery = 50 * time.Millisecond
	// queryTimeout keeps a frozen database from holding a form for long.
	queryTimeout = 3 * time.Second
)

// ErrUnderWay means that the wait ended before the first sending did.
var ErrUnderWay = errors.New("the form is still being worked on")

// Store keeps forms in the database, since the two sendings may reach different instances.
type Store struct {
	DB    postgres.Querier
	Now   func() time.Time
	Grace time.Duration // added to the time that a query gets
}

// Claim returns the reply to an earlier sending of the form, waiting for it if need be.
// Without one it returns nil, and the caller must act and Finish within the lease.
func (s Store) Claim(ctx context.Context, f Form, lease time.Duration) (*Reply, error) {
	for {
		// Cancelled halfway, it could leave a claim that nobody finishes.
		query, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout+s.Grace)
		now := s.Now()
		claimed, err := serverdb.New(s.DB).FormClaim(query, serverdb.FormClaimParams{ID: f.id, Now: now, Until: now.Add(lease)})
		cancel()
		if err != nil {
			return nil, fmt.Errorf("claim a form: %w", err)
		}
		if claimed > 0 {
			return nil, nil
		}
		if reply, err := s.Await(ctx, f); reply != nil || err != nil {
			return reply, err
		}
	}
}

// Await is Claim for a request that may not act. It returns nil if the form is not known.
func (s Store) Await(ctx context.Context, f Form) (*Reply, error) {
	for {
		query, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout+s.Grace)
		sealed, err := serverdb.New(s.DB).FormReply(query, serverdb.FormReplyParams{ID: f.id, Now: s.Now()})
		cancel()
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("read a form's reply: %w", err)
		case sealed != nil:
			return f.open(sealed)
		case !wake.Pause(ctx, pollEvery):
			return nil, ErrUnderWay
		}
	}
}

func (f Form) open(sealed []byte) (*Reply, error) {
	var reply Reply
	plain, err := f.key.Open(sealed, "")
	if err == nil {
		err = json.Unmarshal(plain, &reply)
	}
	if err != nil {
		return nil, fmt.Errorf("open a form's reply: %w", err)
	}
	return &reply, nil
}

// Finish ends a claim. It keeps the reply for a repeat, or else lets a repeat act.
func (s Store) Finish(ctx context.Context, f Form, sent *Recorder) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout+s.Grace)
	defer cancel()
	if !sent.repeatable() {
		if err := serverdb.New(s.DB).FormForget(ctx, f.id); err != nil {
			return fmt.Errorf("forget a form: %w", err)
		}
		return nil
	}
	plain, err := json.Marshal(sent.reply)
	if err == nil {
		now := s.Now()
		err = serverdb.New(s.DB).FormFinish(ctx, serverdb.FormFinishParams{ID: f.id, Sealed: f.key.Seal(plain, ""), Now: now, Until: now.Add(Kept)})
	}
	if err != nil {
		return fmt.Errorf("keep a form's reply: %w", err)
	}
	return nil
}
