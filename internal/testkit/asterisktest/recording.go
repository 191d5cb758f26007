package asterisktest

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
)

// Recording is all that Asterisk said and logged of some calls, and the truth of them.
type Recording struct {
	// Items are the manager's events, unfiltered and in order. Among them, as snapshots, are the replies
	// to CoreShowChannels and QueueStatus, which were asked at the start and then every few seconds.
	Items            []batch.Item
	QueueLog, Master []byte
	Truth
}

// Truth is what the script did.
type Truth struct {
	Calls []Call
	// Staff is each queue member's state at the end.
	Staff map[string]staff.State
	// Offset is the seconds by which the machine's zone, in which Master.csv is written, was ahead of UTC.
	Offset int
}

// Zone is the time zone in which the scenes were recorded. The rush was recorded in UTC.
const Zone = "America/New_York"

// Names are those of the recordings.
var Names = []string{"scenes", "rush"}

// Record plays "scenes" or "rush" on a new phone system.
func Record(t testing.TB, name string) Recording {
	t.Helper()
	p := Start(t)
	conn, err := ami.Dial(t.Context(), p.AMI, p.User, p.Secret)
	if err != nil {
		t.Fatal(err)
	}
	heard := make(chan []batch.Item)
	go func() { heard <- readItems(conn) }()
	go func() {
		for conn.Send(ami.Message{"Action": "CoreShowChannels", "ActionID": "list"}) == nil && conn.Send(ami.Message{"Action": "QueueStatus", "ActionID": "list"}) == nil {
			pause(9)
		}
	}()
	pause(1)
	r := Recording{Truth: Truth{Staff: staffAtRest(name == "scenes")}}
	_, r.Offset = time.Now().Zone()
	if name == "scenes" {
		r.Calls = p.Scenes()
	} else {
		r.Calls = p.Rush(300)
	}
	pause(3) // for the last records to be written
	_ = conn.Close()
	r.Items = <-heard
	for _, c := range r.Calls {
		if c.Broken != "" {
			t.Errorf("%s: %s", c.Scene, c.Broken)
		}
	}
	var err1, err2 error
	r.QueueLog, err1 = os.ReadFile(filepath.Join(p.Logs, "queue_log"))
	r.Master, err2 = os.ReadFile(filepath.Join(p.Logs, "cdr-csv", "Master.csv"))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	return r
}

func readItems(conn *ami.Conn) (items []batch.Item) {
	var last time.Time
	for {
		m, err := conn.Read()
		if err != nil {
			return items
		}
		item := batch.Item{Kind: batch.Event, At: time.Now().UTC().Truncate(time.Microsecond), Fields: m}
		if !item.At.After(last) {
			item.At = last.Add(time.Microsecond)
		}
		if last = item.At; m["ActionID"] != "" {
			item.Kind = batch.Snapshot
		}
		if m["Event"] != "" {
			items = append(items, item)
		}
	}
}

//go:embed testdata
var recordings embed.FS

// Load reads a recording that was made with Asterisk 22.10.1.
func Load(t testing.TB, name string) (r Recording) {
	t.Helper()
	read := func(file string) []byte {
		packed, err := recordings.ReadFile("testdata/" + name + "/" + file + ".gz")
		if err != nil {
			t.Fatal(err)
		}
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(unpacked)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	r.QueueLog, r.Master = read("queue_log"), read("Master.csv")
	if err := errors.Join(json.Unmarshal(read("ami.json"), &r.Items), json.Unmarshal(read("truth.json"), &r.Truth)); err != nil {
		t.Fatal(err)
	}
	return r
}

// Save writes a recording to a folder, in the form that Load reads.
func (r Recording) Save(dir string) error {
	truth, err := json.MarshalIndent(r.Truth, "", "\t")
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for file, text := range map[string][]byte{"ami.json": batch.Encode(r.Items), "queue_log": r.QueueLog, "Master.csv": r.Master, "truth.json": truth} {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // The level is valid.
		_, _ = w.Write(text)                                       // Memory does not fail.
		err = errors.Join(err, w.Close(), os.WriteFile(filepath.Join(dir, file+".gz"), packed.Bytes(), 0o644))
	}
	return err
}
