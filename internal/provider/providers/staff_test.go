package providers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/provider"
	"callvault/internal/provider/generic"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/provider/twilio"
	"callvault/internal/vault"
)

func TestWhatEventsSayOfStaffAlsoAfterAnErasure(t *testing.T) {
	const caller = "+13125550142"
	received := time.Date(2026, 3, 2, 9, 0, 30, 0, time.UTC)
	presence := func(filter, body string) string {
		return `{"event":"/restapi/v1.0/account/7` + filter + `","timestamp":"2026-03-02T09:00:10Z","body":` + body + `}`
	}
	router := func(event, more string) string {
		return "WorkerSid=WK1&WorkerName=jo&TimestampMs=1772442010000&EventType=" + event + "&" + more
	}
	voice := "TaskAttributes=" + url.QueryEscape(`{"call_sid":"CA1","from":"`+caller+`"}`)
	for name, c := range map[string]struct {
		by         provider.Parser
		body, want string
	}{
		"presence with a caller in it": {
			ringcentral.Provider{},
			presence("/extension/5/presence?detailedTelephonyState=true", `{"extensionId":5,"telephonyStatus":"OnHold","activeCalls":[{"from":"`+caller+`"}]}`), "5 phone talking 10",
		},
		"do not disturb":       {ringcentral.Provider{}, presence("/presence", `{"extensionId":"5","dndStatus":"DoNotAcceptAnyCalls"}`), "5 dnd away 10, 5 queues free 10"},
		"a status that is new": {ringcentral.Provider{}, presence("/presence", `{"extensionId":"5","presenceStatus":"Dozing","dndStatus":"Unknown"}`), ""},
		"a queue turned off":   {ringcentral.Provider{}, presence("/call-queues/9/presence", `{"records":[{"member":{"id":"5"},"acceptCurrentQueueCalls":false}]}`), "5 queue:9 away 10"},

		"a call accepted":         {twilio.Provider{}, router("reservation.accepted", voice), "WK1 phone talking 10"},
		"wrapping up":             {twilio.Provider{}, router("reservation.wrapup", voice), "WK1 phone away 10"},
		"a chat accepted":         {twilio.Provider{}, router("reservation.accepted", "TaskChannelUniqueName=chat&TaskAttributes={}"), ""},
		"a usual activity":        {twilio.Provider{}, router("worker.activity.update", "WorkerActivitySid=WA1&WorkerActivityName=On+Break"), "WK1 presence away 10"},
		"the practice's activity": {twilio.Provider{}, router("worker.activity.update", "WorkerActivitySid=WA1&WorkerActivityName=Front+desk"), "WK1 presence  10"},
		"a worker deleted":        {twilio.Provider{}, router("worker.deleted", ""), "WK1 presence gone 10"},
		"by Event Streams": {
			twilio.Provider{},
			`[{"type":"com.twilio.taskrouter.worker.activity.update","time":"2026-03-02T09:00:10Z","data":{"payload":{"worker_sid":"WK1","worker_activity_name":"Available"}}}]`, "WK1 presence free 10",
		},

		"a script's state":       {generic.Provider{}, `{"event":"staff","agent":101,"state":"Away","queue":"desk","at":"2026-03-02T09:00:10Z"}`, "101 presence away 10, 101 answering:desk free 10"},
		"a time in the future":   {generic.Provider{}, `{"event":"staff","agent":"101","state":"free","at":"2031-03-02T09:00:10Z"}`, "101 presence free 30"},
		"no time":                {generic.Provider{}, `{"event":"staff","agent":"101","state":"free"}`, "101 presence free 30"},
		"a state that is not":    {generic.Provider{}, `{"event":"staff","agent":"101","state":"gone"}`, ""},
		"a state about no agent": {generic.Provider{}, `{"event":"staff","state":"free"}`, ""},
	} {
		e := vault.Event{Delivery: vault.Delivery{Method: http.MethodPost, URL: "/hook", Body: []byte(c.body)}, ReceivedAt: received}
		if c.body[0] == '[' {
			e.URL += "?bodySHA256=0"
		}
		before, err := provider.Read(c.by, e)
		var said []string
		for _, f := range before.Staff {
			said = append(said, fmt.Sprintf("%s %s %s %d", f.Person, f.Aspect, f.State, f.At.Second()))
		}
		if got := strings.Join(said, ", "); got != c.want || err != nil {
			t.Errorf("%s: it says %q, %v", name, got, err)
		}
		e.Delivery = c.by.Harmless(e, func([]byte) bool { return true })
		after, err := provider.Read(c.by, e)
		if diff := cmp.Diff(before.Staff, after.Staff); diff != "" || err != nil || strings.Contains(string(e.Body), "activeCalls") {
			t.Errorf("%s: an erasure leaves %s, %v\n%s", name, e.Body, err, diff)
		}
	}
}
