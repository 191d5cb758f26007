package reconcile

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// keepUnreportedAnswers keeps what shows that a caller whom we hold as unanswered is now
// talking. Such a call is neither missing nor over, so no sweep would be started for it.
func (a *sourceRunner) keepUnreportedAnswers(ctx context.Context, probed []fetched, now time.Time) error {
	rows, err := ingestdb.New(a.q).CallsLiveOfSource(ctx, ingestdb.CallsLiveOfSourceParams{SourceID: a.source.ID, Now: now})
	if err != nil {
		return fmt.Errorf("read live calls: %w", err)
	}
	var unanswered []call.Call
	for _, row := range rows {
		if c := callstore.Row(row).Record(now); c.Direction == call.Inbound && c.State != call.StateTalking && now.Sub(c.StartedAt) >= grace {
			unanswered = append(unanswered, c)
		}
	}
	if len(unanswered) == 0 {
		return nil
	}
	if watcher, ok := a.account.(provider.Watcher); ok {
		records, err := watcher.Parties(ctx, unanswered)
		if err != nil {
			return fmt.Errorf("ask who is on the calls that are waiting: %w", err)
		}
		parties, err := a.read(ctx, records, vault.Poll)
		if err != nil {
			return err
		}
		probed = append(parties, probed...)
	}

	for _, c := range unanswered {
		if err := a.keepIfAnswered(ctx, c, probed); err != nil {
			return err
		}
	}
	return nil
}

func (a *sourceRunner) keepIfAnswered(ctx context.Context, c call.Call, probed []fetched) error {
	answers := slices.DeleteFunc(slices.Clone(probed), func(record fetched) bool {
		return !slices.ContainsFunc(record.facts[c.ID], func(f call.Fact) bool {
			return slices.Contains([]call.Kind{call.PickedUp, call.Connected, call.Held, call.Accepted, call.Bridged}, f.Kind)
		})
	})
	if len(answers) == 0 {
		return nil
	}
	known, err := a.factsBefore(ctx, []uuid.UUID{c.ID}, math.MaxInt64)
	if err != nil {
		return err
	}
	// A menu's or a queue's own answer is not worth storing.
	if after, _ := call.Fold(collect(known, answers)[c.ID], a.Practice.Current()); after.State == call.StateTalking {
		_, err = a.keep(ctx, answers)
	}
	return err
}
