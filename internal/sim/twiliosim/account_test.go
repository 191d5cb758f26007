package twiliosim_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

var start = time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)

// The signatures were computed by Twilio's own Node library.
func TestSignAgreesWithTwilio(t *testing.T) {
	for body, want := range map[string]string{
		"To=%2B12025550100&Caller=%2B12025550143&CallSid=CA01&FromCity=SAN%20JOSE&ToZip=": "Ny3V+OsEYPm+H9/n5ejNKvC341U=",
		"CallSid=CA01&Tag=b&Tag=a&Tag=b":             "x3zKtj7Ejy88Qozb91tNTZ4Vgro=",
		"ReasonConferenceEnded=x&Reason=Participant": "UuFvv92XSKiSGZKKMfT1yeG2xnU=",
	} {
		got, err := twiliosim.Sign("callvault-test-token", "https://vault.example.com/hooks/twilio/main", []byte(body))
		if err != nil || got != want {
			t.Errorf("Sign(%q) = %q, %v; want %q", body, got, err, want)
		}
	}
}

func TestWebhooksTellTheScript(t *testing.T) {
	const s = time.Second
	one, two := []string{"+12025550111"}, []string{"+12025550111", "+12025550112"}
	for name, tc := range map[string]struct {
		account twiliosim.Account
		call    sim.Call
		want    []string
	}{
		"OneOfTwoPhonesAnswers": {
			account: twiliosim.Account{CutOffIsCanceled: true},
			call:    sim.Call{Phones: two, Menu: 5 * s, Wait: 9 * s, Talk: 120 * s, Outcome: call.Answered},
			want: []string{
				"5 child initiated 0", "5 child initiated 0", "6 child ringing 1", "6 child ringing 1",
				"14 child in-progress 2", "14 child canceled 2 0 0", "134 child completed 3 120 2", "134 call completed 0 134 3",
			},
		},
		"MessageFollowsTheHangUp": {
			call: sim.Call{Phones: one, Menu: 5 * s, Wait: 25 * s, After: 30 * s, Outcome: call.Voicemail},
			want: []string{
				"5 child initiated 0", "6 child ringing 1", "30 child no-answer 2 0 0", "60 call completed 0 60 1",
				"63 recording completed 22",
			},
		},
		"QueuedCallerHangsUp": {
			call: sim.Call{Queue: "North", Menu: 5 * s, Wait: 95 * s, Outcome: call.Abandoned},
			want: []string{"5 task.created 0", "5 task-queue.entered 0", "100 task.canceled 95 hangup", "100 call completed 0 100 2"},
		},
		"QueuedCallerIsAnsweredAtOnce": {
			call: sim.Call{Queue: "North", Talk: 30 * s, Outcome: call.Answered, Agent: "Ada"},
			want: []string{
				"0 task.created 0", "0 task-queue.entered 0", "0 reservation.created 0 Ada", "0 reservation.accepted 0 Ada",
				"30 task.wrapup 30", "30 call completed 0 30 1", "35 task.completed 35",
			},
		},
		"MenuLeavesOnlyTheHangUp": {
			call: sim.Call{Queue: "North", Menu: 7 * s, Outcome: call.Menu},
			want: []string{"7 call completed 0 7 1"},
		},
		"OutboundRingsOut": {
			call: sim.Call{Outbound: true, Wait: 30 * s, Outcome: call.Missed},
			want: []string{"0 call initiated 0", "1 call ringing 1", "30 call no-answer 2 0 0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tc.call.ID, tc.call.Line, tc.call.Start = "CA01", "+12025550100", start
			var got []string
			for _, w := range tc.account.Webhooks(tc.call) {
				form, err := url.ParseQuery(string(w.Body()))
				if err != nil {
					t.Fatal(err)
				}
				if !strings.Contains(form.Get("CallSid")+form.Get("ParentCallSid")+form.Get("TaskAttributes"), "CA01") {
					t.Errorf("%s does not name its call", w.Name)
				}
				line := fmt.Sprint(w.At.Sub(start).Seconds(), " ", w.Name)
				for _, field := range []string{"SequenceNumber", "CallDuration", "Duration", "RecordingDuration", "TaskAge", "TaskCanceledReason", "WorkerName"} {
					if form.Has(field) {
						line += " " + form.Get(field)
					}
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("webhooks (-want +got):\n%s", diff)
			}
		})
	}
}
