package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/providers"
)

// row is a call that may be stored.
type row struct {
	imported.Row
	siteID int32
	// claimedID is the id column's, which is all that names a call whose provider_call_id was cut from an export.
	claimedID uuid.UUID
	place     int64  // in the rowFile
	body      []byte // Row as JSON, once that is known
}

func (r *row) isUnnamed() bool { return strings.HasPrefix(r.ProviderCallID, imported.Unnamed) }

func (r *row) id() uuid.UUID { return call.ID(r.Provider, r.ProviderCallID) }

// fold gives the call that the row makes by itself.
func (r *row) fold(sites call.Mapping) call.Call {
	c, _ := call.Fold([]call.Fact{r.Fact()}, sites)
	c.ID = r.id()
	return c
}

// isCall reports whether the row is a call that has its id.
func (r *row) isCall(c call.Call, sites call.Mapping) bool {
	return call.SameCall(r.fold(sites), c, providers.IsUniqueID(r.Provider, r.ProviderCallID))
}

// fillTimes works out the times and lengths that follow from the others. A
// wait never does, since the time before an answer may have been spent in a menu.
func (r *row) fillTimes(talksToTheEnd bool) {
	switch {
	case r.EndedAt.IsZero() && r.TotalS != nil:
		r.EndedAt = r.StartedAt.Add(time.Duration(*r.TotalS) * time.Second)
	case !r.EndedAt.IsZero() && r.TotalS == nil:
		r.TotalS = secondsBetween(r.StartedAt, r.EndedAt)
	}
	switch {
	case !talksToTheEnd || r.Outcome != call.Answered || r.EndedAt.IsZero():
	case r.AnsweredAt.IsZero() && r.TalkS != nil:
		if at := r.EndedAt.Add(-time.Duration(*r.TalkS) * time.Second); !at.Before(r.StartedAt) {
			r.AnsweredAt = at
		}
	case !r.AnsweredAt.IsZero() && r.TalkS == nil:
		r.TalkS = secondsBetween(r.AnsweredAt, r.EndedAt)
	}
}

// secondsBetween is nil for a length that no call has.
func secondsBetween(from, to time.Time) *int32 {
	d := to.Sub(from).Round(time.Second)
	if d < 0 || d > 7*24*time.Hour {
		return nil
	}
	return call.Seconds(int32(d / time.Second))
}

// content names a row by what it says, however that was spelled. The site
// counts only when no number stands for it, so that adding --site to a second
// import of a file does not make its calls new. Changing this would.
func (r *row) content() string {
	place := r.To
	if place == "" {
		place = cmp.Or(r.Extension, r.Site)
	}
	parts := []string{r.StartedAt.Format(time.RFC3339Nano), string(r.Direction), r.From, place, string(r.Outcome), r.Queue, r.Agent}
	for _, seconds := range []*int32{r.WaitS, r.TalkS, r.TotalS} {
		if parts = append(parts, ""); seconds != nil {
			parts[len(parts)-1] = fmt.Sprint(*seconds)
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:12])
}
