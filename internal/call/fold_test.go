package call_test

import (
	"testing"
	"time"

	"callvault/internal/call"
)

type noSites struct{}

func (noSites) SiteOf(call.Place, time.Time) int32 { return call.Unassigned }

func (noSites) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (noSites) CountryOf(int32) string                   { return "" }
func (noSites) Extension(string) call.Extension          { return call.Extension{} }

func at(seconds int) time.Time { return time.Date(2026, 3, 3, 15, 0, seconds, 0, time.UTC) }

// queued is a caller who joins a queue at once, and whose call ends with it after 95 s.
var queued = []call.Fact{
	{Kind: call.Began, Role: call.Caller, At: at(0), To: "+12025550100"},
	{Kind: call.Ringing, Role: call.Queue, At: at(0)},
	{Kind: call.Ended, Role: call.Queue, At: at(95), Cause: call.CutOff},
	{Kind: call.Ended, Role: call.Caller, At: at(95)},
}

func fold(more ...call.Fact) call.Call {
	c, _ := call.Fold(append(more, queued...), noSites{})
	return c
}

func TestTimeInAMailboxIsNeverCountedAsWait(t *testing.T) {
	if c := fold(call.Fact{Kind: call.Message}); c.Outcome != call.Voicemail || c.WaitS != nil {
		t.Errorf("got %+v", c)
	}
}

func TestTheNewestSettledRecordCorrectsTimesAndKeepsTheOutcome(t *testing.T) {
	end := func(seconds, read int, settled bool) call.Fact {
		return call.Fact{Kind: call.Ended, Role: call.Caller, At: at(seconds), Record: "call", Settled: settled, Seen: at(read), Fetched: true}
	}
	c := fold(end(120, 200, true), end(100, 300, true), end(150, 400, false))
	if !c.EndedAt.Equal(at(100)) || c.Outcome != call.Abandoned || !c.Settled || c.Recovered {
		t.Errorf("got %+v", c)
	}
}
