package relay_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/testkit/amitest"
	"callvault/internal/testkit/asterisktest"
)

// replay plays a recording of a real Asterisk, from one recorded reading of its lists to the next.
// Whenever the relay asks for them, it gets what Asterisk really answered at that point.
type replay struct {
	t      *testing.T
	pbx    *amitest.Server
	logDir string
	now    time.Time

	items []batch.Item
	lines []logLine
	lists amitest.Lists
	// cut has the calls that a crash ended, of which nothing more is said or logged.
	cut map[string]bool
}

type logLine struct {
	file, text, callID string
	at                 time.Time
}

func newReplay(t *testing.T, recording asterisktest.Recording) *replay {
	p := &replay{t: t, pbx: amitest.Start(t), logDir: t.TempDir(), now: recording.Items[0].At, items: recording.Items, cut: map[string]bool{}}
	must(t, os.Mkdir(filepath.Join(p.logDir, "cdr-csv"), 0o700))
	for line := range strings.Lines(string(recording.QueueLog)) {
		cells := strings.Split(line, "|")
		seconds, err := strconv.ParseInt(cells[0], 10, 64)
		must(t, err)
		p.lines = append(p.lines, logLine{"queue_log", line, cells[1], time.Unix(seconds+1, 0)})
	}
	for line := range strings.Lines(string(recording.Master)) {
		cells, err := csv.NewReader(strings.NewReader(line)).Read()
		must(t, err)
		end, err := time.Parse(time.DateTime, cells[11])
		must(t, err)
		end = end.Add(p.now.Sub(end).Round(time.Hour)) // from the log's zone
		p.lines = append(p.lines, logLine{"cdr-csv/Master.csv", line, cells[len(cells)-2], end.Add(time.Second)})
	}
	return p
}

func (p *replay) isCut(m ami.Message) bool { return p.cut[m["Linkedid"]] || p.cut[m["Uniqueid"]] }

// step plays up to the next lists, or to the end. setClock is called first.
func (p *replay) step(setClock func(time.Time)) {
	var events []ami.Message
	lists, listed := amitest.Empty(), false
	for ; len(p.items) > 0 && !listed; p.items = p.items[1:] {
		item := p.items[0]
		p.now, listed = item.At, item.Fields["Event"] == "QueueStatusComplete"
		switch m := maps.Clone(item.Fields); {
		case p.isCut(m):
		case item.Kind == batch.Event:
			m["Timestamp"] = fmt.Sprintf("%d.%06d", item.At.Unix(), item.At.Nanosecond()/1000)
			events = append(events, m)
		case strings.HasPrefix(m["Event"], "Queue"):
			lists["QueueStatus"] = append(lists["QueueStatus"], m)
		default:
			lists["CoreShowChannels"] = append(lists["CoreShowChannels"], m)
		}
	}
	if !listed {
		p.now = p.now.Add(2 * time.Second)
		lists["QueueStatus"] = slices.DeleteFunc(slices.Clone(p.lists["QueueStatus"]), func(m ami.Message) bool { return m["Event"] == "QueueEntry" })
	}
	setClock(p.now)
	p.lists = lists
	p.pbx.Say(lists, events...)
	p.lines = slices.DeleteFunc(p.lines, func(line logLine) bool {
		due := !line.at.After(p.now) || len(p.items) == 0
		if due && !p.cut[line.callID] {
			file, err := os.OpenFile(filepath.Join(p.logDir, line.file), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
			must(p.t, err)
			_, err = file.WriteString(line.text)
			must(p.t, err, file.Close())
		}
		return due
	})
}

func (p *replay) rotateLogs() {
	for _, name := range []string{"queue_log", "cdr-csv/Master.csv"} {
		must(p.t, os.Rename(filepath.Join(p.logDir, name), filepath.Join(p.logDir, name+".1")))
	}
}

// crash ends every call in progress without a word.
func (p *replay) crash() {
	p.pbx.SetDown(true)
	for _, channel := range p.lists["CoreShowChannels"] {
		if id := channel["Linkedid"]; id != "" {
			p.cut[id] = true
		}
	}
	p.lists = amitest.Lists{"CoreShowChannels": nil, "QueueStatus": slices.DeleteFunc(slices.Clone(p.lists["QueueStatus"]), p.isCut)}
	p.pbx.Say(p.lists)
}
