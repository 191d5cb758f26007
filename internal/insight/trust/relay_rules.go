package trust

import (
	"fmt"
	"time"

	"callvault/internal/vault"
)

// heartbeatLapse is four missed heartbeats, which leaves time to raise the banner within 30 s.
const heartbeatLapse = 20 * time.Second

// judgeRelay is told whether this instance has only just started, and so has had no time to hear one.
func judgeRelay(s SourceState, now time.Time, starting bool) []Reason {
	beat := s.Heartbeat
	if beat == nil {
		return nil
	}
	r := Reason{Code: Relay, Since: beat.Since, Message: "The phone system is not sending call updates. Phones may still be ringing."}
	switch {
	case beat.State == vault.RelayStopped:
		r.Remedy = fmt.Sprintf("The relay of source %s was stopped. Start it again on the phone system's machine.", s.Name)
	case now.Sub(beat.At).Abs() > heartbeatLapse:
		r.Provisional = starting
		r.Remedy = fmt.Sprintf("The relay of source %s has sent no heartbeat for %.0f seconds or more. Check that it runs and can reach this server. Its own log says what is wrong.", s.Name, heartbeatLapse.Seconds())
	case beat.State == vault.RelayBehind:
		r.Message = "Call updates from the phone system are behind. Phones may still be ringing."
		r.Remedy = fmt.Sprintf("The relay of source %s is catching up: %s. This clears by itself once it has delivered what it holds.", s.Name, beat.Detail)
	case beat.State != vault.RelayCurrent:
		r.Remedy = fmt.Sprintf("The relay of source %s runs, but is not hearing its phone system: %s. It keeps trying.", s.Name, beat.Detail)
	case beat.LogError != "":
		// The board is right without the logs, so this is only for admins.
		return []Reason{s.own(Reason{
			Code: Reconcile, Since: now,
			Message: fmt.Sprintf("The relay of source %s cannot read the phone system's logs: %s.", s.Name, beat.LogError),
			Remedy:  "Give the relay's account the right to read them. Until then, calls that it misses are not made up for.",
		})}
	default:
		return nil
	}
	if r.Since.After(now) {
		r.Since = now
	}
	return s.atItsSites(r)
}
