package twilio

import (
	"regexp"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/vault"
)

const name = "twilio"

// Info implements provider.System.
func (Provider) Info() provider.Info { return info }

var info = provider.Info{
	Name: name, Title: "Twilio", PollMissesQueueAnswers: true, Logs: []*calllog.Layout{callsCSV},
	GlobalIDs: true, IDForm: regexp.MustCompile(`^CA\w+$`),
	ReplyLimit: 3 * time.Second, // the rt below
	// Left alone, Twilio retries only a failed connection, and only once.
	HookSuffix: "#rc=3&rp=ct,rt,5xx&ct=2000&rt=3000",

	Secret: provider.Field{Flag: "secret", Secret: true, Label: "Auth token", Hint: "The account’s own, from the Twilio Console. An API key will not do here."},
	API: []provider.Field{
		{Flag: "api-account", Label: "Account SID", Hint: "It begins with AC, and is beside the auth token.", Help: "the account SID", Example: "ACCOUNT_SID"},
		{Flag: "api-user", Label: "API key SID (optional)", Hint: "It begins with SK. Without one, the auth token is used.", Help: "an API key's SID"},
		{Flag: "api-secret", Secret: true, Label: "API key secret (optional)", Help: "the key's secret or the auth token", Example: "@token.txt"},
	},
	SecretOpensAPI: true,
	TellsStaff:     "Twilio says who is free only with TaskRouter or Flex. Let its event callback send worker and reservation events, and give an API key that may read TaskRouter.",
	Guide: provider.Guide{
		Summary:   "Programmable Voice, Studio and TaskRouter.",
		APIAdvice: "Twilio never sends a lost webhook again later. With the account SID, Callvault fetches what it missed. It only reads.",
		Rotation:  "Create a secondary auth token at Twilio and add it here. Then promote it at Twilio, and retire the old one here.",
		Voicemail: provider.VoicemailGuide{
			Audio:      "Callvault plays what <Record> took, with the account SID and the auth token, or an API key that may read recordings and transcriptions. It cannot play recordings that are encrypted or kept in your own storage.",
			Transcript: `Twilio makes a transcript only where <Record> has transcribe="true", for a message of up to two minutes, and charges for it.`,
		},
		Paste:     "Paste all of it. The part after # makes Twilio try again when an answer is slow or fails. Inside TwiML, write each & as &amp;.",
		LookFirst: "Each place holds one address. Never replace an address that is already there: your own voicemail, routing or reports may depend on it. Look first, and use Event Streams, below, for any that is taken.",
		Slots: []provider.Slot{
			{
				Place: "The number’s “Call status changes”", Learns: "That each call has ended. Start here.",
				IfTaken: "Open the number’s Voice Configuration. If it has an address, or Studio answers the number, leave it.",
			},
			{
				Place: "statusCallback on <Number>, <Client> or <Sip>", Learns: "Who is ringing and who answered, live. Set statusCallbackEvent to “initiated ringing answered completed”.",
				IfTaken: "Look in your TwiML. If it has one, leave both that and its list of events.",
			},
			{
				Place: "statusCallback on <Conference>", Learns: "Who waits in a conference, and which desk joins. Set statusCallbackEvent to “join leave hold”, and give each desk’s call a StatusCallback too.",
				IfTaken: "Look in your TwiML and in the code that adds participants. If either has one, leave it.",
			},
			{
				Place: "recordingStatusCallback on <Record>", Learns: "Voicemail.",
				IfTaken: "Look in your TwiML. An address here is often what delivers your voicemail, so leave it. With the account SID, Callvault fetches voicemails anyway.",
			},
			{
				Place: "TaskRouter’s event callback", Learns: "Queues, waits and agents, live.",
				IfTaken: "Open the workspace’s Settings. If it has an address, leave it. Leave its event filter too, since that program would get other events.",
			},
		},
		Never:      "Never use it for “A call comes in”, a fallback URL, an action, a waitUrl or a noun’s url. Twilio takes the answer to those as instructions, and would end the patient’s call.",
		SuffixNote: "so that failed deliveries are retried. An Event Streams sink takes it without.",
		Sections:   []provider.Section{streamGuide},
	},

	Cures: provider.Cures{Rejected: map[vault.Cause]string{
		vault.WrongSecret: "With Twilio, also check that CALLVAULT_PUBLIC_URL is the address that it calls, and that no proxy changes the query.",
	}},
	Simulated: provider.Simulated{Mark: []byte("AC9c1027603b5e53a211339363553a097b")}, // the account
}
