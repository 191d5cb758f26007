package trust

import (
	"cmp"
	"fmt"
	"time"

	"callvault/internal/provider"
)

// reusedIDLasts is long enough to span the quiet between two calls.
const reusedIDLasts = time.Hour

func judgeSource(s SourceState, now time.Time, zone *time.Location) []Reason {
	var reasons []Reason
	if s.Locked != nil {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Database, Since: now,
			Message: "Callvault cannot accept calls from the phone provider. Phones may still be ringing.",
			Remedy:  fmt.Sprintf(`Source %s is answered 503 because %v. Put the key back. If it is lost, say so on the source's page, or run "callvault source change %[1]s --key-lost --secret ...".`, s.Name, s.Locked),
		})...)
	}
	if s.RecentFailed >= unreadableLeast && s.RecentFailed*2 > s.RecentEvents {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Unreadable, Since: now,
			Message: "Call data is arriving in a form that Callvault cannot read. Phones may still be ringing.",
			Remedy:  fmt.Sprintf(`Every event is stored. Read the errors of source %s, correct its format at the provider or upgrade Callvault, then run "callvault replay --dead".`, s.Name),
		})...)
	}
	if seen, ok := s.Notices[provider.ReusedID]; ok && now.Sub(seen.To) < reusedIDLasts && len(reasons) == 0 {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Unreadable, Since: now,
			Message: "Some calls are not being counted, because the phone system gave them the ids of earlier calls.",
			Remedy:  fmt.Sprintf("Every event is stored. Have source %s give each call an id that it has never used, such as by adding the time at which it restarted. This clears an hour after the last such call.", s.Name),
		})...)
	}
	if seen, ok := s.Notices[provider.OldFormat]; ok {
		reasons = append(reasons, s.own(Reason{
			Code: Rejected, Since: seen.From,
			Message: fmt.Sprintf("Source %s sends %s, which Callvault stores but cannot read.", s.Name, s.Cures.OldFormat),
			Remedy:  s.Cures.NewFormat,
		}))
	} else if s.Rejected != nil {
		reasons = append(reasons, s.own(Reason{
			Code: Rejected, Since: now,
			Message: fmt.Sprintf("A delivery to source %s was rejected in the last 15 minutes because %s.", s.Name, s.Rejected.Detail),
			Remedy:  Explain(s.Rejected.Cause, s.Cures).Remedy,
		}))
	}
	if seen, ok := s.Notices[provider.Steering]; ok {
		reasons = append(reasons, s.own(Reason{
			Code: Steering, Since: seen.From,
			Message: fmt.Sprintf("Source %s was asked for call instructions, last at %s. Callvault gives none, which hangs up on the caller.", s.Name, seen.To.In(zone).Format("15:04 MST on Mon 2 Jan")),
			Remedy:  "Take Callvault's URL out of every voice, action and wait URL now. It belongs only in status, recording and event callbacks. This clears a day after the last such request.",
		}))
	}
	if half := s.ReplyLimit / 2; half > 0 && s.Replies.Quantile(0.99) > half && s.Replies.Over(half) >= slowLeast {
		reasons = append(reasons, s.own(Reason{
			Code: SlowReplies, Since: now,
			Message: fmt.Sprintf("Replies to source %s are slow: in the last 15 minutes, over one in a hundred took more than half of the %s that the provider waits.", s.Name, s.ReplyLimit),
			Remedy:  "Past its limit a provider gives up on a delivery. Each reply waits for the database's disk, so check that disk, the load on this server, and the network to the database.",
		}))
	}
	if s.ClockAhead.Abs() > ClockTolerance {
		reasons = append(reasons, s.own(Reason{
			Code: Clock, Since: now,
			Message: fmt.Sprintf("Callvault's clock is %s that of the provider of source %s.", Offset(s.ClockAhead), s.Name), Remedy: clockRemedy,
		}))
	}
	return append(reasons, judgeReconciliation(s, now)...)
}

// failuresTolerated keeps one bad minute at a provider from being reported.
const failuresTolerated = 2

func judgeReconciliation(s SourceState, now time.Time) []Reason {
	var reasons []Reason
	for _, gap := range s.Gaps {
		reasons = append(reasons, s.own(Reason{
			Code: FeedGap, SiteID: gap.Site.ID, Since: gap.Since,
			Message: fmt.Sprintf("Calls to %s have not been reaching the board since %s. Phones may still be ringing.", gap.Site.Name, clockTime(gap.Site, gap.Since, now)),
			Remedy:  fmt.Sprintf("The provider lists calls that it never sent to source %s. They are being fetched. Check its webhook URL, and that it can reach this server; this clears with the next webhook.", s.Name),
		}))
	}
	if sub := s.Subscription; sub != nil && !sub.Active {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Subscription, Since: cmp.Or(sub.LapsedAt, now),
			Message: "The phone provider is not sending call updates. Phones may still be ringing.",
			Remedy:  fmt.Sprintf("Source %s has no working subscription (%s). Callvault tries to make one every minute; check the API credentials, and that the provider can reach the public URL.", s.Name, sub.Why),
		})...)
	}
	if s.SweepFailures > failuresTolerated {
		reasons = append(reasons, s.own(Reason{
			Code: Reconcile, Since: s.SweepFailingSince,
			Message: fmt.Sprintf("The provider's record for source %s cannot be read: %s.", s.Name, s.SweepError),
			Remedy:  "Check its API credentials. Until this works, lost webhooks are not made up for; then sweeping resumes where it stopped.",
		}))
	}
	return reasons
}

func (s SourceState) own(r Reason) Reason {
	r.SourceID, r.Source = s.ID, s.Name
	return r
}

func (s SourceState) atItsSites(r Reason) []Reason {
	r = s.own(r)
	if s.CustodyOnly {
		// No figure depends on it, so this is only for admins.
		r.Code, r.Message = Rejected, fmt.Sprintf("Events for source %s cannot be taken in.", s.Name)
		return []Reason{r}
	}
	if len(s.SiteIDs) == 0 {
		return []Reason{r}
	}
	reasons := make([]Reason, len(s.SiteIDs))
	for i, id := range s.SiteIDs {
		r.SiteID = id
		reasons[i] = r
	}
	return reasons
}
