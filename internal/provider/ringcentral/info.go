package ringcentral

import (
	"regexp"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
)

// Info implements provider.System.
func (Provider) Info() provider.Info { return info }

var sessionID = regexp.MustCompile(`^s-\w+$`)

var info = provider.Info{
	Name: "ringcentral", Title: "RingCentral", Subscribes: true, ReportsArrival: true, ReplyLimit: 3 * time.Second,
	Logs: []*calllog.Layout{portalLog, analyticsReport}, GlobalIDs: true, IDForm: sessionID,
	TellsStaff: "RingCentral says who is free once the app has the ReadPresence scope. The status page tells you if it is missing.",

	API: []provider.Field{
		{Flag: "api-user", Label: "Client id", Help: "the client id", Example: "CLIENT_ID"},
		{Flag: "api-secret", Secret: true, Label: "Client secret", Help: "the client secret", Example: "@secret.txt"},
		{Flag: "api-jwt", Secret: true, Label: "JWT", Hint: "Make it as an admin of the company.", Help: "the JWT credential", Example: "@jwt.txt"},
		{Flag: "api-account", Label: "Account id (optional)", Hint: "Without it, the JWT’s own.", Help: "the account id, if not the JWT's own"},
	},
	Guide: provider.Guide{
		Summary:   "RingEX. Callvault subscribes by itself.",
		APIAdvice: "In RingCentral’s Developer Console, make a server app that signs in by JWT, with CallControl, ReadCallLog, ReadAccounts, ReadMessages, ReadPresence and webhook subscriptions. Their support has to approve CallControl, so ask early.",
		Rotation:  "Callvault makes this secret up, and subscribes with the newest within a minute. Retire the old one after that.",
		Voicemail: provider.VoicemailGuide{
			Audio:      "To play voicemail, the app needs ReadMessages, and the JWT’s user must be allowed to read each mailbox. A queue’s mailbox needs a super admin or one of its managers.",
			Transcript: "RingCentral makes a transcript only where the account has voicemail to text, and it is turned on for the mailbox.",
		},
	},

	Simulated: provider.Simulated{Mark: []byte("00000000-0000-4000-8000-000000000000")}, // the subscription
}
