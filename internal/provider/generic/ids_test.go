package generic_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/replay"
	"callvault/internal/insight/lookup"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	practices "callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// twoSources has each of two sources send a call c-17, from one caller at one time. The first is abandoned.
func twoSources(t *testing.T) (p *practice, east string) {
	p = newPractice(t)
	east = p.addSource("east")
	p.send(east, "c-17", started, queued(5, "desk"), ended(80, "caller"))
	// Another caller's, since an imported row with the same id, caller and time is rightly taken for the same call.
	another := step(0, "started", "direction", "inbound", "from", "+13125550199", "to", line)
	p.send(p.addSource("west"), "c-17", another, queued(5, "desk"), answered(9, "101"), ended(80, "caller"))
	return p, east
}

// These are stored ids, which no release may change.
var bothCalls = []string{
	call.ID("generic/east", "c-17").String() + " abandoned",
	call.ID("generic/west", "c-17").String() + " answered",
}

func (p *practice) wantBothCalls(when string) {
	p.t.Helper()
	var list struct {
		Calls []struct{ ID, Outcome string }
	}
	p.must(json.Unmarshal([]byte(p.page("/api/v1/calls?provider_call_id=c-17", nil)), &list))
	var got []string
	for _, c := range list.Calls {
		got = append(got, c.ID+" "+c.Outcome)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(bothCalls)), slices.Sorted(slices.Values(got))); diff != "" || len(p.Calls()) != 2 {
		p.t.Errorf("%s, of %d calls (-want +got):\n%s", when, len(p.Calls()), diff)
	}
	finder := lookup.Finder{DB: p.Pool, Reports: report.NewReader(p.Pool, time.Now), Practice: p.Workers().Practice}
	if found, err := finder.Find(p.t.Context(), "c-17"); err != nil || len(found.Calls) != 2 {
		p.t.Errorf("%s, a search found %v: %v", when, found.Calls, err)
	}
}

func (p *practice) importLog(log string) importer.Import {
	p.t.Helper()
	directory, err := p.Directory(p.t.Context())
	p.must(err)
	file, err := importer.Check(strings.NewReader(log), importer.Options{}, directory)
	p.must(err)
	done, err := p.Importer().Store(p.t.Context(), file, "calls.csv", "a test")
	p.must(err)
	p.must(p.Workers().DrainBulk(p.t.Context()))
	return done
}

func TestTwoSourcesWithOneIDHaveTwoCallsThatKeepTheirIDs(t *testing.T) {
	p, east := twoSources(t)
	p.wantBothCalls("at first")

	runner := &replay.Runner{Workers: p.Workers(), Queued: func() {}}
	run, err := runner.Start(t.Context(), vault.Replay{}, true, "a test")
	p.must(err)
	run, err = runner.Finish(t.Context(), run, func(replay.Run) {})
	p.must(err)
	var differing int
	p.must(p.Pool.QueryRow(t.Context(), "SELECT count(*) FROM replay_calls").Scan(&differing))
	if run.Events != 7 || differing != 0 {
		t.Errorf("a dry run of %d events found %d calls to change", run.Events, differing)
	}

	src, err := p.Sources.Find(t.Context(), p.Pool, "east")
	p.must(err)
	p.Change(func(e *practices.Editor) error { return p.Sources.Remove(t.Context(), e, src.ID, time.Now()) })
	p.Requeue()
	p.wantBothCalls("after a removal and a replay")
	p.addSource("east")
	p.send(east, "c-17", started, ended(80, "caller"))
	p.wantBothCalls("once the source is back")
}

func TestAnExportOfTwoSourcesCallsGoesBackIn(t *testing.T) {
	p, _ := twoSources(t)
	export := p.page("/api/v1/calls.csv", nil)
	if done := p.importLog(export); done.Held != 2 {
		t.Errorf("importing its own export: %+v", done.Summary)
	}
	if done := p.importLog("provider_call_id,site,started_at,outcome\nc-17,north,2026-03-03T15:00:00Z,answered\n"); done.Held != 1 {
		t.Errorf("importing a row with the id alone: %+v", done.Summary)
	}
	p.wantBothCalls("after the imports")

	fresh := startPractice(t)
	if done := fresh.importLog(export); done.Added != 2 {
		t.Errorf("importing elsewhere: %+v", done.Summary)
	}
	for _, again := range []string{export, fresh.page("/api/v1/calls.csv", nil)} {
		if done := fresh.importLog(again); done.Held != 2 {
			t.Errorf("importing again: %+v", done.Summary)
		}
	}
	fresh.wantBothCalls("where the sources never were")
	fresh.send(fresh.addSource("east"), "c-17", started, queued(5, "desk"), ended(80, "caller"))
	fresh.must(fresh.FinishImports(t.Context())) // It also matches the rows with the new call.
	fresh.wantBothCalls("once a source tells of one too")
}

func TestErasureKeepsHarmlessFieldsAndSparesAnotherSourcesCall(t *testing.T) {
	p := newPractice(t)
	const id = "SIP/1772550000.17"
	east, west := p.addSource("east"), p.addSource("west")
	asNumber := providertest.Event{Body: strings.Replace(started.Body, `"`+patient+`"`, patient[1:]+`,"name":"Erased Name"`, 1)}
	other := providertest.Event{Body: `{"call":"other","event":"parked","name":"Neighbour"}`}
	p.send(east, id, asNumber, batch(other, step(5, "queued", "queue", "desk", "note", "Erased Name")), step(6, "parked", "note", "Erased Name"))
	p.send(west, id, step(0, "started", "direction", "inbound", "from", "+13125550199", "to", line, "name", "Namesake"))

	caller, err := privacy.Find(t.Context(), p.Pool, patient)
	p.must(err)
	_, err = p.Eraser().Erase(t.Context(), caller, "a test")
	p.must(err)
	p.send(east, id, step(80, "ended", "by", "caller", "note", "Erased Name"))
	p.send(west, id, step(9, "ended", "by", "caller", "note", "Namesake"))
	p.Requeue()

	if left := slices.Concat(p.Traces(apptest.AnySpelling(patient)), p.Traces(regexp.MustCompile("Erased Name"))); len(left) > 0 {
		t.Errorf("erasure left %q", left)
	}
	if kept := slices.DeleteFunc(p.Traces(regexp.MustCompile("Neighbour|Namesake")), func(row string) bool { return !strings.HasPrefix(row, "events") }); len(kept) != 3 {
		t.Errorf("of other callers' three events, these are whole: %q", kept)
	}
	for _, c := range p.Calls() {
		if erased := c.ID == call.ID("generic/east", id); phone.IsAlias(c.From) != erased || (c.Outcome == call.Abandoned) != erased {
			t.Errorf("%+v", c)
		}
	}
}

func (p *practice) unreadable() bool {
	p.Trust.Check(p.t.Context())
	return slices.ContainsFunc(p.Trust.Current().Reasons, func(r trust.Reason) bool { return r.Code == trust.Unreadable || r.Code == trust.DeadEvents })
}

func TestAReusedIDLeavesTheFirstCallAloneAndRaisesTheBanner(t *testing.T) {
	p := newPractice(t)
	hook := p.addSource("pbx")
	p.send(hook, "c-1", started, queued(5, "desk"), step(7, "started", "direction", "inbound", "from", patient, "to", line), ended(80, "caller"))
	first := p.Calls()
	if p.unreadable() {
		t.Error("a start that was told twice raised the banner")
	}
	p.send(hook, "c-1", step(900, "started", "direction", "inbound", "from", "+13125550199", "to", line), answered(905, "101"), ended(990, "caller"))
	if diff := cmp.Diff(first, p.Calls()); diff != "" || first[0].Outcome != call.Abandoned || !p.unreadable() {
		t.Errorf("reasons %+v, and the call changed by:\n%s", p.Trust.Current().Reasons, diff)
	}
}

func TestOddEventsAreShownInTheVaultAndRaiseNoBanner(t *testing.T) {
	p := newPractice(t)
	hook := p.addSource("pbx")
	for n := range 10 {
		p.send(hook, fmt.Sprint("c-", n), step(0, "<b>parked"))
	}
	if p.unreadable() || p.Backlog().Dead != 0 {
		t.Errorf("reasons: %+v", p.Trust.Current().Reasons)
	}
	list, _, err := vault.List(t.Context(), p.Pool, vault.Listing{Limit: 1})
	p.must(err)
	for _, path := range []string{fmt.Sprint("/vault/", list[0].ID), "/settings/sources/pbx"} {
		if !strings.Contains(p.page(path, nil), "The event “&lt;b&gt;parked” is not one of") {
			t.Errorf("%s has no note", path)
		}
	}
}
