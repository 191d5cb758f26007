package report

import (
	"context"
	"fmt"
)

// turn lets heavy reads of one kind through one at a time. However many are
// asked for, they then take one core and one connection, and leave the rest to
// webhooks and quick pages.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait behind other reports: %w", ctx.Err())
	}
}

func (t turn) leave() { <-t }

// RunHeavy runs a heavy read from outside this package in the reports' own turn.
func (r *Reader) RunHeavy(ctx context.Context, read func() error) error {
	if err := r.summing.enter(ctx); err != nil {
		return err
	}
	defer r.summing.leave()
	return read()
}
