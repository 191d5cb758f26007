package format

import (
	"callvault/internal/access/auth"
	"callvault/internal/outbound/digest"
	"callvault/web/templates"
)

// DigestBadges words what became of a summary by e-mail.
var DigestBadges = map[digest.State]templates.Badge{
	digest.Sending:     {Text: "Sending", Tone: templates.Plain},
	digest.Sent:        {Text: "Sent", Tone: templates.Good},
	digest.Retrying:    {Text: "Trying again", Tone: templates.Warn},
	digest.Failed:      {Text: "Not sent", Tone: templates.Bad},
	digest.Unconfirmed: {Text: "Not confirmed", Tone: templates.Warn},
}

// DigestTrouble says what went wrong with a summary. Only an admin reads the mail server's own words.
func DigestTrouble(d digest.Delivery, reader auth.Role) string {
	words := "The summary for " + d.Dates.String() + map[digest.State]string{
		digest.Retrying:    " has not gone yet, and is being tried again.",
		digest.Failed:      " was not sent.",
		digest.Unconfirmed: " may not have arrived. It is not sent again by itself, in case it did.",
	}[d.State]
	if reader == auth.Admin {
		return words + " The cause: " + d.Error + "."
	}
	return words + " If this goes on, ask an admin to look under Settings, Alerts."
}
