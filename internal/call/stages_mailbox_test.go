package call_test

import (
	"testing"
	"time"

	"callvault/internal/call"
)

func TestAWaitForAMembersMailboxIsKnownWheneverTheCallerJoined(t *testing.T) {
	at := func(second int) time.Time { return time.Date(2026, 3, 2, 9, 0, second, 0, time.UTC) }
	for _, joined := range []int{0, 1, 20} {
		c := call.Call{StartedAt: at(0)}
		c.SumStages([]call.Stage{
			{Outcome: call.Unknown, End: at(0), Queue: "400", Rough: true},
			{Outcome: call.Unknown, Start: at(joined), End: at(joined + 4), Queue: "400"},
			{Outcome: call.Answered, Start: at(joined + 4), End: at(joined + 9), Queue: "400"},
			{Outcome: call.Voicemail, Start: at(joined + 4), End: at(joined + 9), Agent: "105", Rough: true},
		})
		if c.Outcome != call.Voicemail || c.Queue != "400" || c.WaitS == nil || *c.WaitS != 4 {
			t.Errorf("joined after %d s: %s in %q, with a wait of %v", joined, c.Outcome, c.Queue, c.WaitS)
		}
	}
}
