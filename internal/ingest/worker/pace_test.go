package worker

import (
	"testing"
	"time"

	"callvault/internal/vault"
)

func TestOnlyAStreamOfEventsWaitsBetweenClaims(t *testing.T) {
	t.Parallel()
	now := time.Unix(1_800_000_000, 0)
	for claimed, waits := range map[int]bool{0: false, 1: false, 2: true, vault.ClaimEvents - 1: true, vault.ClaimEvents: false} {
		var p claimPace
		p.take(now)
		p.note(claimed, vault.ClaimEvents)
		next, mine := p.take(now.Add(claimGap / 2))
		if mine == waits {
			t.Errorf("after a claim of %d, the next may go at once: %t", claimed, mine)
		}
		_, first := p.take(next)
		_, second := p.take(next)
		if !first || second == waits {
			t.Errorf("after a claim of %d and the gap, two workers may claim: %t and %t", claimed, first, second)
		}
	}
}
