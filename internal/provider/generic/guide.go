package generic

import (
	"strings"

	"callvault/internal/provider"
)

var guide = provider.Guide{
	Summary:  "Any phone system that can run a script.",
	Rotation: "Add a new secret here, put it in your script, and then retire the old one.",
	Paste:    "Have a script post each step of a call to it, as in the example below.",
	Sections: []provider.Section{{
		ID: "example", Title: "Try it",
		Advice: "Paste these into one shell, on a machine with curl and openssl. Then have your phone system send an event as each thing happens: started, queued, ringing, answered, voicemail and ended. No two calls may ever have the same id.",
		Steps: []provider.Step{
			{
				ID: "example-send", Label: "1. Define send", Advice: "It signs what it is given, and posts it. The second line must hold the source’s signing secret.",
				Text: func(hookURL string) string {
					return "url='" + strings.ReplaceAll(hookURL, "'", "%27") + "'\nsecret='" + provider.SecretPlaceholder + "'\n" + sendFunction
				},
			},
			{
				ID: "example-wait", Label: "2. Put a caller in a queue", Text: func(string) string { return waitExample },
				Advice: "Put one of your own lines in place of +12025550100. The board then shows a caller waiting at that line’s site.",
			},
			{
				ID: "example-end", Label: "3. Answer and end the call", Text: func(string) string { return endExample },
				Advice: "The call counts as answered. If part of an event cannot be used, this page and the event’s page in the vault say why.",
			},
		},
	}},
}

// The manual has the same lines, which a test runs.
const (
	sendFunction = `send() {
  id=$(openssl rand -hex 16) sent=$(date +%s)
  key=$(printf %s $(printf %s "${secret#whsec_}" | openssl base64 -d -A | od -An -v -tx1))
  sig=$(printf %s "$id.$sent.$1" | openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | openssl base64 -A)
  curl -fsS -m 10 --retry 3 -o /dev/null "$url" -H 'content-type: application/json' \
    -H "webhook-id: $id" -H "webhook-timestamp: $sent" -H "webhook-signature: v1,$sig" --data-binary "$1"
}
now() { date -u +%Y-%m-%dT%H:%M:%SZ; }`

	waitExample = `call=test-$(openssl rand -hex 4)
send '{"call":"'$call'","event":"started","at":"'$(now)'","direction":"inbound","from":"+12025550143","to":"+12025550100"}'
send '{"call":"'$call'","event":"queued","at":"'$(now)'","queue":"desk"}'`

	endExample = `send '{"call":"'$call'","event":"answered","at":"'$(now)'","agent":"101"}'
send '{"call":"'$call'","event":"ended","at":"'$(now)'","by":"caller"}'`
)
