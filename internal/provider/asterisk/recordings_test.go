package asterisk_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
	"callvault/internal/testkit/asterisktest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// practice has every line at one site in the United States.
type practice struct{}

func (practice) Extension(string) call.Extension          { return call.Extension{} }
func (practice) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (practice) CountryOf(int32) string                   { return "US" }

func (practice) SiteOf(p call.Place, _ time.Time) int32 {
	if p.Kind == call.PlaceNumber && strings.HasPrefix(p.Value, "+170355501") {
		return 1
	}
	return call.Unassigned
}

// listings gives the places in a recording at which each reading of the lists begins.
func listings(r asterisktest.Recording) (places []int) {
	var last time.Time
	for i, item := range r.Items {
		if item.Kind == batch.Snapshot && item.At.Sub(last) > 5*time.Second {
			places, last = append(places, i), item.At
		}
	}
	return places
}

// heard is what a relay sends that connects as a listing begins, and stays for those items.
func heard(items []batch.Item) (kept []batch.Item) {
	calls := map[string]string{}
	for _, item := range items {
		if item.Kind == batch.Snapshot && item.At.Sub(items[0].At) > 5*time.Second {
			continue
		}
		switch m := item.Fields; m["Event"] {
		case "CoreShowChannel":
			calls[m["Uniqueid"]] = m["Linkedid"]
		case "QueueEntry":
			item.Fields = maps.Clone(m)
			item.Fields["Linkedid"] = calls[m["Uniqueid"]]
		}
		var used bool
		if item.Fields, used = asterisk.KeepEvent(item.Fields); used {
			kept = append(kept, item)
		}
	}
	return kept
}

// heardWithGap is what a relay sends that is away from one place in the recording until a listing.
func heardWithGap(r asterisktest.Recording, from, until int) []batch.Item {
	alive := map[string]ami.Message{}
	for _, item := range r.Items[:from] {
		switch m := item.Fields; m["Event"] {
		case "Newchannel":
			alive[m["Uniqueid"]] = ami.Message{"Event": "Hangup", "Channel": m["Channel"], "Uniqueid": m["Uniqueid"], "Linkedid": m["Linkedid"]}
		case "Hangup":
			delete(alive, m["Uniqueid"])
		}
	}
	for _, item := range r.Items[until:] {
		delete(alive, item.Fields["Uniqueid"])
	}
	items := slices.Concat(heard(r.Items[:from]), heard(r.Items[until:]))
	for _, end := range alive {
		items = append(items, batch.Item{Kind: batch.Gone, At: r.Items[until].At, Seen: r.Items[from-1].At, Fields: end})
	}
	return items
}

// logLines is what a relay sends of the logs, which has heard those events.
func logLines(r asterisktest.Recording, events ...batch.Item) (items []batch.Item) {
	var arrivals asterisk.Arrivals
	for _, item := range events {
		arrivals.Note(item.Fields)
	}
	for kind, log := range map[batch.Kind][]byte{batch.QueueLog: r.QueueLog, batch.CDR: r.Master} {
		for line := range strings.Lines(string(log)) {
			if kept, used := arrivals.KeepLine(kind, strings.TrimSpace(line)); used {
				items = append(items, batch.Item{Kind: kind, At: endOf(r), Line: kept, Offset: r.Offset})
			}
		}
	}
	return items
}

func endOf(r asterisktest.Recording) time.Time { return r.Items[len(r.Items)-1].At }

func eventOf(r asterisktest.Recording, items []batch.Item) vault.Event {
	return vault.Event{Delivery: vault.Delivery{Body: batch.Encode(items)}, SourceName: "main", Origin: vault.Webhook, ReceivedAt: endOf(r)}
}

func read(t *testing.T, r asterisktest.Recording, items []batch.Item) (facts call.Parts, people []staff.Fact) {
	t.Helper()
	facts = call.Parts{}
	for some := range slices.Chunk(items, 200) {
		reading, err := provider.Read(asterisk.Provider{}, eventOf(r, some))
		if err != nil || len(reading.Notes) > 0 {
			t.Fatal(err, reading.Notes)
		}
		for id, more := range reading.Facts {
			facts[id] = append(facts[id], more...)
		}
		people = append(people, reading.Staff...)
	}
	return facts, people
}

func fold(facts call.Parts) (calls []call.Call) {
	for _, own := range facts {
		if c, ok := call.Fold(own, practice{}); ok {
			calls = append(calls, c)
		}
	}
	slices.SortFunc(calls, func(a, b call.Call) int { return strings.Compare(a.ProviderCallID, b.ProviderCallID) })
	return calls
}

func callsOf(t *testing.T, r asterisktest.Recording, items ...[]batch.Item) []call.Call {
	t.Helper()
	facts, _ := read(t, r, slices.Concat(items...))
	return fold(facts)
}

func TestRecordings(t *testing.T) {
	for _, name := range asterisktest.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkRecording(t, asterisktest.Load(t, name))
		})
	}
}

func checkRecording(t *testing.T, r asterisktest.Recording) {
	events, lines := heard(r.Items), logLines(r)
	t.Run("Events", func(t *testing.T) {
		asterisktest.Check(t, r.Calls, callsOf(t, r, events), asterisktest.Events)
	})
	t.Run("EventsAndLogsInAnyOrder", func(t *testing.T) {
		calls := callsOf(t, r, events, lines)
		asterisktest.Check(t, r.Calls, calls, asterisktest.Events)
		if i := slices.IndexFunc(calls, func(c call.Call) bool { return !c.Settled || c.Recovered }); i >= 0 {
			t.Errorf("not settled, or recovered: %+v", calls[i])
		}
		if diff := cmp.Diff(calls, callsOf(t, r, events, logLines(r, events...))); diff != "" {
			t.Errorf("(-logs read alone +read beside the events):\n%s", diff)
		}
		mixed := slices.Concat(events, lines, events[:len(events)/2], lines[:len(lines)/2])
		rand.New(rand.NewPCG(1, 0)).Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
		if diff := cmp.Diff(calls, callsOf(t, r, mixed)); diff != "" {
			t.Errorf("(-in order +shuffled):\n%s", diff)
		}
	})
	t.Run("RelayedLogs", func(t *testing.T) {
		calls := callsOf(t, r, lines)
		asterisktest.Check(t, r.Calls, calls, asterisktest.Logs)
		checkQueueLengthsAreKnown(t, r, calls)
	})
	t.Run("ImportedLogs", func(t *testing.T) {
		// A Local channel that joins a queue is logged under its own id. TestEveryRoadGivesEachCallOnce sees that row left out.
		calls := slices.DeleteFunc(fold(importLogs(t, r.Master, r.QueueLog)), func(c call.Call) bool {
			return !bytes.Contains(r.Master, []byte(`"","`+c.ProviderCallID+`",`))
		})
		asterisktest.Check(t, r.Calls, calls, asterisktest.Logs)
		checkQueueLengthsAreKnown(t, r, calls)
	})
	t.Run("WhoIsWaiting", func(t *testing.T) { checkWaiting(t, r, events, lines) })
	t.Run("Gaps", func(t *testing.T) { checkGaps(t, r, lines) })
	t.Run("Staff", func(t *testing.T) {
		_, facts := read(t, r, events)
		got := map[string]staff.State{}
		for id, p := range peopleOf(facts) {
			got[id] = p.State
		}
		if diff := cmp.Diff(r.Staff, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
	t.Run("NothingElseLeaves", func(t *testing.T) {
		sent := eventOf(r, slices.Concat(events, lines))
		for _, private := range []string{"Pat Example", "silence/10", "Tag", "FROM_DID"} {
			if !bytes.Contains(slices.Concat(batch.Encode(r.Items), r.Master), []byte(private)) || bytes.Contains(sent.Body, []byte(private)) {
				t.Errorf("%q is sent, or was never there", private)
			}
		}
		providertest.CheckHarmless(t, asterisk.Provider{}, eventOf(r, slices.Concat(events[:min(len(events), 1500)], lines[:min(len(lines), 500)])))
	})
}

func peopleOf(facts []staff.Fact) map[string]staff.Person {
	byPerson, people := map[string][]staff.Fact{}, map[string]staff.Person{}
	for _, f := range facts {
		byPerson[f.Person] = append(byPerson[f.Person], f)
	}
	for id, own := range byPerson {
		people[id] = staff.Fold(own, nil)
	}
	return people
}

func importLogs(t *testing.T, logs ...[]byte) call.Parts {
	facts := call.Parts{}
	for _, text := range logs {
		log, err := calllog.ReadAny(bytes.NewReader(text), calllog.Options{Region: "US", Layouts: asterisk.Provider{}.Info().Logs, Sites: practice{}})
		if err != nil || log.Damaged > 0 {
			t.Fatal(err, log.Damaged)
		}
		for _, row := range log.Rows {
			id := call.ID(imported.Name, row.ProviderCallID)
			facts[id] = append(facts[id], imported.RowOf(row).Fact())
		}
	}
	return facts
}

// checkQueueLengthsAreKnown keeps the logs from passing by knowing nothing: queue_log has every wait and talk.
func checkQueueLengthsAreKnown(t *testing.T, r asterisktest.Recording, calls []call.Call) {
	for _, c := range calls {
		if bytes.Contains(r.QueueLog, []byte("|"+c.ProviderCallID+"|"+c.Queue+"|NONE|ENTERQUEUE")) && (c.WaitS == nil || c.TalkS == nil) {
			t.Errorf("%s has no wait or no talk", c.ProviderCallID)
		}
	}
}

// checkWaiting stops the recording now and then. The lines that queue_log has by then must not end a call that goes on.
func checkWaiting(t *testing.T, r asterisktest.Recording, events, lines []batch.Item) {
	const margin = 1.5 // seconds from any change
	checked := map[call.State]int{}
	for at := r.Items[0].At; at.Before(endOf(r)); at = at.Add(endOf(r).Sub(r.Items[0].At) / 12) {
		soFar := slices.DeleteFunc(slices.Concat(events, lines), func(item batch.Item) bool {
			return item.Kind == batch.CDR || item.Kind == batch.QueueLog && item.Line[:10] >= unix(at) || item.Kind != batch.QueueLog && item.At.After(at)
		})
		states := map[string]call.State{}
		for _, c := range callsOf(t, r, soFar) {
			states[c.ProviderCallID] = c.State
		}
		for _, c := range r.Calls {
			var want call.State
			switch age := at.Sub(c.StartedAt).Seconds(); {
			case age > c.Total+margin:
				want = call.StateEnded
			case age > c.Total-margin:
				continue
			case c.Outcome == call.Answered && age > c.Total-c.Talk-c.Held+margin:
				want = call.StateTalking
			case c.Outcome == call.Abandoned && age > c.Total-c.Wait+margin:
				want = call.StateWaiting
			case c.Outcome == call.Menu && age > margin:
				want = call.StateMenu
			default:
				continue
			}
			if checked[want]++; states[c.ID] != want {
				t.Errorf("%s is %q after %v, not %s", c.Scene, states[c.ID], at.Sub(c.StartedAt), want)
			}
		}
	}
	if checked[call.StateWaiting] == 0 || checked[call.StateTalking] == 0 {
		t.Errorf("only checked %v", checked)
	}
}

// checkGaps takes the relay away for a while before each listing.
func checkGaps(t *testing.T, r asterisktest.Recording, lines []batch.Item) {
	logged, _ := read(t, r, lines)
	all := listings(r)
	for n, until := range all[1:min(len(all), 6)] {
		away := []time.Duration{3 * time.Second, 7 * time.Second}[n%2]
		from := slices.IndexFunc(r.Items, func(item batch.Item) bool { return r.Items[until].At.Sub(item.At) < away })
		facts, _ := read(t, r, heardWithGap(r, from, until))
		for _, c := range fold(facts) {
			i := slices.IndexFunc(r.Calls, func(want asterisktest.Call) bool { return want.ID == c.ProviderCallID })
			if c.State != call.StateEnded || i >= 0 && c.Outcome != call.Unknown && c.Outcome != r.Calls[i].Outcome {
				t.Errorf("gap %d, without logs: %s is %s and %s", n, c.ProviderCallID, c.State, c.Outcome)
			}
		}
		for id, more := range logged {
			facts[id] = append(facts[id], more...)
		}
		asterisktest.Check(t, r.Calls, fold(facts), asterisktest.Logs)
	}
}

func unix(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
