package callbacks

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/callback"
	"callvault/web/templates"
)

// voicemails lists the messages of a row that its phone system can give, oldest first.
func (q Query) voicemails(row callback.Row, now time.Time) (messages []templates.Voicemail) {
	for _, a := range row.Attempts {
		if a.Outcome == call.Voicemail && !phone.IsAlias(row.Number) && !q.lacksMailbox(a.SourceID) {
			messages = append(messages, templates.Voicemail{Call: a.CallID.String(), When: spellOnSiteClock(a.EndedAt, now, q.Directory.Site(row.SiteID))})
		}
	}
	if len(messages) == 1 {
		messages[0].When = ""
	}
	return messages[max(len(messages)-attemptsInRow, 0):]
}
