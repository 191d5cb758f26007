package twilio

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"slices"
	"time"

	"callvault/internal/call"
)

// callEvents is every request that Twilio made to the practice's own app about one call, less what we do not use.
type callEvents struct {
	CallSID    string            `json:"call_sid"`
	QueueNames map[string]string `json:"queue_names,omitempty"` // by SID, which is all that requests carry
	Events     []json.RawMessage `json:"events"`
}

type eventRow struct {
	Request struct {
		Parameters looseFields `json:"parameters"`
	} `json:"request"`
	Response struct {
		Body    string `json:"response_body"`
		Created string `json:"date_created"`
	} `json:"response"`
}

func (e eventRow) callback() callback {
	at, _ := parseTime(e.Response.Created) // Without a time, its results still count.
	return callback{fields: e.Request.Parameters.form(), sentAt: at}
}

func (c callEvents) facts() ([]call.Fact, error) {
	var facts []call.Fact
	var answers []string
	for _, raw := range c.Events {
		var event eventRow
		if json.Unmarshal(raw, &event) != nil {
			return nil, errors.New("one of the call's events is not in the documented shape")
		}
		cb := event.callback()
		if cb.steers() {
			answers = append(answers, event.Response.Body)
		}
		// The list holds whatever the app was sent, so one that we cannot read is no fault.
		more, _ := cb.facts()
		facts = append(facts, more...)
	}
	// The caller's own row tells its start and end better than a request about them.
	facts = slices.DeleteFunc(facts, func(f call.Fact) bool { return f.Role == call.Caller || f.Call == "" })
	if len(facts) == 0 && onlyMenu(answers) {
		facts = []call.Fact{{Call: c.CallSID, Kind: call.Judged, Outcome: call.Menu, Inferred: true}}
	}
	if len(facts) == 0 && len(answers) > 0 && rejects(answers[0]) {
		facts = []call.Fact{{Call: c.CallSID, Kind: call.Judged, Outcome: call.Missed, Blocked: true}}
	}
	if len(facts) == 0 && onlyDequeues(answers) {
		facts = append(facts, call.Fact{Call: c.CallSID, Kind: call.NotACall})
	}
	dateBridges(facts)
	record, ownStay := "events:"+c.CallSID, stayItem(c.CallSID)
	for i := range facts {
		f := &facts[i]
		f.Record, f.Settled = record, true
		if f.Role == call.Queue && f.Call == c.CallSID {
			f.Record, f.QueueName = ownStay, c.QueueNames[f.QueueID]
		}
	}
	return facts, nil
}

// dateBridges times an answer that is known only by its wait, from when the caller joined that queue.
func dateBridges(facts []call.Fact) {
	joined := map[string]time.Time{} // the last time, by queue
	for _, f := range facts {
		if f.Kind != call.Ringing || f.At.IsZero() || f.Waited == nil {
			continue
		}
		if at := f.At.Add(-time.Duration(*f.Waited) * time.Second); at.After(joined[f.QueueID]) {
			joined[f.QueueID] = at
		}
	}
	for i, f := range facts {
		if at, known := joined[f.QueueID]; known && f.Role == call.Queue && f.Kind == call.Connected && f.At.IsZero() && f.Waited != nil {
			facts[i].At = at.Add(time.Duration(*f.Waited) * time.Second)
		}
	}
}

// longestAnswer bounds the TwiML that is decoded. A longer answer proves nothing.
const longestAnswer = 1 << 20

type verb struct {
	XMLName xml.Name
	Reason  string    `xml:"reason,attr"`
	Queue   *struct{} `xml:"Queue"`
}

func (v verb) dialsQueue() bool { return v.XMLName.Local == "Dial" && v.Queue != nil }

func verbsOf(answer string) (verbs []verb, readable bool) {
	var twiml struct {
		XMLName xml.Name `xml:"Response"`
		Verbs   []verb   `xml:",any"`
	}
	readable = len(answer) <= longestAnswer && xml.Unmarshal([]byte(answer), &twiml) == nil
	return twiml.Verbs, readable
}

// rejects reports whether an answer turns the caller away as a block list does. A busy signal asks them to try again.
func rejects(answer string) bool {
	verbs, readable := verbsOf(answer)
	return readable && len(verbs) > 0 && verbs[0].XMLName.Local == "Reject" && verbs[0].Reason != "busy"
}

// menuVerbs are those that cannot put a caller through to anyone.
var menuVerbs = []string{"Say", "Play", "Pause", "Gather", "Redirect", "Hangup"}

// onlyMenu reports whether the app's answers prove that the caller reached no
// queue or phone. Hold music alone does not, since an app can move a call on
// through the API without a request.
func onlyMenu(answers []string) bool {
	menu := false
	for _, answer := range answers {
		verbs, readable := verbsOf(answer)
		if !readable || slices.ContainsFunc(verbs, func(v verb) bool { return !slices.Contains(menuVerbs, v.XMLName.Local) }) {
			return false
		}
		menu = slices.ContainsFunc(verbs, func(v verb) bool { return v.XMLName.Local == "Gather" || v.XMLName.Local == "Hangup" })
	}
	return menu
}

// onlyDequeues reports whether the app's answers prove that this is an agent's call, which did
// nothing but take callers from a queue. Without an action on the <Dial>, no request says so.
func onlyDequeues(answers []string) bool {
	dequeues := false
	for _, answer := range answers {
		verbs, readable := verbsOf(answer)
		if !readable || slices.ContainsFunc(verbs, func(v verb) bool { return !v.dialsQueue() && !slices.Contains(menuVerbs, v.XMLName.Local) }) {
			return false
		}
		dequeues = dequeues || slices.ContainsFunc(verbs, verb.dialsQueue)
	}
	return dequeues
}
