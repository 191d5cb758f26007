package app_test

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/backup"
	"callvault/internal/practice"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

var (
	// private marks all that an erasure must take out of the events here, and others what it must leave.
	private = regexp.MustCompile("PRIVATE|" + base64.StdEncoding.EncodeToString([]byte("PRIVATE voicemail")))
	others  = regexp.MustCompile("OTHERS")
	// plainHash matches an event's key, a batch's address and the id of an imported row, as they are made.
	plainHash = regexp.MustCompile(`sha256:|bodySHA256=[0-9a-f]{8}|row-[0-9a-f]{24}`)
)

const (
	fromPatient  = "Direction=inbound&From=%2B12025550143&To=%2B12025550100"
	conference   = "CF0123456789abcdef0123456789abcdef"
	statusEvent  = "CallbackSource=call-progress-events&CallStatus="
	unnamedCalls = "started_at,from,to,outcome\n2026-02-16T09:00:00Z,+12025550143,+12025550100,answered\n"
)

// hold stores webhooks as the endpoint would those that have no id.
func (c *clinic) hold(sourceID int32, method, query string, bodies ...string) {
	c.t.Helper()
	for _, body := range bodies {
		d := vault.Delivery{Method: method, URL: "http://callvault.test/hooks/x/main" + query, Body: []byte(body)}
		_, err := vault.Hold(c.t.Context(), c.Pool, []vault.Event{{Delivery: d, SourceID: sourceID, Origin: vault.Webhook, ReceivedAt: c.Config.Now()}})
		c.must(err)
	}
}

func (c *clinic) importLog(log string) importer.Import {
	c.t.Helper()
	directory, err := c.Directory(c.t.Context())
	c.must(err)
	file, err := importer.Check(strings.NewReader(log), importer.Options{Zone: "UTC"}, directory)
	c.must(err)
	stored, err := c.Importer().Store(c.t.Context(), file, "log.csv", "a test")
	c.must(err)
	c.must(c.FinishImports(c.t.Context()))
	return stored
}

// sendEverything gives the patient calls at three providers, with every kind of event that can tell of them.
func (c *clinic) sendEverything() {
	for _, form := range []string{
		// These name only the call, a leg of it or its conference, and come before any event says whose it is.
		"ConferenceSid=" + conference + "&RecordingStatus=completed&RecordingUrl=PRIVATE",
		"CallSid=CA1&TranscriptionSid=TRPRIVATE&TranscriptionText=PRIVATE",
		"CallSid=CAchildleg&RecordingSid=RE1&RecordingStatus=completed&RecordingSource=DialVerb&RecordingUrl=PRIVATE",
		"CallSid=CA1&RecordingSid=RE2&RecordingStatus=completed&RecordingSource=RecordVerb&RecordingDuration=9&RecordingUrl=PRIVATE",
		"CallSid=CA1&ConferenceSid=" + conference + "&StatusCallbackEvent=participant-join&FriendlyName=PRIVATE",
		"CallSid=CA1&CallbackSource=x&CallStatus=undocumented&Notes=PRIVATE",
		"CallSid=CAchildleg&ParentCallSid=CA1&To=%2B12025550111&SipHeader_X=PRIVATE&" + statusEvent + "no-answer",
		"CallSid=CA1&CallStatus=ringing&AddedNextYear=PRIVATE&" + fromPatient,
		"CallSid=CA1&" + fromPatient + "&" + statusEvent + "completed",
		"CallSid=CA2&TranscriptionSid=TR2&TranscriptionText=OTHERS",
	} {
		c.post(form)
		c.workOff()
	}
	c.hold(1, http.MethodGet, "?CallSid=CA1&CallStatus=in-progress&SpeechResult=PRIVATE", "")
	item := func(parameters string) string {
		return `{"type":"com.twilio.voice.status-callback.call.completed","data":{"request":{"url":"x","parameters":{"CallStatus":"busy",` + parameters + `}}}}`
	}
	c.hold(1, http.MethodPost, "?bodySHA256=0123456789abcdef&patient=PRIVATE", "["+item(`"CallSid":"CA3","From":"+12025550143","Town":"PRIVATE"`)+","+
		item(`"CallSid":"CA4","From":"+12025550144","Town":"OTHERS"`)+`,{"type":"com.twilio.intelligence","data":{"sid":"CA1","said":"PRIVATE"}}]`)

	add := func(provider, secret string) int32 {
		return c.AddSourceWith(provider, provider, source.Credentials{Secrets: []string{secret}}).ID
	}
	telnyx := func(kind, payload string) string {
		return `{"data":{"event_type":"` + kind + `","occurred_at":"2026-03-03T08:00:00Z","payload":{"call_session_id":"session-1",` + payload + `}}}`
	}
	c.hold(add("telnyx", base64.StdEncoding.EncodeToString(make([]byte, 32))), http.MethodPost, "",
		telnyx("call.dtmf.received", `"digit":"PRIVATE"`),
		telnyx("call.transcription", `"transcription_data":{"transcript":"PRIVATE"},"result":"PRIVATE"`),
		telnyx("call.recording.saved", `"recording_urls":{"mp3":"PRIVATE"},"client_state":"`+base64.StdEncoding.EncodeToString([]byte("PRIVATE voicemail"))+`"`),
		telnyx("call.initiated", `"from":"+12025550143","to":"+12025550100","tags":["PRIVATE"]`),
		telnyx("call.hangup", `"hangup_cause":"normal_clearing"`),
		`{"data":{"payload":{"call_session_id":"session-1","text":"PRIVATE, and cut off`)
	c.hold(add("ringcentral", "token"), http.MethodPost, "",
		`{"event":"/telephony/sessions","body":{"telephonySessionId":"s-1","eventTime":"2026-03-03T08:00:00Z","parties":[{"id":"p-1-2","extensionId":"7",`+
			`"status":{"code":"Answered"},"recordings":[{"id":"PRIVATE"}],"from":{"phoneNumber":"+12025550143","name":"PRIVATE"},"to":{"name":"Desk 1"}}]}}`,
		`{"event":"/message-store","body":{"telephonySessionId":"s-1","attachments":[{"uri":"PRIVATE"}]}}`)
	c.hold(add("stripe", "whsec_x"), http.MethodPost, "", `{"id":"evt_1","data":{"object":{"phone":"+12025550143","description":"PRIVATE"}}}`)
	c.workOff()
}

func (c *clinic) wantOnlyOthersLeft() {
	c.t.Helper()
	c.wantNoTrace("after the erasure", apptest.AnySpelling(patient), private)
	// The other caller's transcript has no id, so it alone is still keyed by a plain hash.
	if kept, hashes := c.rows("events", others), c.rows("events", plainHash); kept != 2 || hashes != 1 {
		c.t.Errorf("%d events have what they said of another caller, want 2; %d have a plain hash, want 1", kept, hashes)
	}
}

func (c *clinic) rows(table string, of *regexp.Regexp) (n int) {
	for _, trace := range c.Traces(of) {
		if strings.HasPrefix(trace, table+":") {
			n++
		}
	}
	return n
}

func TestErasingKeepsOnlyHarmlessFields(t *testing.T) {
	c := newClinic(t, withoutWorkers)
	c.sendEverything()
	for range vault.MaxAttempts {
		c.clock.Advance(time.Minute)
		c.workOff()
	}
	want, dead := c.Calls(), c.Backlog().Dead
	if len(want) != 5 || dead == 0 || c.rows("events", private) < 15 {
		t.Fatalf("there are %d calls, %d dead events and %d private ones", len(want), dead, c.rows("events", private))
	}

	done := c.erase(patient)
	c.wantOnlyOthersLeft()
	for i := range want {
		want[i].From, want[i].To = strings.ReplaceAll(want[i].From, patient, done.Alias), strings.ReplaceAll(want[i].To, patient, done.Alias)
	}
	c.Requeue()
	if diff := cmp.Diff(want, c.Calls()); diff != "" || c.Backlog().Dead != dead {
		t.Errorf("after a replay %d dead events became %d, and the calls changed:\n%s", dead, c.Backlog().Dead, diff)
	}

	c.post("CallSid=CAchildleg&TranscriptionSid=TR3&TranscriptionText=PRIVATE")
	c.workOff()
	c.wantOnlyOthersLeft()
}

func TestEventsThatComeAfterTheErasureKeepOnlyHarmlessFields(t *testing.T) {
	c := newClinic(t, withoutWorkers)
	c.clock.Advance(time.Hour)
	c.erase(patient)
	c.clock.Set(morning) // as from a spool
	c.sendEverything()
	apptest.Eventually(t, "the earlier events to be searched", func() bool { return len(c.Traces(private)) == 0 })
	c.wantOnlyOthersLeft()
}

func TestErasingLeavesNoPlainHashAndCountsNothingTwice(t *testing.T) {
	t.Parallel()
	for _, pruned := range []bool{false, true} {
		t.Run("pruned="+strconv.FormatBool(pruned), func(t *testing.T) {
			c := newClinic(t)
			const webhook = "CallSid=CA1&CallStatus=busy&" + fromPatient
			logs := []string{unnamedCalls, "provider_call_id,started_at,from,to,outcome\n0216120255501437,2026-02-17T09:00:00Z,+12025550143,+12025550100,missed\n"}
			c.post(webhook)
			c.importLog(logs[0])
			c.importLog(logs[1])
			c.Settle()
			var oldIDs []string
			for _, imported := range c.Calls()[1:] {
				oldIDs = append(oldIDs, imported.ID.String())
			}
			_, err := c.Pool.Exec(t.Context(), "INSERT INTO audit_log (at, actor, via, address, action, detail, outcome) VALUES (now(), '', '', '', 'call.view', $1, 'done')", "call "+oldIDs[0])
			c.must(err)
			if pruned {
				c.must(vault.Prune(t.Context(), c.Pool, morning.AddDate(2, 0, 0), func() (bool, error) { return true, nil }))
			}

			c.erase(patient)
			erased := c.Calls()
			c.post(webhook)
			for _, log := range logs {
				if again := c.importLog(log); again.Added != 0 || again.Held != 1 {
					t.Errorf("the same file again gave %+v", again.Summary)
				}
			}
			c.Settle()
			c.Requeue()
			c.wantNoTrace("after repeats", apptest.AnySpelling(patient), plainHash, regexp.MustCompile(strings.Join(oldIDs, "|")))
			if diff := cmp.Diff(erased, c.Calls()); diff != "" || len(erased) != 3 {
				t.Errorf("repeats changed the %d calls:\n%s", len(erased), diff)
			}
			if events := c.events(); len(events) != 3 || events[2].Deliveries != 2 {
				t.Errorf("the events are %+v", events)
			}
		})
	}
}

func TestAnUpgradeFinishesTheFirstReleasesErasures(t *testing.T) {
	t.Parallel()
	const folder = "testdata/release-1-erasure"
	c, config := &clinic{t: t}, app.Defaults()
	key, err := os.ReadFile(filepath.Join(folder, "key"))
	c.must(err)
	config.DatabaseURL, config.DataDir, config.Key = pgtest.EmptyURL(t), t.TempDir(), string(key)
	file, err := backup.Open(filepath.Join(folder, "backup.zip"))
	c.must(err)
	defer func() { c.must(file.Close()) }()
	_, _, err = app.Restore(t.Context(), config, file, app.RestoreOptions{ForOlderRelease: true})
	c.must(err)
	var left int
	c.must(pgtest.PoolOn(t, config.DatabaseURL).QueryRow(t.Context(), "SELECT count(*) FROM events WHERE event_key ~ $1", plainHash.String()).Scan(&left))
	if left != 3 {
		t.Fatalf("that release left %d plain hashes, want 3", left)
	}

	c.App = apptest.Start(t, func(to *app.Config) {
		to.DatabaseURL, to.DataDir, to.Key = config.DatabaseURL, config.DataDir, config.Key
	})
	var erasures []privacy.Erasure
	apptest.Eventually(t, "the erasure to be gone over", func() bool {
		erasures, err = privacy.List(t.Context(), c.Pool, c.Sources.Keyring)
		return err == nil && !erasures[0].Due
	})
	c.twilio = twiliosim.Account{URL: c.Address + "/hooks/twilio/main", Token: "token"}
	c.post("CallSid=CA1&CallStatus=ringing&" + fromPatient)
	c.importLog(unnamedCalls)
	c.Settle()
	c.wantNoTrace("after the upgrade and repeats", apptest.AnySpelling(patient), private, plainHash)
	if len(c.Calls()) != 2 || len(c.events()) != 4 || erasures[0].Calls != 2 || erasures[0].Events != 3 {
		t.Errorf("there are %d calls and %d events, and the erasure is %+v", len(c.Calls()), len(c.events()), erasures[0])
	}
}

func TestAPatientWhomADeskPhoneRangCanBeErased(t *testing.T) {
	c := newClinic(t)
	// The desk's own number is not mapped, and Twilio reports its calls as coming in.
	deskRings := func(sid, number string) {
		c.post("CallSid=" + sid + "&Direction=inbound&From=sip:%2B12025550111@x.example&To=sip:%2B" + number[1:] + "@x.example&" + statusEvent + "completed")
	}
	const neverRang = "+13125550199"
	deskRings("CA1", patient)
	deskRings("CA2", neverRang)
	c.play(answered("CA3", morning, time.Second))
	c.Settle()
	for number, calls := range map[string]int32{patient: 2, neverRang: 1} {
		found, err := privacy.Find(t.Context(), c.Pool, number)
		c.must(err)
		if done := c.erase(number); done.Calls != calls || found.Calls != int64(calls) {
			t.Errorf("of %d calls it found %d and erased %d", calls, found.Calls, done.Calls)
		}
		c.wantNoTrace("after the erasure", apptest.AnySpelling(number))
	}
}

func TestAnErasedCallerWhoWasWaitingIsNeverCountedAsNotReached(t *testing.T) {
	c := newClinic(t)
	expired, waiting := answered("CA1", morning.Add(-callback.Window-2*time.Hour), time.Minute), answered("CA2", morning.Add(-time.Hour), time.Minute)
	expired.Outcome, expired.Talk, waiting.Outcome, waiting.Talk = call.Abandoned, 0, call.Abandoned, 0
	c.play(expired, waiting)
	c.Settle()
	want := func(when string, want callback.Delays) {
		t.Helper()
		cases, err := callback.NewService(c.Pool, c.clock.Now).Cases(t.Context(), []practice.Site{c.north}, practice.Date{}, practice.Date{})
		got := callback.Summarize(cases)
		if err != nil || got != want {
			t.Errorf("%s: %+v, %v", when, got, err)
		}
	}
	want("before", callback.Delays{Owed: 2, Expired: 1, Waiting: 1})
	c.erase(patient)
	want("after", callback.Delays{Owed: 2, Expired: 1, Erased: 1})
	c.clock.Advance(2 * callback.Window)
	want("weeks later", callback.Delays{Owed: 2, Expired: 1, Erased: 1})
}

func TestErasingDeletesSetAsideSpoolFilesOnEveryInstance(t *testing.T) {
	c := newClinic(t)
	other := apptest.Start(t, c.Beside)
	setAside := func(a *apptest.App, at time.Time) (exists func() bool) {
		path := filepath.Join(a.Config.DataDir, "spool", strconv.FormatInt(at.UnixNano(), 10)+"-x.spool.damaged")
		c.must(os.MkdirAll(filepath.Dir(path), 0o700))
		c.must(os.WriteFile(path, []byte(fromPatient), 0o600))
		return func() bool { _, err := os.Stat(path); return err == nil }
	}
	later, here, there := setAside(other, morning.AddDate(0, 0, 1)), setAside(c.App, morning), setAside(other, morning)
	c.erase(patient)
	if here() {
		t.Error("the erasure left the file in its own folder")
	}
	apptest.Eventually(t, "the other instance's file to go", func() bool { return !there() })
	if !later() {
		t.Error("a file that was begun a day after the erasure went too")
	}
}
