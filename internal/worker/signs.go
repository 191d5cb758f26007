package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/store"
	"callvault/internal/vault"
)

type feedKey struct{ siteID, sourceID int32 }

type feedTimes struct{ webhookAt, liveAt time.Time }

// noteSigns records what a batch shows about its sources: which sites they are
// reporting on, and anything that an admin should hear of. Times are those of
// first receipt, so a replay makes no feed look fresher than it is.
func noteSigns(ctx context.Context, q *store.Queries, jobs []job, calls map[uuid.UUID]call.Call) error {
	type noticeKey struct {
		sourceID int32
		notice   provider.Notice
	}
	notices := map[noticeKey]time.Time{}
	feeds := map[feedKey]feedTimes{}
	for _, j := range jobs {
		at := j.claim.ReceivedAt
		for _, notice := range j.notices {
			key := noticeKey{j.claim.SourceID, notice}
			notices[key] = later(notices[key], at)
		}
		for id, facts := range j.facts {
			c, ok := calls[id]
			if !ok {
				continue
			}
			key := feedKey{c.SiteID, j.claim.SourceID}
			times := feeds[key]
			if j.claim.Origin == vault.Webhook {
				times.webhookAt = later(times.webhookAt, at)
				if slices.ContainsFunc(facts, call.Fact.MidCall) {
					times.liveAt = later(times.liveAt, at)
				}
			}
			feeds[key] = times
		}
	}

	for _, key := range slices.SortedFunc(maps.Keys(notices), func(a, b noticeKey) int {
		return cmp.Or(cmp.Compare(a.sourceID, b.sourceID), cmp.Compare(a.notice, b.notice))
	}) {
		if err := q.NoticeNote(ctx, store.NoticeNoteParams{SourceID: key.sourceID, Code: string(key.notice), At: notices[key]}); err != nil {
			return fmt.Errorf("record a notice: %w", err)
		}
	}
	return noteFeeds(ctx, q, feeds)
}

// noteMovedCalls tells a site that a new mapping gave calls to that it has been heard from.
func noteMovedCalls(ctx context.Context, q *store.Queries, calls map[uuid.UUID]call.Call) error {
	feeds := map[feedKey]feedTimes{}
	for _, c := range calls {
		feeds[feedKey{c.SiteID, c.SourceID}] = feedTimes{}
	}
	return noteFeeds(ctx, q, feeds)
}

func noteFeeds(ctx context.Context, q *store.Queries, feeds map[feedKey]feedTimes) error {
	if len(feeds) == 0 {
		return nil
	}
	var rows store.FeedsNoteParams
	// In one order, since every worker writes the same few rows.
	for _, key := range slices.SortedFunc(maps.Keys(feeds), func(a, b feedKey) int {
		return cmp.Or(cmp.Compare(a.siteID, b.siteID), cmp.Compare(a.sourceID, b.sourceID))
	}) {
		rows.SiteIds, rows.SourceIds = append(rows.SiteIds, key.siteID), append(rows.SourceIds, key.sourceID)
		rows.WebhookAts, rows.LiveAts = append(rows.WebhookAts, feeds[key].webhookAt), append(rows.LiveAts, feeds[key].liveAt)
	}
	if err := q.FeedsNote(ctx, rows); err != nil {
		return fmt.Errorf("record which sites were heard from: %w", err)
	}
	return nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
