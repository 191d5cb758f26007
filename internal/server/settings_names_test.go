package server_test

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

const (
	deskOne, deskTwo = "sip:desk.one@pbx.example.com", "sip:desk.two@pbx.example.com"
	rawQueue         = "QU0123456789abcdef0123456789ab3f2a"
)

// withRawIDs gives the north calls whose phones and queue have only ids: two answered at one desk, one at
// another, one under way, one waiting and one owed a call. It returns the first and the last.
func (c *clinic) withRawIDs(t *testing.T) (answered, owed sim.Call) {
	t.Helper()
	scripts := []sim.Call{
		{Agent: deskOne, Talk: time.Minute}, {Agent: deskOne, Talk: time.Minute}, {Agent: deskTwo, Talk: time.Minute},
		{Agent: deskTwo, Talk: time.Hour}, {Wait: time.Hour}, {},
	}
	for i := range scripts {
		s := &scripts[i]
		s.ID, s.Line, s.Patient, s.Queue = fmt.Sprintf("CAe%031d", i), c.northAnswered.Line, fmt.Sprintf("+1312555016%d", i), rawQueue
		s.Start, s.Wait, s.Outcome = clinicNoon.Add(-10*time.Minute), s.Wait+20*time.Second, call.Answered
		if s.Agent == "" {
			s.Outcome = call.Abandoned
		}
		if err := sim.NewSteps(c.twilio, *s).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
	}
	c.Settle()
	return scripts[0], scripts[len(scripts)-1]
}

// unseenMarkup matches what nobody reads or hears: every attribute but a title or a label.
var unseenMarkup = regexp.MustCompile(`\s(?:href|value|action|id|name|data-[a-z-]+)="[^"]*"`)

func TestNoPageShowsAnAddressOrAnIDForAName(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	answered, owed := c.withRawIDs(t)
	c.AddUser("front.desk@example.org", auth.Staff, c.north)
	claim := url.Values{"call": {recordID(owed)}, "do": {"record"}, "outcome": {"retry"}, "note": {"Line busy"}}
	desk := stranger(t, c.App).signedInAs("front.desk@example.org")
	wantStatus(t, "a note", desk.post("/callbacks", claim), http.StatusSeeOther)
	claim.Set("do", "claim")
	wantStatus(t, "a claim", desk.post("/callbacks", claim), http.StatusSeeOther)

	raw := regexp.MustCompile(`sip:\S*|pbx\.example|QU[0-9a-f]{32}|\S*desk@example\.org`)
	// These show raw events, map ids to sites and names, or are about accounts. The last two hold ids beside names.
	exempt := regexp.MustCompile(`^GET /(vault|settings/(numbers|names|people|access|spreadsheet|audit|sources|add-source)|openapi|api/|calls\.(csv|xlsx)$)`)
	admin, shown := visitor{client: c.admin}, ""
	for _, pattern := range c.routes("GET") {
		if exempt.MatchString(pattern) || isSocket(pattern) {
			continue
		}
		for _, query := range []url.Values{nil, {"agent": {deskOne}, "queue": {rawQueue}}, {"from": {"2026-03-03"}, "to": {"2026-03-03"}}} {
			page := unseenMarkup.ReplaceAllString(admin.visit(pattern, target{site: "north", call: answered}, query).body, "")
			if found := raw.FindString(page); found != "" {
				t.Errorf("%s?%s shows %q", pattern, query.Encode(), found)
			}
			shown += page
		}
	}
	for _, want := range []string{"Answered by desk.one", "Joined Queue ending 3f2a", "Taken by desk.one", "Claimed by Front Desk"} {
		if !strings.Contains(shown, want) {
			t.Errorf("no page shows %q", want)
		}
	}
}

func TestAManagerMakesTwoPhonesOnePerson(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	answered, _ := c.withRawIDs(t)
	c.AddUser("manager@example.org", auth.Manager, c.north)
	manager := stranger(t, c.App).signedInAs("manager@example.org")
	name := func(kind, id, name string) reply {
		return manager.post("/settings/names", url.Values{"kind": {kind}, "id": {id}, "name": {name}})
	}
	if page := manager.get("/settings/names").body; strings.Index(page, "desk.two") > strings.Index(page, "Priya") || strings.Count(page, "No name yet") != 3 {
		t.Errorf("the unnamed are not first: %s", page)
	}
	wantStatus(t, "a phone that the south uses too", name("staff", "Priya", "Lead"), http.StatusForbidden)
	wantStatus(t, "a phone in no call", name("staff", "sip:other@pbx", "Lead"), http.StatusForbidden)
	for _, bad := range []string{"-", "101", "sip:lead@pbx", strings.Repeat("x", 101)} {
		wantStatus(t, "the name "+bad, name("staff", deskOne, bad), http.StatusBadRequest)
	}
	wantStatus(t, "a name", name("staff", deskOne, "Lead <b>"), http.StatusSeeOther)
	wantStatus(t, "the same name", name("staff", deskTwo, " Lead  <b> "), http.StatusSeeOther)
	wantStatus(t, "a queue's name", name("queue", rawQueue, "Repeats"), http.StatusSeeOther)

	// Neither what the phone system says later nor working the calls out again displaces them.
	listed := []practice.ListedName{{Kind: practice.StaffNames, ID: deskOne, Name: "Spare", At: clinicNoon}}
	if err := practice.RecordNames(t.Context(), c.Pool, append(listed, practice.ListedName{Kind: practice.StaffNames, ID: deskOne, Name: "Older"})); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Pool.Exec(t.Context(), "INSERT INTO refolds SELECT id FROM calls ON CONFLICT DO NOTHING"); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	type namedCalls struct {
		Calls []struct {
			Agent, Queue string
			AgentName    string `json:"agent_name"`
			QueueName    string `json:"queue_name"`
		}
	}
	for query, want := range map[string]int{"agent=" + deskOne: 2, "agent_name=Lead+<b>": 4, "agent_name=" + deskTwo: 4, "agent=Lead+<b>": 0} {
		got := fetch[namedCalls](c.admin, "calls?"+query).Calls
		if len(got) != want || want > 0 && (got[0].AgentName != "Lead <b>" || got[0].QueueName != "Repeats" || got[0].Queue != rawQueue) {
			t.Errorf("%s lists %+v, want %d calls", query, got, want)
		}
	}
	if row := manager.get("/calls.csv?agent=" + deskOne).body; !strings.Contains(row, ",Lead <b>,Repeats") {
		t.Errorf("the export lacks the names: %s", row)
	}

	report := manager.get("/reports?view=people&from=2026-03-03&to=2026-03-03").body
	link := regexp.MustCompile(`href="(/calls\?[^"]*agent_name=Lead[^"]*)"[^>]*>(\d+)<`).FindStringSubmatch(report)
	if link == nil || link[2] != "3" || strings.Count(report, ">Lead &lt;b&gt;<") != 1 {
		t.Fatalf("the report has no one row of 3 finished calls for the person: %q", link)
	}
	if rows := strings.Count(manager.get(html.UnescapeString(link[1])).body, `href="/calls/`); rows != 3 {
		t.Errorf("the figure opens %d calls", rows)
	}
	if log := c.admin.get("/settings/audit?action=name.change").body; !strings.Contains(log, "queue Queue ending 3f2a: Repeats") {
		t.Errorf("the audit log lacks the change: %s", log)
	}

	wantStatus(t, "taking a name away", name("staff", deskOne, ""), http.StatusSeeOther)
	if page := manager.get("/calls/" + recordID(answered)).body; !strings.Contains(page, "Answered by Spare") {
		t.Errorf("the phone system's latest name is not back: %s", page)
	}
}

func TestAQueuesIDTakesTheNameThatEventsGiveIt(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	directory, err := c.Directory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if ids := directory.Names(practice.QueueNames).IDs("Reception"); len(ids) != 2 || !strings.HasPrefix(ids[0], "WQ") {
		t.Errorf("Reception is known by %q, want its id and its name", ids)
	}
}

func TestAnInvitedPersonsNameIsAskedForAndKept(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	invite := url.Values{"email": {"new@example.org"}, "name": {"new@example.org"}, "role": {"staff"}, "all_sites": {"1"}}
	wantStatus(t, "an address as a name", c.admin.post("/settings/people", invite), http.StatusBadRequest)
	invite.Set("name", "New desk")
	link := regexp.MustCompile(`/password/\w+`).FindString(c.admin.post("/settings/people", invite).body)
	if page := stranger(t, c.App).get(link).body; !strings.Contains(page, `value="New desk"`) {
		t.Errorf("the invitation does not offer the name: %s", page)
	}
	form := url.Values{"name": {"Evening desk"}, "password": {apptest.Password}, "again": {apptest.Password}}
	wantStatus(t, "taking up the invitation", stranger(t, c.App).post(link, form), http.StatusSeeOther)
	if page := c.admin.get("/settings/people").body; !strings.Contains(page, ">Evening desk<") {
		t.Errorf("the list lacks their own choice of name: %s", page)
	}
}

func TestTakingAColleaguesNameDoesNotPassForThem(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, email := range []string{"one@example.org", "two@example.org", "two@example.com", "front.desk@example.org"} {
		c.AddUser(email, auth.Staff, c.north)
		if desk := stranger(t, c.App).signedInAs(email); email != "front.desk@example.org" {
			wantStatus(t, "an address as a name", desk.post("/account/name", url.Values{"name": {"it@example.org"}}), http.StatusBadRequest)
			wantStatus(t, "a name", desk.post("/account/name", url.Values{"name": {"Lead nurse"}}), http.StatusSeeOther)
			if !strings.Contains(desk.get("/").body, `title="Your account">Lead nurse<`) {
				t.Errorf("the masthead does not name %s", email)
			}
		}
	}
	names, err := c.Accounts.Names(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for account, want := range map[string]string{
		"one@example.org": "Lead nurse (one)", "two@example.com": "Lead nurse (two) (example.com)", "front.desk@example.org": "Front Desk",
		"has.left@example.org": "Has Left", "clinic admin": "clinic admin",
	} {
		if got := names.Of(account); got != want {
			t.Errorf("%s is shown as %q, want %q", account, got, want)
		}
	}
	if log := c.admin.get("/settings/audit?action=account.name").body; !strings.Contains(log, "one@example.org") {
		t.Errorf("the audit log does not hold the account: %s", log)
	}
}

func TestAManagerCannotRenameAnotherSitesPhoneThroughItsListedName(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for i, s := range []sim.Call{{Agent: "Reception"}, {Agent: "Back office"}, {Agent: "Triage"}, {Agent: deskOne}, {Agent: deskTwo, Line: c.southAnswered.Line}} {
		s.ID, s.Line, s.Patient = fmt.Sprintf("CAf%031d", i), cmp.Or(s.Line, c.northAnswered.Line), fmt.Sprintf("+1312555016%d", i)
		s.Queue, s.Start, s.Wait, s.Talk, s.Outcome = rawQueue, clinicNoon.Add(-10*time.Minute), 20*time.Second, time.Minute, call.Answered
		if err := sim.NewSteps(c.twilio, s).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
	}
	c.Settle()
	var listed []practice.ListedName
	for id, name := range map[string]string{deskTwo: "Reception", "in no call": "Back office", deskOne: "Triage"} {
		listed = append(listed, practice.ListedName{Kind: practice.StaffNames, ID: id, Name: name, At: clinicNoon})
	}
	if err := practice.RecordNames(t.Context(), c.Pool, listed); err != nil {
		t.Fatal(err)
	}
	c.AddUser("manager@example.org", auth.Manager, c.north)
	manager := stranger(t, c.App).signedInAs("manager@example.org")
	for id, want := range map[string]int{"Reception": http.StatusForbidden, "Back office": http.StatusForbidden, "Triage": http.StatusSeeOther} {
		form := url.Values{"kind": {"staff"}, "id": {id}, "name": {"Lead"}}
		wantStatus(t, "a manager naming "+id, manager.post("/settings/names", form), want)
		wantStatus(t, "an admin naming "+id, c.admin.post("/settings/names", form), http.StatusSeeOther)
	}
}
