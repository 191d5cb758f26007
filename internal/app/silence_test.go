package app_test

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/trust"
)

func TestAHistoryWithAHoleTeachesSilenceNothing(t *testing.T) {
	c := newClinic(t)
	// A trial last year, and then nothing until yesterday.
	for id, days := range map[string]int{"CA1": -300, "CA2": -1} {
		one := answered(id, morning.AddDate(0, 0, days), 0)
		one.Outcome, one.Talk, one.Agent = call.Menu, 0, ""
		c.play(one)
	}
	c.Settle()
	c.must(c.Trust.Learn(t.Context(), c.Pool))
	c.clock.Advance(2 * time.Hour)
	if !c.raised(trust.Silence) {
		t.Error("no silence after two hours")
	}
}
