package providers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/provider/telnyx"
	"callvault/internal/provider/twilio"
)

type noLimits struct{}

func (noLimits) Wait(context.Context, rest.Limit) error                { return nil }
func (noLimits) Hold(context.Context, rest.Limit, time.Duration) error { return nil }

// playFrom serves replies by the end of their path. Any other path is a file that holds the last part of that path.
func playFrom(t *testing.T, remote provider.Remote, api provider.API, replies map[string]string, c provider.VoicemailCall) (string, error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
		if reply, ok := replies[name]; ok {
			name = reply
		}
		_, _ = w.Write([]byte(name))
	}))
	defer server.Close()
	api.URL = server.URL
	account, err := remote.Connect(api, rest.Env{Limiter: noLimits{}, Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	audio, err := account.(provider.Mailbox).VoicemailAudio(t.Context(), c)
	return string(audio), err
}

func TestTwilioPlaysOnlyTheCallsLastMessage(t *testing.T) {
	t.Parallel()
	row := func(sid, callSID, source, status string, second int, more string) string {
		return fmt.Sprintf(`{"sid":%q,"call_sid":%q,"source":%q,"status":%q,"duration":"9","date_created":"Mon, 02 Mar 2026 09:00:%02d +0000"%s}`, sid, callSID, source, status, second, more)
	}
	others := row("talk", "CA1", "DialVerb", "completed", 50, "") + "," + row("stranger", "CA2", "RecordVerb", "completed", 55, "")
	for name, c := range map[string]struct {
		rows, want string
		err        error
	}{
		"only a conversation": {rows: others, err: provider.ErrNoVoicemail},
		"the last of two":     {rows: others + "," + row("name", "CA1", "RecordVerb", "completed", 5, "") + "," + row("message", "CA1", "RecordVerb", "completed", 40, `,"encryption_details":null`), want: "message.wav"},
		"being processed":     {rows: row("message", "CA1", "RecordVerb", "processing", 40, ""), err: provider.ErrVoicemailNotReady},
		"deleted":             {rows: row("message", "CA1", "RecordVerb", "deleted", 40, ""), err: provider.ErrVoicemailDeleted},
		"encrypted":           {rows: row("message", "CA1", "RecordVerb", "completed", 40, `,"encryption_details":{"iv":"x"}`), err: provider.ErrVoicemailElsewhere},
	} {
		got, err := playFrom(t, twilio.Provider{}, provider.API{Account: "AC" + strings.Repeat("0", 32), Secret: "token"},
			map[string]string{"Recordings.json": `{"next_page_uri":null,"recordings":[` + c.rows + `]}`}, provider.VoicemailCall{ID: "CA1"})
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestTelnyxPlaysOnlyWhatBeganOnceTheCallerWasAlone(t *testing.T) {
	t.Parallel()
	at := func(second int) time.Time { return time.Date(2026, 3, 2, 9, 0, second, 0, time.UTC) }
	row := func(link, session, source string, second int) string {
		return fmt.Sprintf(`{"id":"r","call_session_id":%q,"source":%q,"recording_started_at":%q,"download_urls":{"mp3":%q}}`, session, source, at(second).Format(time.RFC3339), link)
	}
	ringing := call.Fact{Leg: "desk", Role: call.Phone, Kind: call.Ringing, At: at(5)}
	rangOut := []call.Fact{ringing, {Leg: "desk", Kind: call.Ended, At: at(30)}}
	machine := []call.Fact{ringing, {Leg: "desk", Kind: call.Accepted, At: at(10)}}
	others := row("/whole", "s1", "call", 1) + "," + row("/stranger", "s2", "call", 50) + "," + row("/conference", "s1", "conference", 45)
	for name, c := range map[string]struct {
		facts      []call.Fact
		rows, want string
		err        error
	}{
		"no message among others":     {facts: rangOut, rows: others, err: provider.ErrNoVoicemail},
		"a message among others":      {facts: rangOut, rows: row("/message", "s1", "call", 38) + "," + others, want: "message"},
		"straight to the mailbox":     {rows: row("/message", "s1", "call", 8), want: "message"},
		"a phone is still on":         {facts: machine, rows: row("/talk", "s1", "call", 11), err: provider.ErrNoVoicemail},
		"a phone was on till the end": {facts: append(machine[:2:2], call.Fact{Leg: "desk", Kind: call.Ended, At: at(55)}), rows: row("/talk", "s1", "call", 11), err: provider.ErrNoVoicemail},
		"the practice's own bucket":   {facts: rangOut, rows: row("s3://bucket/message.mp3", "s1", "call", 38), err: provider.ErrVoicemailElsewhere},
	} {
		got, err := playFrom(t, telnyx.Provider{}, provider.API{Secret: "KEY01"}, map[string]string{"recordings": `{"data":[` + c.rows + `]}`}, provider.VoicemailCall{ID: "s1", Facts: c.facts})
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestRingCentralPlaysOnlyTheCallsVoicemail(t *testing.T) {
	t.Parallel()
	const linked, audio = `"message":{"uri":"/extension/1/message-store/7"}`, `"attachments":[{"id":7,"type":"AudioRecording","uri":"/content/message"}]`
	for name, c := range map[string]struct {
		record, message, want string
		err                   error
	}{
		"linked from a leg":   {record: `"telephonySessionId":"s-1","legs":[{},{` + linked + `}]`, message: `"type":"VoiceMail",` + audio, want: "message"},
		"only a conversation": {record: `"telephonySessionId":"s-1","recording":{"contentUri":"/recording/1/content"}`, err: provider.ErrNothingLeft},
		"another call's":      {record: `"telephonySessionId":"s-2",` + linked, message: `"type":"VoiceMail",` + audio, err: provider.ErrNoVoicemail},
		"a fax":               {record: `"telephonySessionId":"s-1",` + linked, message: `"type":"Fax",` + audio, err: provider.ErrNothingLeft},
		"deleted":             {record: `"telephonySessionId":"s-1",` + linked, message: `"type":"VoiceMail","availability":"Deleted",` + audio, err: provider.ErrVoicemailDeleted},
	} {
		got, err := playFrom(t, ringcentral.Provider{}, provider.API{User: "id", Secret: "secret", JWT: "jwt"},
			map[string]string{"token": `{"access_token":"t"}`, "call-log": `{"records":[{` + c.record + `}]}`, "7": "{" + c.message + "}"}, provider.VoicemailCall{ID: "s-1"})
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}
