package importer_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/ingest/importer"
)

var (
	masterCalls = []string{
		"2026-03-02 14:00:00 north inbound +12025550171>400 answered -/60/88 101",
		"2026-03-02 14:05:00 north inbound +12025550172>400 voicemail -/0/95",
		"2026-03-02 14:10:00 north inbound >400 abandoned -/0/45",
		"2026-03-02 14:15:00 north inbound +12025550174> menu -/0/9",
		"2026-03-02 14:20:00 north inbound +12025550175>+12025550100 answered 6/90/96 102",
		"2026-03-02 14:25:00 north inbound +12025550176>+12025550100 voicemail 2/0/30",
		"2026-03-02 14:30:00 north outbound +12025550100>+12025550177 answered 5/40/45 101",
		"2026-03-02 14:35:00 north internal 101>102 answered 3/10/13 101",
		"2026-03-02 14:45:00 north inbound +12025550178>+12025550100 abandoned 11/0/11",
	}
	queueCalls = []string{
		"2026-03-02 14:00:00 north inbound +12025550171>+12025550100 answered 16/60/88 101",
		"2026-03-02 14:05:00 north inbound +12025550172> missed 60/0/70",
		"2026-03-02 14:10:00 north inbound > abandoned 30/0/45",
		"2026-03-02 15:00:00 north inbound +12025550181> answered 70/30/105 Desk 2",
		"2026-03-02 15:05:00 north inbound +12025550182> missed 20/0/20",
		"2026-03-02 15:10:00 north inbound +12025550183> missed 8/0/8",
		"2026-03-02 15:15:00 north inbound +12025550184> answered 4/50/54 101",
	}
	atNorth = importer.Options{Site: "north"}
)

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

func TestBothLogsOfADayMakeEachCallOnceInEitherOrder(t *testing.T) {
	t.Parallel()
	logs := []string{fixture(t, "asterisk/master-freepbx.csv"), fixture(t, "asterisk/queue_log.1")}
	both := slices.Concat(queueCalls[:1], []string{
		"2026-03-02 14:05:00 north inbound +12025550172>400 voicemail 60/0/95",
		"2026-03-02 14:10:00 north inbound >400 abandoned 30/0/45",
	}, masterCalls[3:], queueCalls[3:])
	for first, alone := range [][]string{masterCalls, queueCalls} {
		c := openClinic(t)
		c.load(logs[first], atNorth)
		second := c.load(logs[1-first], atNorth)
		c.wantCalls("", both...)
		if err := errors.Join(c.Importer().Undo(t.Context(), second.ID, "a test"), c.FinishImports(t.Context())); err != nil {
			t.Fatal(err)
		}
		c.wantCalls("", alone...)
	}
}

func TestALogThatWasRotatedInMidCallGivesTheSameCalls(t *testing.T) {
	t.Parallel()
	// Each line is a file of its own, so every call is cut at every place.
	for name, want := range map[string][]string{"asterisk/queue_log.1": queueCalls, "asterisk/master-freepbx.csv": masterCalls} {
		for _, order := range []string{"oldest first", "newest first"} {
			t.Run(name+" "+order, func(t *testing.T) {
				t.Parallel()
				c, files := openClinic(t), linesOf(fixture(t, name))
				if strings.Contains(name, "master") {
					// A channel's records are written together, but a Local channel's may be apart from its caller's.
					files = []string{strings.Join(files[:2], ""), strings.Join(files[2:5], ""), strings.Join(files[5:12], ""), strings.Join(files[12:], "")}
				}
				if order == "newest first" {
					slices.Reverse(files)
				}
				for _, file := range files {
					c.load(file, atNorth)
				}
				c.wantCalls("", want...)
			})
		}
	}
}

func TestMasterCSVGivesTheSameCallsWithFewerColumns(t *testing.T) {
	t.Parallel()
	for columns, cut := range map[int]string{18: `,"","[\d.]+",\d+\n`, 16: `,"[\d.]+","","","[\d.]+",\d+\n`} {
		c := openClinic(t)
		if done := c.load(regexp.MustCompile(cut).ReplaceAllString(fixture(t, "asterisk/master-freepbx.csv"), "\n"), inNewYork); done.NotCalls != 1 {
			t.Errorf("with %d columns: %+v", columns, done.Summary)
		}
		c.wantCalls("", masterCalls...)
	}
}

func TestALogInUTCIsKnownByItsIDs(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.load(strings.ReplaceAll(fixture(t, "asterisk/master-freepbx.csv"), "2026-03-02 09:", "2026-03-02 14:"), inNewYork)
	c.wantCalls("", masterCalls...)
}

func TestTwoSitesLogsWithTheSameIDsAreDifferentCalls(t *testing.T) {
	t.Parallel()
	c, lines := openClinic(t), linesOf(fixture(t, "asterisk/queue_log.1"))
	for _, file := range []string{strings.Join(lines[:3], ""), strings.Join(lines[3:6], "")} {
		c.load(file, atNorth)
		c.load(file, importer.Options{Site: "south"})
	}
	var got []string
	for _, r := range c.Calls() {
		got = append(got, r.ProviderCallID+" "+string(r.Outcome)+" "+r.From)
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"1772460000.1 answered +12025550171", "1772460000.1@2026-03-02T14:00:00Z answered +12025550171"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestACrashLosesOnlyWhatItDamaged(t *testing.T) {
	t.Parallel()
	zeros := strings.Repeat("\x00", 300)
	queue, master := linesOf(fixture(t, "asterisk/queue_log.1")), linesOf(fixture(t, "asterisk/master-freepbx.csv"))
	join := func(parts ...[]string) string { return strings.Join(slices.Concat(parts...), "") }
	for name, test := range map[string]struct {
		log     string
		damaged int
		want    []string
	}{
		"zeros in queue_log":     {join(queue[:7], []string{zeros}, queue[7:]), 1, queueCalls},
		"queue lines run on":     {join(queue[:8], []string{queue[8][:len(queue[8])-3]}, queue[9:]), 1, queueCalls},
		"cut inside the time":    {join(queue[:6], []string{queue[6][:4]}, queue[7:]), 1, queueCalls},
		"zeros in Master.csv":    {join(master[:7], []string{zeros}, master[7:]), 1, masterCalls},
		"records run on":         {join(master[:7], []string{master[7][:70]}, master[8:]), 1, slices.Delete(slices.Clone(masterCalls), 3, 4)},
		"only a line end lost":   {join(master[:7], []string{strings.TrimSpace(master[7])}, master[8:]), 1, masterCalls},
		"a cut last record":      {join(master[:16], []string{master[16][:120]}), 1, masterCalls[:8]},
		"cut before its id":      {join(master[:16], []string{strings.Split(master[16], `,"1772`)[0]}), 1, masterCalls[:8]},
		"a wait that never ends": {join(queue[:8]), 0, []string{queueCalls[0], "2026-03-02 14:05:00 north inbound +12025550172> unknown -/-/-"}},
		"a cut last event": {
			join(queue[:5], []string{queue[5][:len(queue[5])-4]}), 1,
			[]string{"2026-03-02 14:00:00 north inbound +12025550171>+12025550100 answered 16/-/- 101"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := openClinic(t)
			if done := c.load(test.log, atNorth); done.Damaged != test.damaged {
				t.Errorf("%d lines were damaged, want %d", done.Damaged, test.damaged)
			}
			c.wantCalls("", test.want...)
		})
	}
}
