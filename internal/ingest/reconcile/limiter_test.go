package reconcile

import (
	"math/rand/v2"
	"testing"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/provider/rest"
)

var (
	heavy = rest.Limit{Group: "heavy", Requests: 10, Window: time.Minute}
	start = time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)
)

func TestGreedyWorkNeverBreachesTheLimitOrDelaysAProbe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var log ingestdb.LimitTakeRow
	var sent []time.Time
	made := map[purpose]int{}
	for second := range 3600 {
		now := start.Add(time.Duration(second) * time.Second)
		wanted := []purpose{forBackfill, forSweep}
		random.Shuffle(2, func(i, j int) { wanted[i], wanted[j] = wanted[j], wanted[i] })
		if second%30 == 29 {
			wanted = append(wanted, forLive)
		}
		for _, p := range wanted {
			if admit(&log, heavy, p, now) == 0 {
				sent = append(sent, now)
				made[p]++
			}
		}
	}
	for i := heavy.Requests; i < len(sent); i++ {
		if sent[i].Sub(sent[i-heavy.Requests]) <= heavy.Window {
			t.Fatalf("11 requests in the minute before %v", sent[i])
		}
	}
	if made[forLive] != 120 || made[forSweep] < 100 || made[forBackfill] < 100 {
		t.Errorf("requests in an hour: %v", made)
	}
}

func TestEagerProbesLeaveRoomForASweep(t *testing.T) {
	var log ingestdb.LimitTakeRow
	for range 20 {
		admit(&log, heavy, forLive, start)
	}
	if wait := admit(&log, heavy, forSweep, start); wait != 0 {
		t.Errorf("the sweep must wait %v", wait)
	}
}

func TestAHoldStopsEveryPurpose(t *testing.T) {
	log := ingestdb.LimitTakeRow{HeldUntil: start.Add(time.Minute)}
	if wait := admit(&log, heavy, forLive, start); wait != time.Minute || len(log.SentAt) != 0 {
		t.Errorf("wait %v, log %v", wait, log)
	}
}
