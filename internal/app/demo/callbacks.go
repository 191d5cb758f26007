package demo

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
)

const (
	returnEvery = 2 * time.Second
	// ringingTime is how long a row is claimed before its outcome is recorded.
	ringingTime = 3 * time.Minute
	// Outside these hours the desks return only the calls of the demo's own rush.
	desksOpen, desksClose = 8, 18
)

type result struct {
	outcome callback.Outcome
	note    string
}

// results repeats an outcome to make it likelier.
var results = []result{
	{callback.Spoke, "Booked for Thursday morning."},
	{callback.Spoke, "Repeat prescription passed to the pharmacy."},
	{callback.Spoke, "Moved their appointment to next week."},
	{callback.Spoke, "Wanted test results. The nurse will ring this afternoon."},
	{callback.Spoke, "Question about a referral letter, now sent."},
	{callback.Spoke, ""},
	{callback.Spoke, ""},
	{callback.LeftMessage, "Asked them to ring after 2."},
	{callback.LeftMessage, ""},
	{callback.NotNeeded, "Came to the desk in person."},
	{callback.WrongNumber, "Wanted the dentist next door."},
}

// unfinished is what may come before the result.
var unfinished = []result{
	{callback.NoAnswer, "Line busy."},
	{callback.NoAnswer, "Mailbox full."},
	{callback.Retry, "Driving. Asked us to ring later."},
	{callback.HandedOver, "Wants to move the appointment that you booked."},
	{callback.HandedOver, "About their referral, which you were dealing with."},
}

// step is one thing that a desk does about a case. Without an outcome it is a claim.
type step struct {
	at time.Time
	result
}

// plan depends only on the case, so it is the same each time that it is asked for.
func plan(c callback.Case, zone *time.Location, rushFrom time.Time) (deskNumber int, steps []step) {
	id := c.ID()
	rng := rand.New(rand.NewPCG(binary.BigEndian.Uint64(id[:]), 0))
	after := func(t time.Time, median time.Duration) time.Time {
		if local := t.In(zone); t.Before(rushFrom) && (local.Hour() < desksOpen || local.Hour() >= desksClose) {
			local = local.Add((24 - desksClose) * time.Hour)
			t = time.Date(local.Year(), local.Month(), local.Day(), desksOpen, 0, 0, 0, zone)
		}
		return t.Add(ringingTime + time.Duration(float64(median)*math.Exp(0.7*rng.NormFloat64())))
	}
	at := after(c.Last().EndedAt, 14*time.Minute)
	oneIn := 6
	if c.Last().EndedAt.After(rushFrom) { // A visitor should find some of each on the list.
		oneIn = 3
	}
	if rng.IntN(oneIn) == 0 && c.Number != "" {
		at = after(c.Last().EndedAt, 2*time.Minute)
		steps = append(steps, step{at, unfinished[rng.IntN(len(unfinished))]})
		at = after(at.Add(callback.RetryAfter), 30*time.Minute)
	}
	return 1 + rng.IntN(2), append(steps, step{at: at.Add(-ringingTime)}, step{at, results[rng.IntN(len(results))]})
}

// returnCalls has the desks work the call-back list until ctx ends: the past
// as its calls are loaded, and the present as it comes.
func returnCalls(ctx context.Context, running *app.App, clock func() time.Time) error {
	directory, err := running.Directory(ctx)
	if err != nil {
		return err
	}
	rushFrom, taken := clock().Add(-buildUp), map[uuid.UUID]int{}
	for ok := true; ok; ok = wake.Pause(ctx, returnEvery) {
		cases, err := callback.NewService(running.Pool, clock).Cases(ctx, directory.Sites(), practice.Date{}, practice.Date{})
		if err != nil {
			return err
		}
		for _, c := range slices.Backward(cases) {
			site, last := directory.Site(c.SiteID), c.Last().CallID
			deskNumber, steps := plan(c, site.Zone, rushFrom)
			who := callback.Actor{Name: deskAccount(site, deskNumber), Scope: practice.Scope{All: true}}
			for _, s := range steps[min(taken[last], len(steps)):] {
				if c.State == callback.Withheld || s.at.After(clock()) || !c.SettledAt.IsZero() && s.at.After(c.SettledAt) {
					break
				}
				taken[last]++
				err := s.take(ctx, callback.NewService(running.Pool, func() time.Time { return s.at }), who, last)
				if errors.Is(err, callback.ErrClaimed) || errors.Is(err, callback.ErrNoCase) || errors.Is(err, callback.ErrBadRecipient) {
					taken[last] = math.MaxInt
					break
				}
				if err != nil && !errors.Is(err, callback.ErrSettled) {
					return fmt.Errorf("work the demo's call-backs: %w", err)
				}
			}
		}
	}
	return nil
}

// take claims first, so that a row which a visitor has claimed is left to them.
func (s step) take(ctx context.Context, desk *callback.Service, who callback.Actor, callID uuid.UUID) error {
	_, err := desk.Claim(ctx, who, callID)
	if errors.Is(err, callback.ErrHandedOver) { // The visitor has had their chance.
		if _, err = desk.GiveBack(ctx, who, callID); err == nil {
			_, err = desk.Claim(ctx, who, callID)
		}
	}
	if s.outcome == "" || err != nil && (slices.Contains(unfinished, s.result) || !errors.Is(err, callback.ErrSettled)) {
		return err
	}
	switch s.outcome {
	case callback.Retry:
		_, err = desk.PutOff(ctx, who, callID, callback.When{Pause: callback.OneHour}, s.note)
	case callback.HandedOver:
		_, err = desk.HandOver(ctx, who, callID, callback.Recipient{Person: string(auth.Staff) + "@example.com"}, s.note)
	default:
		_, err = desk.Record(ctx, who, callID, s.outcome, s.note)
	}
	return err
}
