package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/sim"
	"callvault/internal/vault"
)

const (
	// recordReach is how far back the carriers' records go. The first sweep covers all of it.
	recordReach = 24 * time.Hour

	// So many of each account's calls lost every webhook, and so many their later ones, for that sweep to find.
	lostWhole, lostEnds = 4, 2

	// callsPerWrite keeps the workers' second lane short, since sweeps wait in it too.
	callsPerWrite = 60
)

// pastCall is a call in the history, with those of its webhooks that arrived.
type pastCall struct {
	sim.Call
	account *account
	arrived func([]sim.Webhook) []sim.Webhook // nil if all did
}

// pastCalls returns the calls that began between two times and are over before
// the rush, newest first. The carriers get the stretch that runs up to the rush.
func (t *traffic) pastCalls(from, to time.Time, zone *time.Location) []pastCall {
	var past []pastCall
	for _, f := range t.feeds {
		s := f.script.site
		calls := sim.NewDesk(s.Site, uint64(from.Unix())).Calls(from, to, usualDemand(s, t.historyEnd, zone))
		if to.Equal(t.historyEnd) {
			f.place(calls...)
		}
		for _, c := range f.account.own(calls...) {
			if c.End().Before(t.historyEnd) {
				past = append(past, pastCall{Call: c, account: f.account})
			}
		}
	}
	slices.SortFunc(past, func(a, b pastCall) int { return b.Start.Compare(a.Start) })
	return past
}

// loseSome takes webhooks away from each account's newest answered calls.
func loseSome(past []pastCall) {
	lost := map[*account]int{}
	for i, c := range past {
		if c.Outbound || c.Outcome != call.Answered || !c.account.hasRecord() {
			continue
		}
		switch lost[c.account]++; {
		case lost[c.account] <= lostWhole:
			past[i].arrived = func([]sim.Webhook) []sim.Webhook { return nil }
		case lost[c.account] <= lostWhole+lostEnds:
			past[i].arrived = func(hooks []sim.Webhook) []sim.Webhook {
				return slices.DeleteFunc(hooks, func(w sim.Webhook) bool { return !w.At.Before(c.TalkEnd()) })
			}
		}
	}
}

// storeHistory puts calls in the vault, and returns when they are folded. They go
// in as imports: that lane never delays a live call and never counts as a backlog.
func storeHistory(ctx context.Context, q postgres.Querier, past []pastCall) error {
	for batch := range slices.Chunk(past, callsPerWrite) {
		var events []vault.Event
		for _, c := range batch {
			hooks := c.account.Webhooks.Webhooks(c.Call)
			if c.arrived != nil {
				hooks = c.arrived(hooks)
			}
			for _, w := range hooks {
				event, err := c.account.imported(ctx, w)
				if err != nil {
					return fmt.Errorf("write the demo's history: %w", err)
				}
				events = append(events, event)
			}
		}
		if err := awaitWorkers(ctx, q); err != nil {
			return err
		}
		if _, err := vault.Hold(ctx, q, events); err != nil {
			return fmt.Errorf("write the demo's history: %w", err)
		}
	}
	return awaitWorkers(ctx, q)
}

// imported is a webhook as the endpoint would have stored it, so that a sweep knows a copy by its key.
func (a *account) imported(ctx context.Context, w sim.Webhook) (vault.Event, error) {
	req, err := a.Webhooks.Request(ctx, w)
	if err != nil {
		return vault.Event{}, err
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return vault.Event{}, err
	}
	delivery := vault.Delivery{Method: req.Method, URL: req.URL.String(), Header: req.Header, Body: body}
	admission, err := a.source.Provider.Admit(delivery, a.source.Credentials.Secrets, time.Now())
	delivery.Header = http.Header{}
	for _, name := range admission.Keep {
		if value := req.Header.Get(name); value != "" {
			delivery.Header.Set(name, value)
		}
	}
	return vault.Event{Delivery: delivery, SourceID: a.source.ID, Key: admission.Key, Origin: vault.Import, ReceivedAt: w.At}, err
}

func awaitWorkers(ctx context.Context, q postgres.Querier) error {
	for {
		backlog, err := vault.ReadBacklog(ctx, q)
		if err != nil || backlog.Depth == backlog.LiveDepth {
			return err
		}
		if !wake.Pause(ctx, 20*time.Millisecond) {
			return ctx.Err()
		}
	}
}
