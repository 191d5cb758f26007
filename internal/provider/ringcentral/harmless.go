package ringcentral

import (
	"strings"

	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	end := harmless.Keep("phoneNumber", "extensionId", "extensionNumber").With("name", ourNames(e)).Object
	ends := harmless.Keep("direction").With("from", end).With("to", end)

	status := harmless.Keep("code", "reason").With("peerId", harmless.Keep("telephonySessionId", "partyId").Object)
	party := ends.And("id", "extensionId", "missedCall", "queueCall").With("status", status.Object)
	session := harmless.Keep("id", "telephonySessionId", "sequence", "eventTime").
		With("origin", harmless.Keep("type").Object).With("parties", harmless.Each(party.Object))

	leg := ends.And("startTime", "duration", "durationMs", "action", "result", "legType", "master").With("extension", harmless.Keep("id").Object)
	item := leg.And("id", "sessionId", "telephonySessionId", "type").With("legs", harmless.Each(leg.Object)).
		With("transferTarget", harmless.Keep().Object).With("transferee", harmless.Keep().Object)

	member := harmless.Keep("acceptCurrentQueueCalls").With("member", harmless.Keep("id").Object)
	notified := session.And("extensionId", "telephonyStatus", "presenceStatus", "userStatus", "dndStatus", "dndStatusPersonal", "acceptCallQueueCalls").
		With("records", harmless.Each(member.Object))

	// A filter's query can name a caller.
	filter := harmless.Text(func(event string) string { return strings.Split(event, "?")[0] })
	byKind := map[string]harmless.Fields{
		"":      harmless.Keep("uuid", "timestamp", "subscriptionId").With("event", filter).With("body", notified.Object),
		logKind: item, ringBackKind: item, sessionKind: session,
	}
	return provider.WithBody(e.Delivery, byKind[provider.RecordKind(e)].Body(e.Body))
}

// ourNames keeps a name only if the event gives it as that of a member of staff or a queue.
func ourNames(e vault.Event) harmless.Rule {
	reading, _ := provider.Read(Provider{}, e) // An event that cannot be read keeps no name.
	ours := map[string]bool{}
	for _, facts := range reading.Facts {
		for _, f := range facts {
			ours[f.Agent], ours[f.QueueName] = true, true
		}
	}
	return harmless.Text(func(name string) string {
		if ours[provider.FactText(name)] {
			return name
		}
		return ""
	})
}
