package asterisk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"callvault/internal/platform/clock"
	"callvault/internal/platform/wake"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
)

const (
	// pingsPerListing is how seldom the lists are read again. Some changes, such as a reload of the queues, have no event.
	pingsPerListing = 12
	// mostUntaken bounds memory while the disk hangs.
	mostUntaken = 100_000
)

var (
	errConnecting = errors.New("it is connecting")
	errNoEvents   = errors.New("calls come and go, but the manager account is told of none; give it read = " + ReadClasses + ", and restart the relay")
)

// tap reads the manager interface. It implements provider.Tap.
type tap struct {
	login provider.Login
	now   func() time.Time

	mu       sync.Mutex
	present  presence
	arrivals Arrivals
	untaken  []json.RawMessage
	stamped  time.Time
	trouble  error
}

// NewTap implements provider.Relayed.
func (Provider) NewTap(login provider.Login, memory json.RawMessage, now func() time.Time) (provider.Tap, error) {
	if _, _, err := net.SplitHostPort(login.Address); err != nil {
		return nil, errors.New("--ami is not a host and a port; write it like 127.0.0.1:5038")
	}
	if login.Secret == "" || login.Secret == managerPlaceholder {
		return nil, errors.New("the manager account needs a secret of its own; make one up, and give it to both Asterisk and --ami-secret")
	}
	t := &tap{login: login, now: now, trouble: errConnecting}
	if json.Unmarshal(memory, &t.present) != nil || t.present.Things == nil {
		t.present = presence{Things: map[string]thing{}}
	}
	return t, nil
}

// Take implements provider.Tap.
func (t *tap) Take() (items []json.RawMessage, memory json.RawMessage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	items, t.untaken = t.untaken, nil
	memory, _ = json.Marshal(t.present) // It has only strings and times.
	return items, memory
}

// LogItem implements provider.Tap.
func (t *tap) LogItem(file, line string, readAt time.Time) json.RawMessage {
	item := batch.Item{Kind: batch.QueueLog, At: readAt.UTC().Truncate(time.Microsecond)}
	if file == masterFile {
		item.Kind, item.Zone = batch.CDR, clock.MachineZone()
		_, item.Offset = readAt.Local().Zone()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var kept bool
	if item.Line, kept = t.arrivals.KeepLine(item.Kind, line); !kept {
		return nil
	}
	return item.Encode()
}

// Hearing implements provider.Tap.
func (t *tap) Hearing() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.trouble
}

// Listen implements provider.Tap.
func (t *tap) Listen(ctx context.Context, pingEvery, silenceLimit time.Duration) error {
	err := t.listen(ctx, pingEvery, silenceLimit)
	if errors.Is(err, ami.ErrRefused) {
		err = fmt.Errorf("%w; check its name, its secret and its permit line", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.trouble = err
	return err
}

func (t *tap) listen(ctx context.Context, pingEvery, silenceLimit time.Duration) error {
	conn, err := ami.Dial(ctx, t.login.Address, t.login.User, t.login.Secret)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	answered := wake.NewSignal()
	asking.Go(func() {
		ask(ctx, conn, pingEvery, silenceLimit, answered)
		_ = conn.Close()
	})
	for l := (&listing{first: true, heard: map[thingKind]bool{}, surprised: map[thingKind]bool{}}); ; {
		err := conn.SetReadDeadline(time.Now().Add(silenceLimit))
		var m ami.Message
		if err == nil {
			m, err = conn.Read()
		}
		if err != nil {
			return fmt.Errorf("the connection to %s was lost: %w", t.login.Address, err)
		}
		if err := t.take(m, l); err != nil {
			return err
		}
		if m["ActionID"] == listedID {
			answered.Raise()
		}
	}
}

// The ids of our actions. Asterisk answers them in order.
const (
	channelsID = "channels"
	queuesID   = "queues"
	listedID   = "listed"
	settledID  = "settled"
)

// ask reads the lists and pings, until ctx ends or the connection fails.
func ask(ctx context.Context, conn *ami.Conn, pingEvery, silenceLimit time.Duration, listed wake.Signal) {
	send := func(action, id string) bool { return conn.Send(ami.Message{"Action": action, "ActionID": id}) == nil }
	// The first lists come quickly, since an Asterisk that is starting answers before it has loaded its queues.
	for pings := 1; send("CoreShowChannels", channelsID) && send("QueueStatus", queuesID) && send("Ping", listedID); pings = min(2*pings, pingsPerListing) {
		// Events trail the lists a little, so a moment passes before anything counts as missed.
		if !listed.Wait(ctx, silenceLimit) || !wake.Pause(ctx, pingEvery/5) || !send("Ping", settledID) {
			return
		}
		for range pings {
			if !wake.Pause(ctx, pingEvery) || !send("Ping", "ping") {
				return
			}
		}
	}
}

func (t *tap) take(m ami.Message, l *listing) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now().UTC()
	switch id := m["ActionID"]; {
	case len(t.untaken) > mostUntaken:
		return errors.New("events come faster than they can be saved")
	case m["Event"] != "" && (id == channelsID || id == queuesID):
		if t.present.noteListed(m, l, now) {
			t.add(batch.Snapshot, m)
		}
	case m["Event"] != "":
		if t.present.noteEvent(m, l, now); errors.Is(t.trouble, errNoEvents) && !l.isDeaf() {
			t.trouble = nil
		}
		t.arrivals.Note(m)
		t.add(batch.Event, m)
	case id == channelsID && m["Response"] != "Success":
		return errors.New("the manager account may not list calls; give it write = reporting")
	case id == channelsID:
		t.present.beginListing(l)
	case id == settledID:
		for _, gone := range t.present.endListing(l) {
			t.untaken = append(t.untaken, batch.Item{Kind: batch.Gone, At: t.stamp(nil), Fields: gone.End, Seen: gone.Seen}.Encode())
		}
		if t.trouble = nil; l.isDeaf() {
			t.trouble = errNoEvents
		}
	}
	if t.trouble == nil {
		t.present.Seen = now
	}
	return nil
}

func (t *tap) add(kind batch.Kind, m ami.Message) {
	if kept, keep := KeepEvent(m); keep {
		t.untaken = append(t.untaken, batch.Item{Kind: kind, At: t.stamp(m), Fields: kept}.Encode())
	}
}

// stamp gives an event its time, which Asterisk does only with timestampevents. Times keep the order of events, unless the clock is set back.
func (t *tap) stamp(m ami.Message) time.Time {
	const setBack = 2 * time.Second
	at := t.now()
	if seconds, err := strconv.ParseFloat(m["Timestamp"], 64); err == nil && seconds > 1e9 && seconds < 1e10 {
		at = time.UnixMicro(int64(seconds*1e6 + 0.5))
	}
	if at = at.UTC().Truncate(time.Microsecond); !at.After(t.stamped) && t.stamped.Sub(at) < setBack {
		at = t.stamped.Add(time.Microsecond)
	}
	t.stamped = at
	return at
}
