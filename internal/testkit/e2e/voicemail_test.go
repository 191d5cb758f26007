package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
)

// mailWorld is a practice whose callers leave messages at the north, where its receptionist works.
type mailWorld struct {
	*world
	staff, admin string // tokens
	left         int
}

func openMailWorld(t *testing.T, kind carrierKind) *mailWorld {
	t.Helper()
	w := &mailWorld{world: openWorld(t, kind, monday.Add(9*time.Hour))}
	w.staff, w.admin = w.AddToken("desk", auth.Staff, w.sites["north"]), w.AddToken("admin", auth.Admin)
	return w
}

// ringCentralByHand has a subscription from the start, so that no task of ours need run.
func ringCentralByHand(o ringcentralsim.Options) carrierKind {
	return carrierKind{provider: "ringcentral", open: func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		o.URL, o.Token = hookURL, "the verification token"
		return ringCentralKind(o).open(now, hookURL, apiURL)
	}}
}

// leave has some callers reach the north's mailbox together, and returns a minute after they hung up.
func (w *mailWorld) leave(n int) (calls []sim.Call) {
	w.t.Helper()
	for range n {
		w.left++
		calls = append(calls, sim.Call{
			ID: fmt.Sprintf("CA%032d", w.left), Line: carrierSites["north"].Line, Patient: fmt.Sprintf("+131255501%02d", w.left), Queue: carrierSites["north"].Queue,
			Start: w.clock.Now().Add(time.Second), Wait: 30 * time.Second, After: 25 * time.Second, Outcome: call.Voicemail,
		})
	}
	w.carrier.Place(calls...)
	w.clock.Set(calls[0].End().Add(time.Minute))
	w.carrier.Deliver(w.t.Context())
	w.Settle()
	return calls
}

func (w *mailWorld) path(c sim.Call) string {
	return "/calls/" + call.ID(w.source.Provider.Info().Name, c.ID).String() + "/voicemail"
}

// want requests a part of a call's voicemail, and checks the status and some of the reply.
func (w *mailWorld) want(token string, c sim.Call, part, byteRange string, status int, holds string) http.Header {
	w.t.Helper()
	req, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.Address+w.path(c)+part, nil)
	w.must(err)
	if req.Header.Set("Authorization", "Bearer "+token); byteRange != "" {
		req.Header.Set("Range", byteRange)
	}
	res, err := http.DefaultClient.Do(req)
	w.must(err)
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(res.Body)
	w.must(err)
	found := strings.Contains(html.UnescapeString(string(body)), holds)
	if strings.HasPrefix(res.Header.Get("Content-Type"), "audio/") {
		found = string(body) == holds
	}
	if res.StatusCode != status || !found || res.Header.Get("Cache-Control") != "no-store" {
		w.t.Errorf("voicemail%s %s: want %d with %.60q, got %d, %s, %.300q", part, byteRange, status, holds, res.StatusCode, res.Header.Get("Cache-Control"), body[max(len(body)-900, 0):])
	}
	return res.Header
}

func (w *mailWorld) wantAudited(want ...string) {
	w.t.Helper()
	var got []string
	w.must(w.Pool.QueryRow(w.t.Context(),
		"SELECT array_agg(action || ' ' || outcome ORDER BY id) FROM audit_log WHERE action LIKE 'voicemail.%' AND detail LIKE 'call %'").Scan(&got))
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("the audit log:\n%s", diff)
	}
}

func TestVoicemailThroughEachProvider(t *testing.T) {
	t.Parallel()
	box := sim.Mailbox{KeptFor: 48 * time.Hour, TranscriptLag: 2 * time.Minute}
	unranged := box
	unranged.NoRanges = true
	for name, kind := range map[string]carrierKind{
		"Twilio":              twilioKind(twiliosim.Options{Mailbox: box}),
		"ContraryTwilio":      twilioKind(twiliosim.Options{Mailbox: unranged, Switches: twiliosim.Contrary()}),
		"Telnyx":              telnyxKind(telnyxsim.Options{Mailbox: box}, ""),
		"ContraryTelnyx":      telnyxKind(telnyxsim.Options{Mailbox: unranged, IgnoreSessionFilter: true}.Contrary(), ""),
		"RingCentral":         ringCentralByHand(ringcentralsim.Options{Mailbox: box}),
		"ContraryRingCentral": ringCentralByHand(ringcentralsim.Options{Mailbox: box, TranscriptAsFile: true, OldLog: true}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openMailWorld(t, kind)
			c := w.leave(3)[1]
			whole := string(c.Message())

			w.want(w.staff, c, "", "", http.StatusOK, `src="`+w.path(c)+`/audio"`)
			if got := w.want(w.staff, c, "/audio", "", http.StatusOK, whole).Get("Content-Type"); got != "audio/wav" {
				t.Errorf("it is served as %s", got)
			}
			w.want(w.staff, c, "/audio", "bytes=0-1", http.StatusPartialContent, whole[:2])
			w.want(w.staff, c, "/audio", "bytes=5000-", http.StatusPartialContent, whole[5000:])
			w.want(w.staff, c, "/audio", "bytes=0-1,9-10", http.StatusOK, whole)
			w.want(w.staff, c, "/transcript", "", http.StatusConflict, "not ready yet")
			w.clock.Advance(time.Minute)
			w.want(w.staff, c, "/transcript", "", http.StatusOK, ">"+c.Transcript()+"<")
			// Going straight to the audio is a listen too.
			w.want(w.admin, c, "/audio", "bytes=0-1", http.StatusPartialContent, whole[:2])
			w.want(w.admin, c, "/audio", "bytes=2-", http.StatusPartialContent, whole[2:])
			w.wantAudited("voicemail.listen done", "voicemail.read refused", "voicemail.read done", "voicemail.listen done")
			if traces := w.Traces(regexp.MustCompile(regexp.QuoteMeta(c.Transcript()[:30]) + "|WAVEfmt")); len(traces) > 0 {
				t.Errorf("it is stored: %v", traces)
			}

			w.clock.Advance(box.KeptFor)
			w.want(w.staff, c, "", "", http.StatusGone, "This voicemail has gone")
			w.want(w.staff, c, "/transcript", "", http.StatusGone, "This voicemail has gone")
			if w.carrier.Breaches() > 0 {
				t.Error("a rate limit was broken")
			}
		})
	}
}

func TestVoicemailIsHeardOnlyByThoseWithTheCallOrItsRow(t *testing.T) {
	t.Parallel()
	w := openMailWorld(t, twilioKind(twiliosim.Options{}))
	calls := w.leave(2)
	c, erased, carrier := calls[0], calls[1], w.carrier.(*twiliosim.Carrier)
	manager := w.AddToken("manager", auth.Manager, w.sites["north"])
	parts := []string{"", "/audio", "/transcript"}

	answered := sim.Call{ID: fmt.Sprintf("CA%032d", 99), Line: c.Line, Patient: "+13125550199", Queue: c.Queue, Start: w.clock.Now(), Wait: time.Second, Talk: time.Second, Outcome: call.Answered, Agent: "North desk 1"}
	w.carrier.Place(answered)
	w.leave(1)
	for _, role := range []auth.Role{auth.Staff, auth.Manager} {
		south := w.AddToken("south "+string(role), role, w.sites["south"])
		for _, part := range parts {
			w.want(south, c, part, "", http.StatusForbidden, "not one of yours")
			w.want(w.admin, answered, part, "", http.StatusNotFound, "did not go to voicemail")
		}
	}
	if n := carrier.Requests(); n > 0 {
		t.Errorf("%d requests were made before anyone who may asked", n)
	}

	w.want(w.staff, erased, "/audio", "", http.StatusOK, string(erased.Message()))
	caller, err := privacy.Find(t.Context(), w.Pool, erased.Patient)
	w.must(err)
	_, err = w.Eraser().Erase(t.Context(), caller, "admin")
	w.must(err)
	before := carrier.Requests()
	for _, part := range parts {
		w.want(w.admin, erased, part, "", http.StatusGone, "erased")
	}
	if carrier.Requests() != before {
		t.Error("the provider was asked about an erased caller")
	}

	w.clock.Advance(6 * 24 * time.Hour)
	w.want(w.staff, c, "/audio", "", http.StatusOK, string(c.Message()))
	w.clock.Advance(2 * 24 * time.Hour) // The row has left the list.
	for _, part := range parts {
		w.want(w.staff, c, part, "", http.StatusForbidden, "earlier day")
	}
	w.want(manager, c, "/transcript", "", http.StatusOK, c.Transcript())
}

func TestVoicemailThatCannotBeHadSaysWhyAndTellsAnAdminTheCure(t *testing.T) {
	t.Parallel()
	keyless := twilioKind(twiliosim.Options{})
	keyless.open = func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		carrier, credentials := twilioKind(twiliosim.Options{}).open(now, hookURL, apiURL)
		credentials.API = provider.API{}
		return carrier, credentials
	}
	for name, c := range map[string]struct {
		kind              carrierKind
		part, words, cure string
		status            int
	}{
		"NoCredentials": {keyless, "", "has not been set up", "enter its API credentials", http.StatusConflict},
		"NoScope":       {ringCentralByHand(ringcentralsim.Options{NoReadMessages: true}), "", "does not let Callvault", "needs ReadMessages", http.StatusConflict},
		"ClosedMailbox": {ringCentralByHand(ringcentralsim.Options{OthersMailboxesClosed: true}), "", "does not let Callvault", "super admin", http.StatusConflict},
		"NotLinkedYet":  {ringCentralByHand(ringcentralsim.Options{LateMessageLink: true}), "", "Try again in a minute", "", http.StatusConflict},
		"NoTranscript":  {twilioKind(twiliosim.Options{Mailbox: sim.Mailbox{NoTranscripts: true}}), "/transcript", "made no transcript", `transcribe="true"`, http.StatusGone},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openMailWorld(t, c.kind)
			left := w.leave(1)[0]
			w.want(w.staff, left, c.part, "", c.status, c.words)
			w.want(w.admin, left, c.part, "", c.status, c.cure)
		})
	}
}

func TestVoicemailOfACallWithSeveralIDs(t *testing.T) {
	t.Parallel()
	north, south := carrierSites["north"], carrierSites["south"]
	for name, kind := range map[string]carrierKind{
		"TwilioOverflow": twilioKind(twiliosim.Options{Shapes: twiliosim.Shapes{Overflow: map[string]string{north.Line: south.Line}}}),
		"TelnyxUnlinked": telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Conference: true, Unlinked: true}}, ""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openMailWorld(t, kind)
			c := sim.Call{
				ID: "call", Line: north.Line, Patient: "+13125550101", Phones: south.Phones[:1],
				Start: w.clock.Now(), Menu: 5 * time.Second, Wait: 30 * time.Second, After: 20 * time.Second, Outcome: call.Voicemail,
			}
			w.carrier.Place(c)
			w.runUntil(c.End().Add(2*time.Minute), 30*time.Second, nil)
			w.want(w.admin, c, "", "", http.StatusOK, "<audio")
		})
	}
}

func TestVoicemailOfATrunkIsPlayedFromItsWebhooksLinkUntilThatExpires(t *testing.T) {
	t.Parallel()
	w := openMailWorld(t, carrierKind{provider: "telnyx", open: func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		return telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Trunk: true, Storage: apiURL}}, "").open(now, hookURL, apiURL)
	}})
	c := w.leave(1)[0]
	w.want(w.staff, c, "/audio", "", http.StatusOK, string(c.Message()))
	w.want(w.staff, c, "/transcript", "", http.StatusGone, "made no transcript")
	w.clock.Advance(time.Hour)
	w.want(w.staff, c, "", "", http.StatusGone, "has expired")
}

func TestVoicemailTakesOnlyItsShareOfARateLimit(t *testing.T) {
	t.Parallel()
	w := openMailWorld(t, ringCentralByHand(ringcentralsim.Options{}))
	calls, carrier := w.leave(5), w.carrier.(*ringcentralsim.Carrier)
	for _, c := range calls[:3] {
		w.want(w.staff, c, "", "", http.StatusOK, "<audio")
	}
	w.want(w.staff, calls[3], "", "", http.StatusTooManyRequests, "Try again in a minute")
	if heavy, signIns := carrier.Requests("Heavy"), carrier.Requests("Auth"); heavy != 3 || signIns != 1 {
		t.Errorf("%d Heavy requests and %d sign-ins", heavy, signIns)
	}
	// Once a sweep has stored the records, they name the messages.
	w.sweepByCommand(monday)
	before := carrier.Requests("Heavy")
	for _, c := range calls[3:] {
		w.want(w.staff, c, "", "", http.StatusOK, "<audio")
	}
	if carrier.Requests("Heavy") != before || carrier.Breaches() > 0 {
		t.Errorf("%d more Heavy requests, %d breaches", carrier.Requests("Heavy")-before, carrier.Breaches())
	}
}
