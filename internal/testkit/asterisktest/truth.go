package asterisktest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

const linePrefix = "+170355501"

// Lines are the practice's numbers. A site that has them has every call but the internal ones.
func Lines() (lines []string) {
	for n := range 51 {
		lines = append(lines, fmt.Sprintf("%s%02d", linePrefix, n))
	}
	return lines
}

// Desks are the practice's extensions.
func Desks() []string {
	return slices.Concat(numbered(101, 120), numbered(201, 212), numbered(301, 305))
}

func numbered(first, last int) (names []string) {
	for n := first; n <= last; n++ {
		names = append(names, strconv.Itoa(n))
	}
	return names
}

// NoWait is the wait of a caller who reached no queue or phone.
const NoWait = -1

// neverReached is why a call is Broken if Asterisk did not so much as say that it was trying.
const neverReached = "it never reached Asterisk"

// Call is what the script did, by its own clock. Lengths are in seconds.
type Call struct {
	Scene string
	// ID is the Linkedid, which the dialplan tells the script. It is empty if the call never got that far.
	ID           string
	Direction    call.Direction
	Outcome      call.Outcome
	From, To     string
	Queue, Agent string
	Stranded     bool
	// QueueUnlogged marks a caller whom a queue turned away. Asterisk logs nothing of that unless the dialplan does.
	QueueUnlogged bool
	StartedAt     time.Time
	// Held is the time after the first answer for which the caller had nobody to talk to.
	Wait, Talk, Held, Total float64
	// Broken says why the script could not finish. Nothing is then known of how the call ended.
	Broken string
}

// Evidence is what a record was made from.
type Evidence int

// The kinds of evidence.
const (
	// Events must give the whole truth.
	Events Evidence = iota
	// Logs have whole seconds, and do not show hold or a caller left stranded. They may leave
	// the line dialled, a wait or a talk unknown, but what they do say must be true.
	Logs
)

// Check fails the test unless there is one true record of each call, and no other.
func Check(t testing.TB, truth []Call, records []call.Call, from Evidence) {
	t.Helper()
	byID := map[string][]call.Call{}
	for _, c := range records {
		byID[c.ProviderCallID] = append(byID[c.ProviderCallID], c)
	}
	for _, want := range truth {
		switch got := byID[want.ID]; {
		case want.Broken != "" && len(got) <= 1:
		case len(got) != 1:
			t.Errorf("%s (%s): %d records", want.Scene, want.ID, len(got))
		default:
			if wrong := want.differences(got[0], from); len(wrong) > 0 {
				t.Errorf("%s (%s): %s", want.Scene, want.ID, strings.Join(wrong, "; "))
			}
		}
		delete(byID, want.ID)
	}
	for id, got := range byID {
		// A call may have been cut off before the script learnt its id.
		if !slices.ContainsFunc(truth, func(c Call) bool { return c.Broken != "" && c.ID == "" && c.From == got[0].From }) {
			t.Errorf("nobody placed %s, %s from %q to %q", id, got[0].Direction, got[0].From, got[0].To)
		}
	}
}

func (want Call) differences(got call.Call, from Evidence) (wrong []string) {
	slack := 1.25
	if from == Logs {
		slack = 2.25
	}
	if from == Logs && want.QueueUnlogged && got.Queue == "" {
		if want.Queue, want.Wait = "", NoWait; want.Outcome == call.Missed {
			want.Outcome = call.Menu
		}
	}
	// The record of a call that a program placed has the desk's answer in place of the patient's.
	if from == Logs && want.Scene == clickToCall {
		want.Held, got.WaitS = want.Wait, nil
	}
	text := func(name, got, want string) {
		if got != want {
			wrong = append(wrong, fmt.Sprintf("%s is %q, not %q", name, got, want))
		}
	}
	length := func(name string, got *int32, least, most float64) {
		switch {
		case got == nil && (least == NoWait || from == Logs && name != "total"):
		case got == nil:
			wrong = append(wrong, fmt.Sprintf("%s is unknown, not %.1f", name, least))
		case least == NoWait && *got == 0 && from == Logs:
		case least == NoWait || float64(*got) < least-slack || float64(*got) > most+slack:
			wrong = append(wrong, fmt.Sprintf("%s is %d, not %.1f", name, *got, least))
		}
	}
	text("state", string(got.State), string(call.StateEnded))
	text("direction", string(got.Direction), string(want.Direction))
	text("outcome", string(got.Outcome), string(want.Outcome))
	text("from", got.From, want.From)
	text("queue", got.Queue, want.Queue)
	// queue_log knows FreePBX's members by name.
	if from == Events || got.Agent != "Desk "+want.Agent {
		text("agent", got.Agent, want.Agent)
	}
	if from == Events || want.Direction != call.Inbound || phone.IsNumber(got.To) {
		text("to", got.To, want.To)
	}
	if from == Events || got.Stranded {
		text("stranded", strconv.FormatBool(got.Stranded), strconv.FormatBool(want.Stranded))
	}
	if off := got.StartedAt.Sub(want.StartedAt).Seconds(); math.Abs(off) > slack {
		wrong = append(wrong, fmt.Sprintf("its start is off by %.1f s", off))
	}
	length("wait", got.WaitS, want.Wait, want.Wait)
	length("total", got.TotalS, want.Total, want.Total)
	if from == Logs {
		length("talk", got.TalkS, want.Talk, want.Talk+want.Held)
	} else {
		length("talk", got.TalkS, want.Talk, want.Talk)
	}
	return wrong
}
