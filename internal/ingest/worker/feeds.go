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
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
)

type feedKey struct{ siteID, sourceID int32 }

type feedTimes struct{ webhookAt, liveAt time.Time }

// feedsOf finds what calls show of their sources: which sites they report on, and
// whether they do so live. Times are those of first receipt, so neither a replay
// nor the order of events makes a feed look fresher than it is.
func feedsOf(calls map[uuid.UUID]call.Call, facts map[uuid.UUID][]call.Fact, sites call.Mapping) map[feedKey]feedTimes {
	feeds := map[feedKey]feedTimes{}
	for id, c := range calls {
		var midCall []time.Time
		anyFetched := false
		for _, f := range facts[id] {
			if f.Kind == call.Logged {
				continue // A file is no feed.
			}
			key := feedKey{c.SiteID, f.SourceID}
			times := feeds[key]
			if anyFetched = anyFetched || f.Fetched; !f.Fetched {
				times.webhookAt = practice.Later(times.webhookAt, f.Seen)
				if f.MidCall() {
					midCall = append(midCall, f.Seen)
				}
			}
			feeds[key] = times
		}
		// A ringing phone that is mapped to no site shows on no tile, even if the call's end places it later.
		if key := (feedKey{c.SiteID, c.SourceID}); len(midCall) > 0 && (c.State != call.StateEnded && !anyFetched || call.SiteWhileLive(facts[id], sites) == c.SiteID) {
			times := feeds[key]
			times.liveAt = practice.Later(times.liveAt, slices.MaxFunc(midCall, time.Time.Compare))
			feeds[key] = times
		}
	}
	return feeds
}

// markReusedIDs gives a notice to each job that tells of a call whose id was used twice.
// Any of them may be the one that shows it, since workers finish in any order.
func markReusedIDs(jobs []job, facts map[uuid.UUID][]call.Fact) {
	for id, all := range facts {
		if !call.IDReused(all) {
			continue
		}
		for i, j := range jobs {
			if j.Facts[id] != nil {
				jobs[i].Notices = append(slices.Clip(j.Notices), provider.ReusedID)
			}
		}
	}
}

// noteNotices records anything about a batch that an admin should hear of.
func noteNotices(ctx context.Context, q postgres.Querier, jobs []job) error {
	type noticeKey struct {
		sourceID int32
		notice   provider.Notice
	}
	notices := map[noticeKey]time.Time{}
	for _, j := range jobs {
		for _, notice := range j.Notices {
			key := noticeKey{j.claim.SourceID, notice}
			notices[key] = practice.Later(notices[key], j.claim.ReceivedAt)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(notices), func(a, b noticeKey) int {
		return cmp.Or(cmp.Compare(a.sourceID, b.sourceID), cmp.Compare(a.notice, b.notice))
	}) {
		if err := ingestdb.New(q).NoticeNote(ctx, ingestdb.NoticeNoteParams{SourceID: key.sourceID, Code: string(key.notice), At: notices[key]}); err != nil {
			return fmt.Errorf("record a notice: %w", err)
		}
	}
	return nil
}

func noteFeeds(ctx context.Context, q postgres.Querier, feeds map[feedKey]feedTimes) error {
	if len(feeds) == 0 {
		return nil
	}
	var rows ingestdb.FeedsNoteParams
	// In one order, since every worker writes the same few rows.
	for _, key := range slices.SortedFunc(maps.Keys(feeds), func(a, b feedKey) int {
		return cmp.Or(cmp.Compare(a.siteID, b.siteID), cmp.Compare(a.sourceID, b.sourceID))
	}) {
		rows.SiteIds, rows.SourceIds = append(rows.SiteIds, key.siteID), append(rows.SourceIds, key.sourceID)
		rows.WebhookAts, rows.LiveAts = append(rows.WebhookAts, feeds[key].webhookAt), append(rows.LiveAts, feeds[key].liveAt)
	}
	if err := ingestdb.New(q).FeedsNote(ctx, rows); err != nil {
		return fmt.Errorf("record which sites were heard from: %w", err)
	}
	return nil
}
