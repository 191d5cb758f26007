package templates

import (
	"slices"
	"strings"
)

// ProviderGuide is what an admin has to know to connect one provider.
type ProviderGuide struct {
	Name, Title, Summary string

	Secret Input   // zero where Callvault makes the secret up
	API    []Input // named as the command's flags are
	// APIAdvice says where the API credentials come from, and what they are for.
	APIAdvice string
	// SecretOpensAPI marks a provider whose signing secret can stand in for an API key.
	SecretOpensAPI bool
	Rotation       string

	Paste    string // empty where there is nothing to paste
	Failover string // what a failover URL is for, if the provider has one
	Slots    []Definition
	Never    string
}

// MakesSecret reports whether Callvault chooses the secret and hands it to the provider itself.
func (g ProviderGuide) MakesSecret() bool { return g.Secret.Name == "" }

// InFormWords replaces the flags that an error names with the labels of their boxes.
func (g ProviderGuide) InFormWords(text string) string {
	for _, in := range slices.Concat(g.API, []Input{apiAddress, g.Secret}) {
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

var apiAddress = Input{Label: "API address (optional)", Name: "api-url", Type: "url", Hint: "Only if the provider has told you to use another region’s."}

// secretBox asks a browser not to fill in the admin's own password, which "off" would not prevent.
func secretBox(name, label, hint string) Input {
	return Input{Name: name, Label: label, Hint: hint, Type: "password", Autocomplete: "new-password"}
}

var providerGuides = []ProviderGuide{
	{
		Name: "twilio", Title: "Twilio", Summary: "Programmable Voice, Studio and TaskRouter.",
		Secret: secretBox("secret", "Auth token", "The account’s own, from the Twilio Console. An API key will not do here."),
		API: []Input{
			{Name: "api-account", Label: "Account SID", Hint: "It begins with AC, and is beside the auth token."},
			{Name: "api-user", Label: "API key SID (optional)", Hint: "It begins with SK. Without one, the auth token is used."},
			secretBox("api-secret", "API key secret (optional)", ""),
		},
		APIAdvice:      "Twilio never sends a lost webhook again later. With the account SID, Callvault fetches what it missed. It only reads.",
		SecretOpensAPI: true,
		Rotation:       "Create a secondary auth token at Twilio and add it here. Then promote it at Twilio, and retire the old one here.",
		Paste:          "Paste all of it. The part after # makes Twilio try again when an answer is slow or fails. Inside TwiML, write each & as &amp;.",
		Slots: []Definition{
			{"The number’s “Call status changes”", "Start here, if it is empty. It reports each call once it has ended. With Studio, leave it alone and use Event Streams."},
			{"statusCallback on <Number>, <Client> or <Sip>", "Who is ringing and who answered, live. Set statusCallbackEvent to “initiated ringing answered completed”."},
			{"recordingStatusCallback", "Voicemail."},
			{"TaskRouter’s event callback", "Queues, waits and agents, live."},
			{"An Event Streams webhook sink", "All of these, and how each dial and queue ended."},
		},
		Never: "Never use it for “A call comes in”, a fallback URL, an action, a waitUrl or a noun’s url. Twilio takes the answer to those as instructions, and would end the patient’s call.",
	},
	{
		Name: "telnyx", Title: "Telnyx", Summary: "SIP connections, Call Control and TeXML.",
		Secret: secretBox("secret", "Public key", "44 characters, from Keys & Credentials in the Telnyx portal."),
		API: []Input{
			secretBox("api-secret", "API key", "Also from Keys & Credentials."),
			{Name: "api-account", Label: "Connection ids (optional)", Hint: "With commas. Give them if the account has other connections too."},
		},
		APIAdvice: "Telnyx gives up on a webhook within seconds. With an API key, Callvault fetches what it missed. It only reads.",
		Rotation:  "Add the new public key here before you activate it at Telnyx. Retire the old one once the new one signs.",
		Paste:     "Set the connection’s webhook API version to 2. The default is 1, which Callvault does not read.",
		Failover:  "Telnyx tries it when the first has failed. If a second Callvault shares this database, put that one’s host name in it.",
		Slots: []Definition{
			{"A SIP connection’s webhook URL and failover URL", "Calls beginning, being picked up and ending. Leave “Park Outbound Calls” off, and set the number format to E.164."},
			{"A TeXML application’s status callbacks", "Each call’s progress. Choose POST, and every status."},
			{"Forwarded by your Call Control program", "Menus, queues and waits. It must pass on each body and both telnyx- headers unchanged."},
		},
		Never: "Never use it as the URL of a Call Control or TeXML application, or as that URL’s failover. Callvault sends no commands, so the patient would hear nothing or be cut off.",
	},
	{
		Name: "ringcentral", Title: "RingCentral", Summary: "RingEX. Callvault subscribes by itself.",
		API: []Input{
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
