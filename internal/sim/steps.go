package sim

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Steps sends one call's webhooks a few at a time, so that a test can look at
// the server in between.
type Steps struct {
	provider Provider
	unsent   []Webhook
}

// NewSteps prepares c's webhooks and sends none.
func NewSteps(p Provider, c Call) *Steps {
	return &Steps{provider: p, unsent: p.Webhooks(c)}
}

// Until sends the webhooks due up to and including t. Until(c.WaitStart())
// leaves the caller waiting, and Until(c.WaitEnd()) leaves an answered one talking.
func (s *Steps) Until(ctx context.Context, t time.Time) error {
	due := slices.IndexFunc(s.unsent, func(w Webhook) bool { return w.At.After(t) })
	if due < 0 {
		due = len(s.unsent)
	}
	return s.send(ctx, due)
}

// Through sends webhooks up to and including the next one with this name.
func (s *Steps) Through(ctx context.Context, name string) error {
	i := slices.IndexFunc(s.unsent, func(w Webhook) bool { return w.Name == name })
	if i < 0 {
		return fmt.Errorf("the call has no %q webhook left to send", name)
	}
	return s.send(ctx, i+1)
}

// Finish sends all the webhooks that are left.
func (s *Steps) Finish(ctx context.Context) error { return s.send(ctx, len(s.unsent)) }

func (s *Steps) send(ctx context.Context, n int) error {
	for range n {
		if err := Send(ctx, s.provider, s.unsent[0]); err != nil {
			return err
		}
		s.unsent = s.unsent[1:]
	}
	return nil
}
