package ringcentral

import (
	"strings"

	"callvault/internal/ingest/privacy/redact"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	end := redact.Keep("phoneNumber", "extensionId", "extensionNumber").With("name", ourNames(e)).Object
	ends := redact.Keep("direction").With("from", end).With("to", end)

	status := redact.Keep("code", "reason").With("peerId", redact.Keep("telephonySessionId", "partyId").Object)
	party := ends.And("id", "extensionId", "missedCall", "queueCall").With("status", status.Object)
	session := redact.Keep("id", "telephonySessionId", "sequence", "eventTime").
		With("origin", redact.Keep("type").Object).With("parties", redact.Each(party.Object))

	leg := ends.And("startTime", "duration", "durationMs", "action", "result", "legType", "master").With("extension", redact.Keep("id").Object)
	item := leg.And("id", "sessionId", "telephonySessionId", "type").With("legs", redact.Each(leg.Object)).
		With("transferTarget", redact.Keep().Object).With("transferee", redact.Keep().Object)

	// A filter's query can name a caller.
	filter := redact.Text(func(event string) string { return strings.Split(event, "?")[0] })
	byKind := map[string]redact.Fields{
		"":      redact.Keep("uuid", "timestamp", "subscriptionId").With("event", filter).With("body", session.Object),
		logKind: item, ringBackKind: item, sessionKind: session,
	}
	return provider.WithBody(e.Delivery, byKind[provider.RecordKind(e)].Body(e.Body))
}

// ourNames keeps a name only if the event gives it as that of a member of staff or a queue.
func ourNames(e vault.Event) redact.Rule {
	reading, _ := provider.Read(Provider{}, e) // An event that cannot be read keeps no name.
	ours := map[string]bool{}
	for _, facts := range reading.Facts {
		for _, f := range facts {
			ours[f.Agent], ours[f.QueueName] = true, true
		}
	}
	return redact.Text(func(name string) string {
		if ours[provider.FactText(name)] {
			return name
		}
		return ""
	})
}
