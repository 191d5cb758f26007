package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// ErrNoCall means that there is no call with that id.
var ErrNoCall = refusal.NotFound("no such call")

// CallDetail is how a call went, and what the provider's record did to it.
type CallDetail struct {
	Timeline []Step
	// Before is the call by its webhooks alone and After by everything. Both are
	// zero unless it has ended and something about it was fetched.
	Before, After call.Call
	FetchedAt     time.Time // when the last thing was
	TimeUnused    bool      // the provider stated a time that cannot be true
}

// Step is one thing that happened in a call.
type Step struct {
	At          time.Time
	Approximate bool // the provider gave no time
	Untimed     bool // nor did our receipt, so At only places it among the steps
	Text        string
	EventID     int64        // the event in the vault that told us
	Origin      vault.Origin // how that event reached us
}

// Call returns one call. The caller must check that its site is in scope.
func (r *Reader) Call(ctx context.Context, id uuid.UUID) (Record, error) {
	rows, err := callstore.Rows(ctx, r.q, id)
	if len(rows) == 0 {
		return Record{}, cmp.Or[error](err, ErrNoCall)
	}
	sources, err := r.sources(ctx)
	return Record{Call: rows[0].Record(r.now()), Source: sources[rows[0].SourceID].Name}, err
}

// Detail tells a call from its facts.
func (r *Reader) Detail(ctx context.Context, c call.Call, mapping *practice.Directory) (CallDetail, error) {
	events, err := r.factsOf(ctx, c.ID, mapping)
	if err != nil {
		return CallDetail{}, fmt.Errorf("read the call's facts: %w", err)
	}
	return buildDetail(c, events, mapping, mapping)
}

func buildDetail(c call.Call, events []insightdb.CallFactsRow, mapping call.Mapping, names *practice.Directory) (CallDetail, error) {
	var detail CallDetail
	var facts, byWebhook, traced []call.Fact
	for i, event := range events {
		more, err := call.AppendFacts(nil, event.Facts)
		if err != nil {
			return CallDetail{}, fmt.Errorf("event %d: %w", event.EventID, err)
		}
		facts = append(facts, more...)
		for _, f := range more {
			// An imported row is no record that webhooks could be checked against.
			if !f.Fetched || f.Kind == call.Logged {
				byWebhook = append(byWebhook, f)
			} else if f.Seen.After(detail.FetchedAt) {
				detail.FetchedAt = f.Seen
			}
			// Resolve sorts and rewrites facts, and uses the source only to break
			// ties. So that field can carry the way back to the event.
			f.SourceID = int32(i)
			traced = append(traced, f)
		}
	}

	after, _ := call.Fold(facts, mapping)
	if after.State == call.StateEnded && len(byWebhook) < len(facts) {
		detail.Before, _ = call.Fold(byWebhook, mapping)
		detail.After = after
	}
	// The record's verdict is a step only where the other steps do not lead to it.
	isVerdict := func(f call.Fact) bool { return f.Kind == call.Judged }
	if unjudged, _ := call.Fold(slices.DeleteFunc(facts, isVerdict), mapping); unjudged.Outcome == after.Outcome {
		traced = slices.DeleteFunc(traced, isVerdict)
	}
	startFetched := slices.Contains(call.Changes(detail.Before, detail.After), call.FieldStart)
	resolved := call.Resolve(traced, mapping)
	detail.TimeUnused = slices.ContainsFunc(resolved, func(f call.Fact) bool { return f.TimeUnused })
	detail.Timeline = timeline(newDescriber(c, resolved, names), resolved, events, startFetched)
	return detail, nil
}

// candidateStep is one report of something that may have been reported several times.
type candidateStep struct {
	Step
	about stepKey
	rank  int
}

// timeline tells each thing once, by its best report.
func timeline(n *describer, facts []call.Fact, events []insightdb.CallFactsRow, startFetched bool) []Step {
	c := n.Call
	told := []candidateStep{{Step: Step{At: c.StartedAt, Text: "Call began"}, about: stepKey{kind: beginning}}}
	places := map[stepKey]int{told[0].about: 0}
	for _, f := range facts {
		event := events[f.SourceID]
		t := candidateStep{Step: Step{At: f.At, Approximate: f.At.IsZero() || f.Guessed, EventID: event.EventID, Origin: vault.Origin(event.Origin)}}
		if began := &told[0]; began.EventID == 0 || began.rank == 0 && f.Fetched == startFetched {
			if began.EventID, began.Origin = t.EventID, t.Origin; f.Fetched == startFetched {
				began.rank++
			}
		}
		if t.about, t.Text = n.describe(f); t.Text == "" {
			continue
		}
		if t.rank = rankOf(c, f, t.about.kind); t.Approximate {
			t.At, t.Untimed = likelyTime(c, f, t.about.kind), f.At.IsZero()
		}
		if t.about.kind == verdict {
			t.At, t.Untimed = cmp.Or(c.EndedAt, t.At), true
		}
		// Facts come in order of time, so of equal reports the earliest stays.
		if i, met := places[t.about]; !met {
			places[t.about], told = len(told), append(told, t)
		} else if t.rank > told[i].rank {
			told[i] = t
		}
	}

	slices.SortStableFunc(told[1:], func(a, b candidateStep) int { return b.rank - a.rank })
	once := withoutDuplicates(told)
	slices.SortStableFunc(once[1:], func(a, b candidateStep) int {
		return cmp.Or(cmp.Compare(a.At.Unix(), b.At.Unix()), cmp.Compare(a.about.kind, b.about.kind), a.At.Compare(b.At))
	})
	steps := make([]Step, len(once))
	for i, t := range once {
		steps[i] = t.Step
	}
	return steps
}

// rankOf ranks reports as the fold does: a stated time first, and a webhook
// before the record, unless the record moved the call's end.
func rankOf(c call.Call, f call.Fact, about stepKind) int {
	agrees := !f.At.IsZero() && !f.Guessed && (about != callEnd || f.At.Sub(c.EndedAt).Abs() < time.Second)
	worth := 0
	if agrees {
		worth += 2
	}
	if !f.Fetched {
		worth++
	}
	return worth
}

// likelyTime places a step that has no stated time. When we were told is the last resort, since a sweep may come days later.
func likelyTime(c call.Call, f call.Fact, about stepKind) time.Time {
	at := f.At
	switch about {
	case greeting:
		at = cmp.Or(at, c.StartedAt)
	case joining, ringing:
		at = cmp.Or(at, c.WaitingSince, c.StartedAt)
	case answering:
		at = cmp.Or(at, c.AnsweredAt)
	default:
	}
	if at = cmp.Or(at, f.Seen); !c.EndedAt.IsZero() && at.After(c.EndedAt) {
		return c.EndedAt
	}
	return at
}
