package twiliosim

import (
	"time"

	"callvault/internal/sim"
)

const (
	mailboxGreeting = 8 * time.Second
	processing      = 3 * time.Second // so the callback follows the end of the call
)

// recording reports the message that <Record> took.
func recording(c *sim.Call) sim.Webhook {
	return sim.Webhook{At: c.End().Add(processing), Name: "recording completed", Body: func() []byte {
		id := sid("RE", c.ID)
		length := messageLength(c)
		var f form
		f.add("RecordingSource", "RecordVerb")
		f.add("RecordingSid", id)
		f.add("RecordingUrl", "https://api.twilio.com/2010-04-01/Accounts/"+accountSID+"/Recordings/"+id)
		f.add("RecordingStatus", "completed")
		f.add("RecordingChannels", "1")
		f.add("CallSid", c.ID)
		f.add("RecordingStartTime", rfc2822(c.End().Add(-length)))
		f.add("AccountSid", accountSID)
		f.add("RecordingTrack", "both")
		f.add("RecordingDuration", seconds(length))
		return f
	}}
}

func messageLength(c *sim.Call) time.Duration { return max(time.Second, c.After-mailboxGreeting) }
