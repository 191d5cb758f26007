package genericsim

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// Script posts each step of a call as it happens. It implements sim.Provider.
type Script struct {
	URL string
	Key []byte // the secret, decoded
}

type step struct {
	Call      string    `json:"call"`
	Event     string    `json:"event"`
	At        time.Time `json:"at"`
	Direction string    `json:"direction,omitempty"`
	From      string    `json:"from,omitempty"`
	To        string    `json:"to,omitempty"`
	Queue     string    `json:"queue,omitempty"`
	Agent     string    `json:"agent,omitempty"`
	By        string    `json:"by,omitempty"`
	Simulated string    `json:"simulated"`
}

// Webhooks implements sim.Provider.
func (Script) Webhooks(c sim.Call) (hooks []sim.Webhook) {
	for _, s := range stepsOf(c) {
		s.Call, s.At, s.Simulated = c.ID, s.At.UTC(), "callvault simulate"
		hooks = append(hooks, sim.Webhook{At: s.At, Name: s.Event, Body: func() []byte {
			body, _ := json.Marshal(s) // Only a year past 9999 could fail it.
			return body
		}})
	}
	return hooks
}

func stepsOf(c sim.Call) []step {
	steps, agent := []step{{Event: "started", At: c.Start, Direction: "inbound", From: c.Patient, To: c.Line}}, c.Agent
	switch {
	case c.Outbound:
		steps[0].Direction, steps[0].From, steps[0].To = "outbound", c.Line, c.Patient
		steps = append(steps, step{Event: "ringing", At: c.WaitStart(), Agent: agent})
	case !c.Routed():
	case c.Queue != "" || len(c.Phones) == 0:
		steps = append(steps, step{Event: "queued", At: c.WaitStart(), Queue: c.Queue})
	default:
		agent = c.Phones[0]
		for _, phone := range c.Phones {
			steps = append(steps, step{Event: "ringing", At: c.WaitStart(), Agent: phone})
		}
	}
	// The format cannot tell of a closing message, so the call ends with the wait or the talk.
	end := step{Event: "ended", At: c.End(), By: "caller"}
	switch c.Outcome {
	case call.Answered:
		steps, end.At = append(steps, step{Event: "answered", At: c.WaitEnd(), Agent: agent}), c.TalkEnd()
	case call.Voicemail:
		steps = append(steps, step{Event: "voicemail", At: c.WaitEnd()})
	case call.Missed:
		end.At, end.By = c.WaitEnd(), "system"
	default:
	}
	return append(steps, end)
}

// Request implements sim.Provider.
func (s Script) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	body := w.Body()
	req, err := sim.Post(ctx, s.URL, "application/json", "callvault-simulate", body)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(body)
	id, sent := fmt.Sprintf("msg_%x", sum[:12]), strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, s.Key)
	mac.Write(append([]byte(id+"."+sent+"."), body...))
	req.Header.Set("webhook-id", id)
	req.Header.Set("webhook-timestamp", sent)
	req.Header.Set("webhook-signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return req, nil
}
