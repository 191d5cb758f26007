package server_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

func init() {
	byCall := func(at target) url.Values { return url.Values{"call": {recordID(at.call)}} }
	for _, pattern := range []string{"GET /caller", "GET /caller/print", "GET /caller/export", "GET /caller.csv"} {
		leastRoles[pattern], querySubjects[pattern] = auth.Manager, byCall
		mustShowOtherSites = append(mustShowOtherSites, pattern)
	}
	for _, pattern := range []string{"POST /caller", "GET /api/v1/caller", "GET /notes", "POST /notes"} {
		leastRoles[pattern] = auth.Manager
	}
	querySubjects["GET /api/v1/caller"] = func(at target) url.Values { return url.Values{"number": {at.call.Patient}} }
	mustShowOtherSites = append(mustShowOtherSites, "GET /api/v1/caller")
	siteForms["POST /caller"] = byCall
	siteForms["POST /notes"] = func(at target) url.Values { return url.Values{"site": {at.site}, "words": {"Southnote"}} }
}

const complainer = "+13125550177"

// complaint is a clinic in which one caller rang both sites on the Wednesday after its first day.
type complaint struct {
	*clinic
	t                *testing.T
	rang             []sim.Call
	manager, oneSite client
}

func newComplaint(t *testing.T) *complaint {
	t.Helper()
	c := &complaint{clinic: newClinic(t), t: t}
	c.manager = stranger(t, c.App).bearing(c.AddToken("both", auth.Manager, c.north, c.south))
	c.oneSite = stranger(t, c.App).bearing(c.AddToken("north only", auth.Manager, c.north))
	c.clock.Advance(24 * time.Hour)
	c.hangUp(c.northAnswered.Line, "=Line busy; ask for Tom")
	c.hangUp(c.southAnswered.Line, "Southnote: Émile’s prescription")
	c.hangUp(c.northAnswered.Line, "Wants a repeat prescription.Nurse to ring")
	return c
}

// hangUp has the caller give up, and the desk write about it a minute later.
func (c *complaint) hangUp(line, note string) {
	c.t.Helper()
	script := sim.Call{
		ID: fmt.Sprintf("CAc%031d", len(c.rang)), Line: line, Patient: complainer, Queue: "Reception",
		Start: c.clock.Now(), Wait: 95 * time.Second, Outcome: call.Abandoned,
	}
	c.clock.Advance(3 * time.Minute)
	if err := sim.NewSteps(c.twilio, script).Until(c.t.Context(), c.clock.Now()); err != nil {
		c.t.Fatal(err)
	}
	c.Settle()
	c.rang = append(c.rang, script)
	form := url.Values{"call": {recordID(script)}, "do": {"record"}, "outcome": {"message"}, "note": {note}}
	wantStatus(c.t, "a note", c.admin.post("/callbacks", form), http.StatusSeeOther)
	c.clock.Advance(time.Minute)
}

// keepOnlyPlantedIncidents drops those that the server records, which have a message. The clock's
// leaps look like silences, which would be gaps of their own whenever they were noticed.
func (c *clinic) keepOnlyPlantedIncidents(t *testing.T) {
	t.Helper()
	_, err := c.Pool.Exec(t.Context(), `CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
		CREATE TRIGGER skip BEFORE INSERT ON incidents FOR EACH ROW WHEN (NEW.message <> '') EXECUTE FUNCTION skip_row(); DELETE FROM incidents`)
	if err != nil {
		t.Fatal(err)
	}
}

type callerReply struct {
	Calls []struct {
		ID       string
		Patients []string
	}
	Notes    []struct{ Site, Outcome, Note string }
	Complete bool
	Gaps     []struct{ Site, From, To, Standing string }
	AllSites bool `json:"all_sites"`
	Next     *string
}

func TestCallerAPIPagesWithinScopeAndKnowsItsGaps(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.keepOnlyPlantedIncidents(t)
	const path = "caller?number=(312)+555-0177"
	var calls, notes []string
	for cursor := new(""); cursor != nil; {
		page := fetch[callerReply](c.manager, path+"&limit=1&cursor="+*cursor)
		calls, cursor = append(calls, page.Calls[0].ID), page.Next
		for _, n := range page.Notes {
			notes = append(notes, n.Site+" "+n.Outcome+" "+n.Note[:5])
		}
	}
	want := []string{recordID(c.rang[2]), recordID(c.rang[1]), recordID(c.rang[0]), "north message Wants", "south message South", "north message =Line"}
	if diff := cmp.Diff(want, slices.Concat(calls, notes)); diff != "" {
		t.Error(diff)
	}
	c.importPatients()
	own := fetch[callerReply](c.oneSite.with("Callvault-Number", complainer), "caller")
	if len(own.Calls) != 2 || len(own.Notes) != 2 || own.AllSites || len(own.Calls[0].Patients) != 2 {
		t.Errorf("one site's manager gets %+v", own)
	}

	c.clock.Advance(24 * time.Hour)
	const wednesday = path + "&from=2026-03-04&to=2026-03-04"
	lost := clinicNoon.Add(20 * time.Hour)
	_, err := c.Pool.Exec(t.Context(), `
		INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('feed_gap', $1, 0, $2, $3, '')`, c.south.ID, lost, lost.Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		who        client
		path, want string
	}{
		{c.manager, wednesday, "false [{south 2026-03-04 2026-03-04 gap}]"},
		{c.oneSite, path + "&from=2026-02-27&to=2026-03-01", "false [{north 2026-02-27 2026-03-01 no_data}]"},
		{c.oneSite, wednesday, "true []"},
	} {
		if got := fetch[callerReply](test.who, test.path); fmt.Sprint(got.Complete, got.Gaps) != test.want {
			t.Errorf("%s: complete %v with gaps %v, want %s", test.path, got.Complete, got.Gaps, test.want)
		}
	}
	for _, query := range []string{"", "number=0177", "number=555-0177", "number=Tom", "number=3125550177&from=2026-03-05&to=2026-03-04", "number=3125550177&cursor=x"} {
		c.manager.wantAPIError("caller?"+query, http.StatusBadRequest)
	}
}

func TestAComplaintFileSaysWhatItCovers(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.keepOnlyPlantedIncidents(t)
	c.change(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message)
		VALUES ('feed_gap', $1, 0, '2026-03-04 08:00Z', '2026-03-04 09:00Z', '')`, c.north.ID)
	c.importPatients()
	address := c.oneSite.get("/caller?number=3125550177").header.Get("Location")
	if page := visibleWords(c.oneSite.get(address).body); !strings.Contains(page, "Ann Lee") || !strings.Contains(page, "Tom Lee") {
		t.Errorf("the page at %s lacks the listed names: %s", address, page)
	}
	file := c.oneSite.get(strings.Replace(address, "/caller", "/caller/print", 1)).body
	inOrder := `(?s)\(312\) 555-0177.*All dates.*4 March 2026 at 12:12 UTC by north only.*Calls may be missing.*only some of the practice’s sites.*` +
		`Wednesday 4 March 2026.*12:00:00.*Hung up waiting.*1:35.*Left a message.*Line busy.*12:08:00.*Wants a repeat.*` +
		`Northside.*Twilio \(main\).*has other sites.*number withheld`
	if words := visibleWords(file); !regexp.MustCompile(inOrder).MatchString(words) || strings.Contains(file, "South") || strings.Contains(file, "Lee") {
		t.Errorf("the file reads: %s", words)
	}
	before := c.oneSite.get("/caller/print?to=2026-03-03&call=" + recordID(c.rang[0])).body
	if !strings.Contains(before, "holds no call or note") || !strings.Contains(before, "after this period") {
		t.Errorf("the day before reads: %s", visibleWords(before))
	}
	wantStatus(t, "a withheld caller", c.manager.get("/caller?call="+recordID(c.northWithheld)), http.StatusNotFound)
	wantStatus(t, "someone else's search", c.manager.get(address), http.StatusGone)

	var log string
	if err := c.Pool.QueryRow(t.Context(), "SELECT string_agg(action || ' ' || detail, '; ' ORDER BY id) FROM audit_log WHERE action LIKE 'caller.%'").Scan(&log); err != nil {
		t.Fatal(err)
	}
	subject := " the caller of call " + recordID(c.rang[2])
	if !strings.Contains(log, "caller.view"+subject+"; caller.print"+subject) || apptest.AnySpelling(complainer).MatchString(log+address) {
		t.Errorf("the audit log has %q", log)
	}
}

func TestACallerWhoWasHandedOverOpensWithoutTheOtherSitesCalls(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	desk, actor := callback.NewService(c.Pool, c.clock.Now), callback.Actor{Name: "jo@example.org", Scope: practice.Scope{All: true}}
	id := call.ID("twilio", c.rang[1].ID)
	_, errHand := desk.HandOver(t.Context(), actor, id, callback.Recipient{SiteID: c.north.ID}, "Registered with you")
	_, errClaim := desk.Claim(t.Context(), actor, id)
	_, errRenew := desk.Claim(t.Context(), actor, id)
	if err := errors.Join(errHand, errClaim, errRenew); err != nil {
		t.Fatal(err)
	}
	page := visibleWords(c.oneSite.get("/caller?call=" + id.String()).body)
	if !strings.Contains(page, "Handed to Northside Registered with you") || strings.Contains(page, "South") ||
		strings.Count(page, "Rang the practice") != 2 || strings.Count(page, "Claimed the call-back") != 1 {
		t.Errorf("the page reads: %s", page)
	}
	found := c.oneSite.get(c.oneSite.post("/notes", url.Values{"words": {"registered"}}).header.Get("Location")).body
	if !strings.Contains(found, "Registered with you") {
		t.Errorf("the search reads: %s", visibleWords(found))
	}
}

func TestACallersNumberIsReadInTheCountryOfTheViewersSites(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	london := stranger(t, c.App).bearing(c.AddToken("london", auth.Manager, c.AddSite("london", "London", "+442079460100")))
	script := sim.Call{ID: fmt.Sprintf("CAd%031d", 1), Line: "+442079460100", Patient: "+447700900123", Start: c.clock.Now().Add(-time.Minute), Queue: "London", Wait: time.Second, Outcome: call.Abandoned}
	if err := sim.NewSteps(c.twilio, script).Until(t.Context(), c.clock.Now()); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	for _, typed := range []string{"07700 900123", "+44 (0)7700 900123", "0044 7700 900123", "447700900123", " 447700900123", "Mob. 07700-900-123"} {
		if got := fetch[callerReply](london, "caller?number="+url.QueryEscape(typed)); len(got.Calls) != 1 {
			t.Errorf("%q finds %d calls, want 1", typed, len(got.Calls))
		}
	}
	// Those digits are a whole number in both of the practice's countries.
	c.admin.wantAPIError("caller?number=2079460143", http.StatusBadRequest)
}

func TestALongHistoryIsPagedAndItsFileSaysThatItIsCut(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	_, err := c.Pool.Exec(t.Context(), `INSERT INTO calls SELECT (jsonb_populate_record(c, jsonb_build_object(
		'id', gen_random_uuid(), 'provider_call_id', 'copy' || n, 'started_at', c.started_at - n * interval '1 hour'))).*
		FROM calls c, generate_series(1, 2100) n WHERE c.id = $1`, recordID(c.rang[0]))
	if err != nil {
		t.Fatal(err)
	}
	query := "?call=" + recordID(c.rang[0])
	page := c.manager.get("/caller" + query).body
	next := c.manager.get(html.UnescapeString(regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(page)[1])).body
	for want, body := range map[string]string{
		"the latest 200 of this period’s 2,103 calls":   page,
		"Only 200 of this period’s 2,103 calls":         next,
		"the latest 2,000 of this period’s 2,103 calls": c.manager.get("/caller/print" + query).body,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("no page says %q", want)
		}
	}
	if rows := strings.Count(c.manager.get("/caller.csv"+query).body, "Rang the practice"); rows != 2103 {
		t.Errorf("the export has %d calls, want all 2103", rows)
	}
}

func (c *complaint) importPatients() {
	c.t.Helper()
	store := patient.Store{Pool: c.Pool, Now: c.clock.Now, ReadErased: func(context.Context, postgres.Querier) (patient.Erased, error) {
		return patient.Erased{Has: func(string) bool { return false }}, nil
	}}
	if _, err := store.Replace(c.t.Context(), patient.Upload{File: strings.NewReader("name,phone\nAnn Lee,3125550177\nTom Lee,3125550177\n")}); err != nil {
		c.t.Fatal(err)
	}
}

func TestAnAccessExportHasNothingOfTheRestOfTheHousehold(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.importPatients()
	query := "?call=" + recordID(c.rang[0])
	review := c.manager.get("/caller/export" + query).body
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(review)[1] }
	if !strings.Contains(review, "2 patients share this number") || strings.Count(review, " checked") != 1 {
		t.Errorf("the review reads: %s", review)
	}
	reviewed := "&reviewed=" + find(`name="reviewed" value="(\d+)"`)
	ann := "&patient=" + find(`value="([^"]+)" required> <bdi>Ann Lee`)
	for choices, want := range map[string][]string{
		"": {"[The practice left", "Southnote", "Wants a"},
		ann + reviewed + "&" + find(`name="(omit-\d+)" value="1" checked`) + "=1": {"[The practice left", "Southnote", "Wants a"},
		reviewed: {"'=Line busy; ask for Tom", "Southnote", "Wants a"},
	} {
		file := c.manager.get("/caller.csv" + query + choices).body
		rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
		if err != nil || len(rows) < 7 {
			t.Fatalf("%v: %s", err, file)
		}
		if diff := cmp.Diff([]string{"2026-03-04", "12:00:00", "Northside", "Rang the practice", "Hung up waiting", "95", "", "", "Queue: Reception.", ""}, rows[1]); diff != "" {
			t.Error(diff)
		}
		for i, start := range want {
			if note := rows[2+2*i][9]; !strings.HasPrefix(note, start) {
				t.Errorf("with %q, note %d is %q, want %q", choices, i, note, start)
			}
		}
		if strings.Contains(file, "Tom Lee") || strings.Contains(file, "Ann Lee") != strings.Contains(choices, "patient") || !strings.Contains(file, "number withheld") {
			t.Errorf("with %q the file is: %s", choices, file)
		}
	}
}

func TestNotesAreFoundByTheirWordsWithinScope(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	var addresses string
	for _, test := range []struct {
		who             client
		words, from     string
		status, matches int
	}{
		{c.manager, "PRESCRIP", "", http.StatusOK, 2},
		{c.oneSite, "prescrip", "", http.StatusOK, 1},
		{c.oneSite, "Southnote", "", http.StatusOK, 0},
		{c.manager, "nurse repeat", "", http.StatusOK, 1},
		{c.manager, "émile's", "", http.StatusOK, 1},
		{c.manager, "busy prescription", "", http.StatusOK, 0},
		{c.manager, `busy' | !(\:*`, "", http.StatusOK, 1},
		{c.manager, "prescription", "2026-03-05", http.StatusOK, 0},
		{c.manager, "?!", "", http.StatusBadRequest, 0},
		{c.manager, strings.Repeat("word ", 11), "", http.StatusBadRequest, 0},
	} {
		address := test.who.post("/notes", url.Values{"words": {test.words}, "from": {test.from}}).header.Get("Location")
		got := test.who.get(address)
		if matches := strings.Count(got.body, `class="caller-note"`); got.status != test.status || matches != test.matches {
			t.Errorf("%q: status %d with %d notes, want %d with %d", test.words, got.status, matches, test.status, test.matches)
		}
		addresses += address
	}
	var log string
	if err := c.Pool.QueryRow(t.Context(), "SELECT string_agg(detail, '; ' ORDER BY id) FROM audit_log WHERE action = 'note.search'").Scan(&log); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(log, "found 2 notes; found 1 note;") || regexp.MustCompile(`(?i)prescrip|southnote`).MatchString(log+addresses) {
		t.Errorf("the audit log has %q, and the addresses were %s", log, addresses)
	}

	if _, err := c.Pool.Exec(t.Context(), "ANALYZE callback_actions"); err != nil {
		t.Fatal(err)
	}
	wantStatus(t, "an erasure", c.admin.post("/settings/privacy/erase", url.Values{"number": {complainer}, "confirm": {"yes"}}), http.StatusSeeOther)
	if traces := c.Traces(regexp.MustCompile(`(?i)prescription`)); len(traces) > 0 {
		t.Errorf("an erased caller's words are left in %v", traces)
	}
	wantStatus(t, "an erased caller", c.manager.get("/caller?call="+recordID(c.rang[0])), http.StatusNotFound)
}
