package relay_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/ingest/relay"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/provider/providers"
	"callvault/internal/testkit/amitest"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

const signingSecret = "whsec_c2lnbmluZyBzZWNyZXQgZm9yIHRlc3Rz"

func config(to, amiAddress, dataDir, logDir string, log io.Writer) relay.Config {
	return relay.Config{
		Providers: provider.NewSet(providers.List...), To: to, Secret: signingSecret,
		Login:  provider.Login{Address: amiAddress, User: amitest.User, Secret: amitest.Secret},
		LogDir: logDir, DataDir: dataDir, SpoolLimit: 1 << 30,
		Second: 100 * time.Millisecond, Grace: apptest.Grace, Now: time.Now, Log: slog.New(slog.NewTextHandler(log, nil)),
	}
}

// rig is a relay between a scripted phone system and a hook that remembers what it was sent.
type rig struct {
	t      *testing.T
	pbx    *amitest.Server
	config relay.Config
	stop   func()

	mu     sync.Mutex
	items  []batch.Item
	beat   vault.Heartbeat
	states []vault.RelayState // with no repeats in a row
	// refuse, if set, answers batches in Callvault's place.
	refuse  http.HandlerFunc
	refused int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, pbx: amitest.Start(t)}
	hook := httptest.NewServer(r)
	t.Cleanup(hook.Close)
	r.config = config(hook.URL+"/hooks/asterisk/pbx", r.pbx.Address, t.TempDir(), t.TempDir(), t.Output())
	r.config.Second = 40 * time.Millisecond
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	admission, err := asterisk.Provider{}.Admit(vault.Delivery{Header: req.Header, Body: body}, []string{signingSecret}, time.Now())
	r.mu.Lock()
	defer r.mu.Unlock()
	switch items, _ := batch.Decode(body); {
	case err != nil:
		w.WriteHeader(http.StatusForbidden)
		return
	case admission.Heartbeat != nil:
		r.beat, r.states = *admission.Heartbeat, slices.Compact(append(r.states, admission.Heartbeat.State))
	case r.refuse != nil:
		r.refused++
		r.refuse(w, req)
		return
	default:
		r.items = append(r.items, items...)
	}
	_, _ = io.WriteString(w, admission.Reply.Body)
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := relay.Run(ctx, r.config); err != nil {
			r.t.Error(err)
		}
	})
	r.stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(r.stop)
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	apptest.Eventually(r.t, what, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return holds()
	})
}

func (r *rig) awaitState(state vault.RelayState, detail string) {
	r.t.Helper()
	r.await("the relay to be "+string(state)+": "+detail, func() bool { return r.beat.State == state && strings.Contains(r.beat.Detail, detail) })
}

// awaitItem returns the first that has these fields.
func (r *rig) awaitItem(kind batch.Kind, fields ami.Message) (found batch.Item) {
	r.t.Helper()
	r.await(string(kind)+" "+string(fields.Encode()), func() bool {
		return slices.ContainsFunc(r.items, func(i batch.Item) bool {
			with := maps.Collect(maps.All(i.Fields))
			maps.Copy(with, fields)
			found = i
			return i.Kind == kind && maps.Equal(with, i.Fields)
		})
	})
	return found
}

func (r *rig) setRefuse(refuse http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse, r.refused = refuse, 0
}

// about is a message about a caller's channel.
func about(event, id string, more ...string) ami.Message {
	m := ami.Message{"Event": event, "Uniqueid": id, "Linkedid": id, "Channel": "PJSIP/trunk-0000000" + id[len(id)-1:], "CallerIDNum": "2025550143", "Exten": "2025550100"}
	for pair := range slices.Chunk(more, 2) {
		m[pair[0]] = pair[1]
	}
	return m
}

func member(event, key, name string) ami.Message {
	return ami.Message{"Event": event, "Queue": "400", key: name, "Status": "1", "Paused": "0"}
}

func TestWhatEndedWhileTheRelayWasAwayIsToldOf(t *testing.T) {
	r := newRig(t)
	const left, stayed, came = "1772442000.1", "1772442000.2", "1772442000.3"
	inProgress := func(members []ami.Message, ids ...string) amitest.Lists {
		lists := amitest.Lists{"CoreShowChannels": nil, "QueueStatus": members}
		for _, id := range ids {
			entry := about("QueueEntry", id, "Queue", "400", "Wait", "5")
			delete(entry, "Linkedid")
			lists["CoreShowChannels"], lists["QueueStatus"] = append(lists["CoreShowChannels"], about("CoreShowChannel", id)), append(lists["QueueStatus"], entry)
		}
		return lists
	}
	r.pbx.Say(inProgress([]ami.Message{member("QueueMember", "Location", "PJSIP/101")}, left, stayed))
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	r.stop()
	r.awaitState(vault.RelayStopped, "")
	stopped := time.Now()

	r.pbx.Say(inProgress(nil, stayed, came))
	r.start()
	r.awaitItem(batch.Snapshot, ami.Message{"Event": "QueueEntry", "Linkedid": came})
	r.awaitItem(batch.Gone, ami.Message{"Event": "QueueCallerLeave", "Linkedid": left, "Queue": "400"})
	r.awaitItem(batch.Gone, ami.Message{"Event": "QueueMemberRemoved", "Interface": "PJSIP/101"})
	if gone := r.awaitItem(batch.Gone, ami.Message{"Event": "Hangup", "Linkedid": left}); gone.Seen.IsZero() || gone.Seen.After(stopped) || gone.At.Before(stopped) {
		t.Errorf("it went between %s and %s, and the relay stopped at %s", gone.Seen, gone.At, stopped)
	}
	r.awaitState(vault.RelayCurrent, "")

	// A reload of the queues has no event.
	r.pbx.Say(inProgress([]ami.Message{member("QueueMember", "Location", "PJSIP/102")}, stayed, came))
	r.awaitItem(batch.Snapshot, ami.Message{"Event": "QueueMember", "Location": "PJSIP/102"})
	r.stop()
	if slices.ContainsFunc(r.items, func(i batch.Item) bool { return i.Kind == batch.Gone && i.Fields["Linkedid"] > left }) {
		t.Errorf("a caller who is still there was told of as gone: %v", r.items)
	}
}

func TestAFirstStartIsNoBreakButTheQuickestRestartIs(t *testing.T) {
	r := newRig(t)
	r.config.Second = time.Second
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	first := time.Now()
	r.await("another heartbeat", func() bool { return r.beat.SentAt.After(first) })
	r.stop()
	if want := []vault.RelayState{vault.RelayCurrent, vault.RelayStopped}; !slices.Equal(r.states, want) {
		t.Errorf("it said %v", r.states)
	}
	stopped := time.Now()
	r.config.Second = 3 * time.Second // The break is told of for three of these, which a stall must not outlast.
	r.start()
	r.awaitState(vault.RelayBehind, "just connected")
	if r.stop(); r.beat.Since.IsZero() || r.beat.Since.After(stopped) {
		t.Errorf("the break is dated %s, and it stopped at %s", r.beat.Since, stopped)
	}
}

func TestOnlyListedEventsAndFieldsLeaveTheMachine(t *testing.T) {
	r := newRig(t)
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	const id, private = "1772442000.1", "19840229"
	r.pbx.Say(nil,
		about("Newchannel", id, "CallerIDName", private, "ChanVariable", "BIRTH="+private, "Timestamp", "1772442000.250000"),
		about("VarSet", id, "Value", private), about("DTMFEnd", id, "Digit", private), about("Newexten", id, "Application", "Set", "AppData", private),
		about("Hangup", id, "Timestamp", "1772442000.250000"))
	began, ended := r.awaitItem(batch.Event, ami.Message{"Event": "Newchannel"}), r.awaitItem(batch.Event, ami.Message{"Event": "Hangup"})
	if !began.At.Equal(time.UnixMilli(1772442000250)) || !ended.At.After(began.At) {
		t.Errorf("the events are stamped %s and %s", began.At, ended.At)
	}
	// Only the event tells that this is not the line that was dialled.
	record := `"","2025550143","00` + private + `","check","","PJSIP/trunk-00000001","","Playback","","2026-03-02 09:00:00",,"2026-03-02 09:00:09",9,0,"ANSWERED","BILLING","` + id + `"` + "\n"
	master := filepath.Join(r.config.LogDir, "cdr-csv", "Master.csv")
	if err := errors.Join(os.MkdirAll(filepath.Dir(master), 0o700), os.WriteFile(master, []byte(record), 0o600)); err != nil {
		t.Fatal(err)
	}
	r.awaitItem(batch.CDR, nil)
	r.stop()
	if sent := string(batch.Encode(r.items)); strings.Contains(sent, private) {
		t.Errorf("sent %s", sent)
	}
}

func TestEventsWaitForCallvaultItselfToTakeThem(t *testing.T) {
	r := newRig(t)
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	for i, refuse := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<p>Back soon</p>") },
		func(w http.ResponseWriter, req *http.Request) { http.Redirect(w, req, "/login", http.StatusFound) },
	} {
		r.setRefuse(refuse)
		if i == 0 {
			r.pbx.Say(nil, about("Hangup", "1772442000.1"))
		}
		r.await("two tries", func() bool { return r.refused >= 2 })
	}
	r.awaitState(vault.RelayBehind, "holds events")
	r.setRefuse(nil)
	r.awaitItem(batch.Event, ami.Message{"Event": "Hangup"})
	r.awaitState(vault.RelayCurrent, "")
}

func TestAFullSpoolStopsListeningAndMakesUpFromTheLogs(t *testing.T) {
	r := newRig(t)
	r.config.SpoolLimit = 1
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	r.setRefuse(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	r.pbx.Say(nil, about("Hangup", "1772442000.1"))
	r.await("a try", func() bool { return r.refused > 0 })
	r.pbx.Say(nil, about("Hangup", "1772442000.2"))
	r.awaitState(vault.RelayLost, "the spool is full")
	if err := os.WriteFile(filepath.Join(r.config.LogDir, "queue_log"), []byte("1772442009|1772442000.3|400|NONE|ABANDON|1|1|9\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.setRefuse(nil)
	r.awaitItem(batch.Event, ami.Message{"Uniqueid": "1772442000.1"})
	r.awaitItem(batch.Event, ami.Message{"Uniqueid": "1772442000.2"})
	r.awaitItem(batch.QueueLog, nil)
	r.awaitState(vault.RelayCurrent, "")
}

// hungDisk stops the relay in the middle of reading a log.
type hungDisk struct {
	asterisk.Provider
	provider.Tap
	freed <-chan struct{}
}

func (d hungDisk) NewTap(login provider.Login, memory json.RawMessage, now func() time.Time) (_ provider.Tap, err error) {
	d.Tap, err = d.Provider.NewTap(login, memory, now)
	return d, err
}

func (d hungDisk) LogItem(file, line string, at time.Time) json.RawMessage {
	<-d.freed
	return d.Tap.LogItem(file, line, at)
}

func TestADiskThatHangsIsNotALiveBoard(t *testing.T) {
	r := newRig(t)
	hang, free := context.WithCancel(t.Context())
	defer free()
	r.config.Providers = provider.NewSet(hungDisk{freed: hang.Done()})
	r.start()
	r.awaitState(vault.RelayCurrent, "")
	if err := os.WriteFile(filepath.Join(r.config.LogDir, "queue_log"), []byte("1772442009|1772442000.3|400|NONE|ABANDON|1|1|9\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.awaitState(vault.RelayBehind, "its disk")
	free()
	r.awaitItem(batch.QueueLog, nil)
	r.awaitState(vault.RelayCurrent, "")
}

func TestTheHeartbeatSaysWhyThePhoneSystemIsNotHeard(t *testing.T) {
	cases := map[string]struct {
		fault func(r *rig)
		says  string
	}{
		"wrong secret": {func(r *rig) { r.stop(); r.config.Login.Secret = "wrong"; r.start() }, "was refused"},
		"frozen":       {func(r *rig) { r.pbx.SetFrozen(true) }, "timeout"},
		"no lists":     {func(r *rig) { r.pbx.Say(amitest.Lists{}) }, "write = reporting"},
		"no events": {func(r *rig) {
			r.pbx.Say(amitest.Lists{"CoreShowChannels": {about("CoreShowChannel", "1772442000.1")}})
		}, "read = "},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.config.Second, r.config.Grace = 100*time.Millisecond, 0
			r.start()
			r.awaitState(vault.RelayCurrent, "")
			c.fault(r)
			r.awaitState(vault.RelayLost, c.says)
			r.pbx.SetFrozen(false)
		})
	}
}

func TestARelayThatCannotWorkSaysSoAndDoesNotStart(t *testing.T) {
	r := newRig(t)
	for says, spoil := range map[string]func(*relay.Config){
		"not a hook URL":       func(c *relay.Config) { c.To = strings.TrimSuffix(c.To, "/asterisk/pbx") },
		"takes no relay":       func(c *relay.Config) { c.To = strings.Replace(c.To, "asterisk", "generic", 1) },
		"not a signing secret": func(c *relay.Config) { c.Secret = provider.SecretPlaceholder },
		"a host and a port":    func(c *relay.Config) { c.Login.Address = "5038" },
		"a secret of its own":  func(c *relay.Config) { c.Login.Secret = "YOUR_MANAGER_SECRET" },
		"check --logs":         func(c *relay.Config) { c.LogDir = filepath.Join(c.DataDir, "none") },
	} {
		c := r.config
		spoil(&c)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := relay.Run(ctx, c); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}
