package telnyx

import (
	"regexp"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
)

// Info implements provider.System.
func (Provider) Info() provider.Info { return info }

var info = provider.Info{
	Name: "telnyx", Title: "Telnyx", ReportsArrival: true, ReplyLimit: 2 * time.Second,
	Logs: []*calllog.Layout{cdrExport}, GlobalIDs: true, IDForm: regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`),

	Secret: provider.Field{Flag: "secret", Secret: true, Label: "Public key", Hint: "44 characters, from Keys & Credentials in the Telnyx portal."},
	API: []provider.Field{
		{Flag: "api-secret", Secret: true, Label: "API key", Hint: "Also from Keys & Credentials.", Help: "an API key", Example: "@key.txt"},
		{Flag: "api-account", Label: "Connection ids (optional)", Hint: "With commas. Give them if the account has other connections too.", Help: "connection ids, with commas"},
	},
	Guide: provider.Guide{
		Summary:   "SIP connections, Call Control and TeXML.",
		APIAdvice: "Telnyx gives up on a webhook within seconds. With an API key, Callvault fetches what it missed. It only reads.",
		Rotation:  "Add the new public key here before you activate it at Telnyx. Retire the old one once the new one signs.",
		Voicemail: provider.VoicemailGuide{
			Audio:      "Callvault plays the recording that began after every queue and phone gave up, with an API key. It cannot play recordings that are kept in your own bucket.",
			Transcript: "Telnyx makes a transcript only where your application records with transcription turned on. Its built-in voicemail has none.",
		},
		Paste:     "On a connection that has no webhook URL yet, set the webhook API version to 2. The default is 1, which Callvault does not read.",
		Failover:  "Telnyx tries it when the first has failed. Use it only beside Callvault’s own address. If a second Callvault shares this database, put that one’s host name in it.",
		LookFirst: "Each place holds one address. Never replace an address that is already there, or change its API version. Do not change the number formats either: your phone system routes calls by them, and Callvault reads them as they are.",
		Slots: []provider.Slot{
			{
				Place: "A SIP connection’s webhook URL", Learns: "Calls beginning, being picked up and ending. Do not turn on “Park Outbound Calls”.",
				IfTaken: "Open the connection’s webhook settings. If it has an address, have that program forward to Callvault, or add this source with an API key and no public key, so that it is polled.",
			},
			{
				Place: "A TeXML application’s status callback", Learns: "Each call’s progress. Choose POST. Its main webhook URL runs your menu, and is not this place.",
				IfTaken: "Look in the application’s settings and in your TeXML. If there is one, have that program forward to Callvault. Otherwise calls come only from the API, after they end.",
			},
			{
				Place: "Forwarded by your Call Control program", Learns: "Menus, queues, conferences and waits. It must pass on each body and both telnyx- headers unchanged.",
				IfTaken: "The application’s webhook URL is always that program’s. If it cannot forward, add this source with an API key and no public key, so that it is polled.",
			},
		},
		Never: "Never use it as the URL of a Call Control or TeXML application, or as that URL’s failover. Callvault sends no commands, so the patient would hear nothing or be cut off.",
	},

	Cures:     provider.Cures{OldFormat: "Telnyx's v1 webhooks", NewFormat: "In the Telnyx portal, set the connection's webhook API version to 2."},
	Simulated: provider.Simulated{Mark: []byte(`"2900000000000000101"`), Confirm: hasDerivedIDs}, // the connection
}
