package wake

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/platformdb"
)

const (
	// A notifying commit holds a lock on the whole cluster, so hints are spaced out.
	relayGap     = 25 * time.Millisecond
	listenPing   = 5 * time.Second
	relayTimeout = 3 * time.Second
)

// Relay carries one signal between the instances that share a database.
type Relay struct {
	pool    *pgxpool.Pool
	direct  *pgxpool.Pool
	channel string
	local   Signal
	outward Signal
	self    string
}

// NewRelay returns a relay that raises local whenever any instance calls Raise.
// It listens on a connection that it takes from direct for good, which must not go through a pooler.
func NewRelay(pool, direct *pgxpool.Pool, channel string, local Signal) *Relay {
	return &Relay{pool: pool, direct: direct, channel: channel, local: local, outward: NewSignal(), self: rand.Text()}
}

// Raise raises the signal here at once, and on other instances soon after.
func (r *Relay) Raise() {
	r.local.Raise()
	r.outward.Raise()
}

// Run relays until ctx ends.
func (r *Relay) Run(ctx context.Context) {
	var both sync.WaitGroup
	both.Go(func() { r.send(ctx) })
	both.Go(func() {
		for ok := true; ok; ok = Pause(ctx, time.Second) {
			// The monitor reports a database that is away, and polling covers for it.
			_ = r.listen(ctx)
		}
	})
	both.Wait()
}

func (r *Relay) send(ctx context.Context) {
	for {
		select {
		case <-r.outward:
		case <-ctx.Done():
			return
		}
		sendCtx, cancel := context.WithTimeout(ctx, relayTimeout)
		// A hint that is lost is made up for by the next poll.
		_ = platformdb.New(r.pool).Notify(sendCtx, platformdb.NotifyParams{Channel: r.channel, Sender: r.self})
		cancel()
		Pause(ctx, relayGap)
	}
}

func (r *Relay) listen(ctx context.Context) error {
	borrowed, err := r.direct.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := borrowed.Hijack()
	within := func(limit time.Duration, do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return do(ctx)
	}
	defer func() { _ = within(relayTimeout, conn.Close) }()

	err = within(relayTimeout, func(ctx context.Context) error {
		_, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{r.channel}.Sanitize())
		return err
	})
	// Nothing that was sent while we were away is replayed.
	r.local.Raise()
	for err == nil {
		err = within(listenPing, func(ctx context.Context) error {
			note, err := conn.WaitForNotification(ctx)
			if err == nil && note.Payload != r.self {
				r.local.Raise()
			}
			return err
		})
		if errors.Is(err, context.DeadlineExceeded) {
			// A dead connection looks just like a quiet one.
			err = within(relayTimeout, conn.Ping)
		}
	}
	return err
}
