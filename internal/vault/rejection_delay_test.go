package vault

import (
	"net/http"
	"testing"
	"time"
)

func TestAFloodOfRejectionsHoldsOnlyAPartOfTheConnections(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		connections int
		header      http.Header
		held        int
		longest     time.Duration
	}{
		"direct":         {10_000, nil, 2500, time.Second},
		"few open files": {256, nil, 64, 100 * time.Millisecond},
		"by a proxy":     {10_000, http.Header{"X-Forwarded-For": {"192.0.2.1"}}, 100, 100 * time.Millisecond},
	} {
		d := newRejectionDelays(c.connections)
		var (
			held    int
			longest time.Duration
			leaving []func()
		)
		for range c.connections {
			delay, leave := d.join(c.header)
			if leaving, longest = append(leaving, leave), max(longest, delay); delay > 0 {
				held++
			}
		}
		if held != c.held || longest != c.longest {
			t.Errorf("%s: %d are held for up to %v, want %d and %v", name, held, longest, c.held, c.longest)
		}
		for _, leave := range leaving {
			leave()
		}
		if delay, _ := d.join(c.header); delay != rejectionDelayLeast {
			t.Errorf("%s: after the flood a rejection waits %v", name, delay)
		}
	}
}
