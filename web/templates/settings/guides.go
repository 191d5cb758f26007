package settings

import (
	"slices"
	"strings"

	"callvault/web/templates"
)

// ProviderGuide is what an admin has to know to connect one provider.
type ProviderGuide struct {
	Name, Title, Summary string

	Secret templates.Input   // zero where Callvault makes the secret up
	API    []templates.Input // named as the command's flags are
	// APIAdvice says where the API credentials come from, and what they are for.
	APIAdvice string
	// SecretOpensAPI marks a provider whose signing secret can stand in for an API key.
	SecretOpensAPI bool
	Rotation       string

	Paste    string // empty where there is nothing to paste
	Failover string // what a failover URL is for, if the provider has one
	Slots    []Slot
	Never    string
	// LookFirst warns that a place holds one address, which the practice may rely on.
	LookFirst string
	// Streams marks a provider that can copy its events to one more address.
	Streams bool
}

// Slot is a place at the provider where a source's address may go.
type Slot struct{ Place, Learns, IfTaken string }

// MakesSecret reports whether Callvault chooses the secret and hands it to the provider itself.
func (g ProviderGuide) MakesSecret() bool { return g.Secret.Name == "" }

// InFormWords replaces the flags that an error names with the labels of their boxes.
func (g ProviderGuide) InFormWords(text string) string {
	for _, in := range slices.Concat(g.API, []templates.Input{apiAddress, g.Secret}) {
		if in.Name != "" {
			text = strings.ReplaceAll(text, "--"+in.Name, "“"+strings.TrimSuffix(in.Label, " (optional)")+"”")
		}
	}
	return text
}

// GuideFor returns a provider's guide, which is zero for a name that has none.
func GuideFor(provider string) ProviderGuide {
	for _, g := range providerGuides {
		if g.Name == provider {
			return g
		}
	}
	return ProviderGuide{}
}

var apiAddress = templates.Input{Label: "API address (optional)", Name: "api-url", Type: "url", Hint: "Only if the provider has told you to use another region’s."}

// secretBox asks a browser not to fill in the admin's own password, which "off" would not prevent.
func secretBox(name, label, hint string) templates.Input {
	return templates.Input{Name: name, Label: label, Hint: hint, Type: "password", Autocomplete: "new-password"}
}

var providerGuides = []ProviderGuide{
	{
		Name: "twilio", Title: "Twilio", Summary: "Programmable Voice, Studio and TaskRouter.",
		Secret: secretBox("secret", "Auth token", "The account’s own, from the Twilio Console. An API key will not do here."),
		API: []templates.Input{
			{Name: "api-account", Label: "Account SID", Hint: "It begins with AC, and is beside the auth token."},
			{Name: "api-user", Label: "API key SID (optional)", Hint: "It begins with SK. Without one, the auth token is used."},
			secretBox("api-secret", "API key secret (optional)", ""),
		},
		APIAdvice:      "Twilio never sends a lost webhook again later. With the account SID, Callvault fetches what it missed. It only reads.",
		SecretOpensAPI: true,
		Rotation:       "Create a secondary auth token at Twilio and add it here. Then promote it at Twilio, and retire the old one here.",
		Paste:          "Paste all of it. The part after # makes Twilio try again when an answer is slow or fails. Inside TwiML, write each & as &amp;.",
		LookFirst:      "Each place holds one address. Never replace an address that is already there: your own voicemail, routing or reports may depend on it. Look first, and use Event Streams, below, for any that is taken.",
		Streams:        true,
		Slots: []Slot{
			{"The number’s “Call status changes”", "That each call has ended. Start here.", "Open the number’s Voice Configuration. If it has an address, or Studio answers the number, leave it."},
			{"statusCallback on <Number>, <Client> or <Sip>", "Who is ringing and who answered, live. Set statusCallbackEvent to “initiated ringing answered completed”.", "Look in your TwiML. If it has one, leave both that and its list of events."},
			{"statusCallback on <Conference>", "Who waits in a conference, and which desk joins. Set statusCallbackEvent to “join leave hold”, and give each desk’s call a StatusCallback too.", "Look in your TwiML and in the code that adds participants. If either has one, leave it."},
			{"recordingStatusCallback on <Record>", "Voicemail.", "Look in your TwiML. An address here is often what delivers your voicemail, so leave it. With the account SID, Callvault fetches voicemails anyway."},
			{"TaskRouter’s event callback", "Queues, waits and agents, live.", "Open the workspace’s Settings. If it has an address, leave it. Leave its event filter too, since that program would get other events."},
		},
		Never: "Never use it for “A call comes in”, a fallback URL, an action, a waitUrl or a noun’s url. Twilio takes the answer to those as instructions, and would end the patient’s call.",
	},
	{
		Name: "telnyx", Title: "Telnyx", Summary: "SIP connections, Call Control and TeXML.",
		Secret: secretBox("secret", "Public key", "44 characters, from Keys & Credentials in the Telnyx portal."),
		API: []templates.Input{
			secretBox("api-secret", "API key", "Also from Keys & Credentials."),
			{Name: "api-account", Label: "Connection ids (optional)", Hint: "With commas. Give them if the account has other connections too."},
		},
		APIAdvice: "Telnyx gives up on a webhook within seconds. With an API key, Callvault fetches what it missed. It only reads.",
		Rotation:  "Add the new public key here before you activate it at Telnyx. Retire the old one once the new one signs.",
		Paste:     "On a connection that has no webhook URL yet, set the webhook API version to 2. The default is 1, which Callvault does not read.",
		Failover:  "Telnyx tries it when the first has failed. Use it only beside Callvault’s own address. If a second Callvault shares this database, put that one’s host name in it.",
		LookFirst: "Each place holds one address. Never replace an address that is already there, or change its API version. Do not change the number formats either: your phone system routes calls by them, and Callvault reads them as they are.",
		Slots: []Slot{
			{
				"A SIP connection’s webhook URL", "Calls beginning, being picked up and ending. Do not turn on “Park Outbound Calls”.",
				"Open the connection’s webhook settings. If it has an address, have that program forward to Callvault, or add this source with an API key and no public key, so that it is polled.",
			},
			{
				"A TeXML application’s status callback", "Each call’s progress. Choose POST. Its main webhook URL runs your menu, and is not this place.",
				"Look in the application’s settings and in your TeXML. If there is one, have that program forward to Callvault. Otherwise calls come only from the API, after they end.",
			},
			{
				"Forwarded by your Call Control program", "Menus, queues, conferences and waits. It must pass on each body and both telnyx- headers unchanged.",
				"The application’s webhook URL is always that program’s. If it cannot forward, add this source with an API key and no public key, so that it is polled.",
			},
		},
		Never: "Never use it as the URL of a Call Control or TeXML application, or as that URL’s failover. Callvault sends no commands, so the patient would hear nothing or be cut off.",
	},
	{
		Name: "ringcentral", Title: "RingCentral", Summary: "RingEX. Callvault subscribes by itself.",
		API: []templates.Input{
			{Name: "api-user", Label: "Client id"},
			secretBox("api-secret", "Client secret", ""),
			secretBox("api-jwt", "JWT", "Make it as an admin of the company."),
			{Name: "api-account", Label: "Account id (optional)", Hint: "Without it, the JWT’s own."},
		},
		APIAdvice: "In RingCentral’s Developer Console, make a server app that signs in by JWT, with CallControl, ReadCallLog, ReadAccounts and webhook subscriptions. Their support has to approve CallControl, so ask early.",
		Rotation:  "Callvault makes this secret up, and subscribes with the newest within a minute. Retire the old one after that.",
	},
	{
		Name: "stripe", Title: "Stripe", Summary: "Events are verified and kept. They are not calls.",
		Secret:   secretBox("secret", "Signing secret", "The endpoint’s, which begins whsec_. Create the endpoint first, with the address below."),
		Rotation: "Roll the endpoint’s secret at Stripe with a delay, add the new one here, and retire the old one when it has expired.",
		Paste:    "Use it as the URL of a webhook endpoint.",
	},
	{
		Name: "standard", Title: "Standard Webhooks", Summary: "Any sender that follows it. Verified and kept.",
		Secret:   secretBox("secret", "Signing secret", "It begins whsec_, or whpk_ for a public key. Create the endpoint first, with the address below."),
		Rotation: "Add the sender’s new secret here, and retire the old one once the new one signs.",
		Paste:    "Use it as the URL of a webhook endpoint.",
	},
}
