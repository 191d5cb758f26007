package genericsim

import (
	"encoding/json"
	"time"

	"callvault/internal/sim"
)

// StaffWebhooks implements sim.StaffReporter.
func (Script) StaffWebhooks(c sim.StaffChange) []sim.Webhook {
	item := map[string]string{
		"event": "staff", "at": c.At.UTC().Format(time.RFC3339Nano), "agent": c.Person, "state": string(c.State), "simulated": "callvault simulate",
	}
	if c.Site.Queue != "" {
		item["queue"] = c.Site.Queue
	}
	body, _ := json.Marshal(item) // Strings always encode.
	return []sim.Webhook{{At: c.At, Name: "staff", Body: func() []byte { return body }}}
}
