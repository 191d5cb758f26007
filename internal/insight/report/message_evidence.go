package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// MessageEvidence says where a call reached a mailbox.
type MessageEvidence struct {
	// SourceID and ProviderCallID are those of the part that took the message. After an overflow they are not the call's own.
	SourceID       int32
	ProviderCallID string
	Facts          []call.Fact // of the whole call
	Events         []int64     // of that part
}

// MessageEvidence reads the facts of a call that went to voicemail.
func (r *Reader) MessageEvidence(ctx context.Context, c call.Call, directory *practice.Directory) (MessageEvidence, error) {
	t := &tracer{q: r.q}
	parts, err := r.joinedAround(ctx, c.ID, directory, t)
	if err == nil && parts == nil {
		parts, err = t.load(ctx, []uuid.UUID{c.ID})
	}
	if err != nil {
		return MessageEvidence{}, fmt.Errorf("read the call's facts: %w", err)
	}
	facts := parts[c.ID]
	e, part := MessageEvidence{SourceID: c.SourceID, ProviderCallID: c.ProviderCallID}, c.ID
	for _, kind := range []call.Kind{call.Recorded, call.Message} {
		for _, f := range facts {
			if origin := t.origins[f.SourceID]; f.Kind == kind {
				e.SourceID, e.ProviderCallID, part = origin.sourceID, origin.providerCallID, origin.CallID
			}
		}
	}
	for _, origin := range t.origins {
		if origin.CallID == part && origin.sourceID == e.SourceID && !slices.Contains(e.Events, origin.EventID) {
			e.Events = append(e.Events, origin.EventID)
		}
	}
	for _, f := range facts {
		f.SourceID = t.origins[f.SourceID].sourceID
		e.Facts = append(e.Facts, f)
	}
	return e, nil
}
