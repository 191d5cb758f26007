package ringcentralsim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/sim"
)

// firstSubscription is the subscription that a bare Account delivers to.
const firstSubscription = "00000000-0000-4000-8000-000000000000"

type notification struct {
	UUID         string      `json:"uuid"`
	Event        string      `json:"event"`
	Timestamp    string      `json:"timestamp"`
	Subscription string      `json:"subscriptionId"`
	Owner        string      `json:"ownerId"`
	Body         sessionJSON `json:"body"`
}

// sessionJSON is one party's change in a notification, and every party's state in the API.
type sessionJSON struct {
	ID        string `json:"id,omitempty"`
	Created   string `json:"creationTime,omitempty"`
	Sequence  int    `json:"sequence,omitempty"`
	Legacy    string `json:"sessionId,omitempty"`
	Session   string `json:"telephonySessionId,omitempty"`
	EventTime string `json:"eventTime,omitempty"`
	Origin    struct {
		Type string `json:"type"`
	} `json:"origin"`
	Parties []partyJSON `json:"parties"`
}

type partyJSON struct {
	Account   string    `json:"accountId"`
	Extension string    `json:"extensionId,omitempty"`
	ID        string    `json:"id"`
	Direction string    `json:"direction"`
	To        *endpoint `json:"to,omitempty"`
	From      *endpoint `json:"from,omitempty"`
	Status    struct {
		Code   string    `json:"code"`
		Reason string    `json:"reason,omitempty"`
		Peer   *peerJSON `json:"peerId,omitempty"`
	} `json:"status"`
	QueueCall bool `json:"queueCall,omitempty"`
	Missed    bool `json:"missedCall"`
}

type peerJSON struct {
	Session string `json:"telephonySessionId"`
	Party   string `json:"partyId"`
}

// notifications returns one webhook for each change, named like "caller Setup" or "Department Voicemail".
func (s *session) notifications() []sim.Webhook {
	type step struct {
		party int
		change
	}
	var steps []step
	for i, p := range s.parties {
		for _, c := range p.changes {
			steps = append(steps, step{i, c})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.at.Compare(b.at) })

	hooks := make([]sim.Webhook, len(steps))
	for i, step := range steps {
		who := s.parties[step.party].owner.kind
		if step.party == 0 {
			who = "caller"
		} else if who == "" {
			who = "callee"
		}
		hooks[i] = sim.Webhook{At: step.at, Name: who + " " + step.code, Body: func() []byte {
			return s.notify(i+2, step.party, step.change) // real sessions count from 2
		}}
	}
	return hooks
}

func (s *session) notify(sequence, party int, c change) []byte {
	p := s.render(party, c)
	n := notification{
		UUID: uuidOf(s.id, strconv.Itoa(sequence)), Event: accountPath + accountID + "/telephony/sessions",
		Timestamp: stamp(c.at), Subscription: firstSubscription, Owner: ownerID,
		Body: sessionJSON{Sequence: sequence, Legacy: strconv.FormatUint(s.legacy, 10), Session: s.id, EventTime: stamp(c.at), Parties: []partyJSON{p}},
	}
	n.Body.Origin.Type = s.origin
	if p.Extension != "" {
		n.Event = accountPath + accountID + "/extension/" + p.Extension + "/telephony/sessions"
	}
	return n.encode()
}

func (n notification) encode() []byte {
	body, _ := json.Marshal(n) // Strings, numbers and flags always encode.
	return body
}

func uuidOf(parts ...string) string { return strconv.FormatUint(digest(parts...)>>1, 10) }

func (s *session) render(i int, c change) partyJSON {
	p := s.parties[i]
	out := partyJSON{
		Account: accountID, Extension: p.owner.id(), ID: s.partyID(i),
		Direction: "Inbound", To: p.to, From: p.from, QueueCall: p.member, Missed: c.missed,
	}
	if i == 0 {
		out.Direction = "Outbound"
	}
	if out.Status.Code = c.code; !s.noReasons {
		out.Status.Reason = c.reason
	}
	if c.peer != nil {
		out.Status.Peer = &peerJSON{c.peer.id, c.peer.partyID(0)}
	}
	return out
}

func (s *session) partyID(i int) string {
	return fmt.Sprintf("p-%s-%d", strings.TrimPrefix(s.id, "s-"), i+1)
}
