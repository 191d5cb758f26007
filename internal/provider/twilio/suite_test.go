package twilio_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/pgtest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var tokens = [3]string{"first-token", "second-token", "third-token"}

var suite = pt.Suite{
	Provider: twilio.Provider{},
	Secrets:  tokens,
	Sign:     sign,
	Sample: func(n int) string {
		return strings.ReplaceAll(final(10, "completed", 10).Body, pt.CallID, fmt.Sprint("CA", n))
	},
	Unreadable: "shape=new",
	Sequences:  sequences,
	Joined:     joinedSequences,
}

func TestSuite(t *testing.T) { suite.Run(t) }

func sign(address, body string, secret int, _ time.Time) vault.Delivery {
	d := vault.Delivery{Method: http.MethodPost, URL: address, Body: []byte(body), Header: http.Header{}}
	d.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	mac := hmac.New(sha1.New, []byte(tokens[secret]))
	if strings.HasPrefix(body, "[") || strings.HasPrefix(body, "{") {
		d.URL += fmt.Sprintf("?bodySHA256=%x", sha256.Sum256(d.Body))
		d.Header.Set("Content-Type", "application/json")
		mac.Write([]byte(d.URL))
	} else {
		fields, _ := url.ParseQuery(body)
		mac.Write([]byte(d.URL))
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			mac.Write([]byte(name + fields.Get(name)))
		}
	}
	d.Header.Set("X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return d
}

const patient = "+12025550143"

// form builds a callback from "Name=value" pairs, of which the last for a name stands.
func form(at float64, pairs ...string) pt.Event {
	fields := url.Values{"AccountSid": {"AC1"}}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		fields.Set(name, value)
	}
	return pt.Event{At: at, Body: fields.Encode()}
}

func parent(at float64, pairs ...string) pt.Event {
	return form(at, append([]string{
		"CallSid=" + pt.CallID, "From=" + patient, "To=" + pt.Line, "Direction=inbound", "CallStatus=in-progress",
	}, pairs...)...)
}

func progress(at float64, sequence int, status string, pairs ...string) pt.Event {
	return parent(at, append([]string{
		"CallbackSource=call-progress-events", fmt.Sprint("SequenceNumber=", sequence), "CallStatus=" + status,
		"Timestamp=" + pt.At(at).Format(time.RFC1123Z),
	}, pairs...)...)
}

func final(at float64, status string, duration int, pairs ...string) pt.Event {
	return progress(at, 0, status, append([]string{fmt.Sprint("CallDuration=", duration)}, pairs...)...)
}

func childSID(phone string) string { return pt.CallID + phone[len(phone)-3:] }

func child(phone string, at float64, sequence int, status string, pairs ...string) pt.Event {
	return progress(at, sequence, status, append([]string{
		"CallSid=" + childSID(phone), "ParentCallSid=" + pt.CallID, "Direction=outbound-dial", "To=" + phone,
	}, pairs...)...)
}

func task(at float64, eventType, from string, pairs ...string) pt.Event {
	return form(at, append([]string{
		"EventType=" + eventType, "Sid=EV" + pt.CallID + eventType, "TaskSid=WT" + pt.CallID, fmt.Sprint("TaskAge=", at-5),
		fmt.Sprint("Timestamp=", pt.At(at).Unix()), "TaskQueueSid=WQ1", "TaskQueueName=Reception",
		fmt.Sprintf(`TaskAttributes={"call_sid":%q,"from":%q,"to":%q}`, pt.CallID, from, pt.Line),
	}, pairs...)...)
}

// streamed wraps callbacks as one Event Streams batch. Each comes with its type.
func streamed(at float64, events map[string]pt.Event) pt.Event {
	var batch []string
	for _, kind := range slices.Sorted(maps.Keys(events)) {
		fields, _ := url.ParseQuery(events[kind].Body)
		parameters := map[string]string{}
		for name := range fields {
			parameters[name] = fields.Get(name)
		}
		encoded, _ := json.Marshal(parameters)
		batch = append(batch, fmt.Sprintf(`{"id":"%s%s","type":"com.twilio.%s","data":{"timestamp":%q,"request":{"parameters":%s}}}`,
			pt.CallID, kind, kind, pt.At(events[kind].At).Format(time.RFC3339), encoded))
	}
	return pt.Event{At: at, Body: "[" + strings.Join(batch, ",") + "]"}
}
