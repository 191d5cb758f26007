package server_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/digest"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/spell"
	"callvault/internal/practice"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func init() {
	for _, pattern := range []string{
		"GET /account/summary", "POST /account/summary", "GET /account/summary/send", "POST /account/summary/send", "GET /account/summary/preview",
	} {
		leastRoles[pattern] = auth.Manager
	}
}

// mailRoom is an office with a mail server. Its clock starts on Tuesday 3 March.
type mailRoom struct {
	*office
	box       *alerttest.Mailbox
	instances []*apptest.App
	letters   func() []alerttest.Letter
	read      int
}

var firstSummaryDue = time.Date(2026, time.March, 9, 7, 0, 0, 0, time.UTC)

func newMailRoom(t *testing.T, tweaks ...func(*app.Config)) *mailRoom {
	t.Helper()
	m := &mailRoom{office: newOffice(t, tweaks...), box: alerttest.NewMailbox(t, mail.NoTLS, "")}
	m.instances, m.letters = []*apptest.App{m.App}, m.box.Letters
	m.use(m.box.Settings)
	return m
}

func (m *mailRoom) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *mailRoom) use(settings alert.Mail) {
	m.must(m.Alerts.Change(m.t.Context(), func(s *alert.Settings) error { return s.SetMail(settings) }))
}

// subscribe adds a manager who wants the summary on Mondays at 07:00.
func (m *mailRoom) subscribe(email string, sites ...practice.Site) {
	m.t.Helper()
	m.AddUser(email, auth.Manager, sites...)
	var id int32
	m.must(m.Pool.QueryRow(m.t.Context(), "SELECT id FROM users WHERE email = $1", email).Scan(&id))
	m.must(m.Digests.Choose(m.t.Context(), id, []digest.Schedule{{Period: digest.Week, Day: 1, Hour: 7}}))
}

// newSummaries leaves out the alerts that a leaping clock brings.
func (m *mailRoom) newSummaries() []alerttest.Letter {
	all := slices.DeleteFunc(m.letters(), func(l alerttest.Letter) bool { return l.HTML == "" })
	fresh := all[m.read:]
	m.read = len(all)
	return fresh
}

// at has every instance look at once at that time, and checks who got a summary.
func (m *mailRoom) at(now time.Time, to ...string) map[string]alerttest.Letter {
	m.t.Helper()
	m.clock.Set(now)
	var all sync.WaitGroup
	for _, a := range m.instances {
		all.Go(func() {
			if err := a.Digests.Tick(m.t.Context()); err != nil {
				m.t.Error(err)
			}
		})
	}
	all.Wait()
	apptest.Eventually(m.t, "any send by the background job to end", func() bool {
		var sending int
		err := m.instances[0].Pool.QueryRow(m.t.Context(), "SELECT count(*) FROM digest_sends WHERE state = 'sending'").Scan(&sending)
		return err == nil && sending == 0
	})
	letters, got := map[string]alerttest.Letter{}, []string{}
	for _, l := range m.newSummaries() {
		letters[l.To], got = l, append(got, l.To)
	}
	if slices.Sort(got); !slices.Equal(got, to) {
		m.t.Fatalf("at %s summaries went to %q, want %q", now, got, to)
	}
	return letters
}

func TestASummaryIsSentOnceAcrossInstancesAndRestarts(t *testing.T) {
	t.Parallel()
	const ann, week = "ann@clinic.example", 7 * 24 * time.Hour
	m := newMailRoom(t)
	m.subscribe(ann, m.north)
	m.instances = append(m.instances, apptest.Start(t, m.Beside))
	m.at(firstSummaryDue.Add(-time.Second))
	m.at(firstSummaryDue, ann)
	m.Stop()
	m.instances[0] = apptest.Start(t, m.Beside)
	m.at(firstSummaryDue.Add(time.Hour))
	if late := m.at(firstSummaryDue.Add(3*week), ann)[ann]; !strings.Contains(late.Body, "/reports?from=2026-03-23&to=2026-03-29") {
		t.Errorf("after downtime, the summary is not of the latest week:\n%s", late.Body)
	}
}

func TestASummaryCoversTheSitesThatItsReaderHasWhenItIsSent(t *testing.T) {
	t.Parallel()
	const moved, demoted, removed = "moved@clinic.example", "demoted@clinic.example", "removed@clinic.example"
	m := newMailRoom(t)
	for _, email := range []string{moved, demoted, removed} {
		m.subscribe(email, m.north, m.south)
	}
	wantStatus(t, "a move", m.it.post(m.pathOf(moved), formOf("role", "manager", "site", "north")), http.StatusSeeOther)
	wantStatus(t, "a demotion", m.it.post(m.pathOf(demoted), formOf("role", "staff", "site", "north")), http.StatusSeeOther)
	m.must(m.Accounts.RemoveUser(t.Context(), removed))
	l := m.at(firstSummaryDue, moved)[moved]
	if all := l.Subject + l.Body + l.HTML; !strings.HasPrefix(l.Subject, "Northside, ") || strings.Contains(all, "Southgate") {
		t.Errorf("%s\n%s", l.Subject, l.Body)
	}
}

func TestASummaryIsTriedAgainOnlyIfItSurelyDidNotGo(t *testing.T) {
	t.Parallel()
	const ann = "ann@clinic.example"
	m := newMailRoom(t)
	m.subscribe(ann, m.north)
	m.subscribe(alerttest.Unanswered, m.north)
	m.use(alerttest.NewMailbox(t, mail.StartTLS, "").Settings) // Its certificate is not trusted.
	m.at(firstSummaryDue)
	admin := m.nobody.bearing(m.AddToken("it", auth.Admin))
	wantWords(t, admin.get("/settings/alerts"), http.StatusOK, "is being tried again. The cause: the server's certificate")
	m.use(m.box.Settings)
	m.at(firstSummaryDue.Add(time.Second))
	m.at(firstSummaryDue.Add(time.Minute), ann, alerttest.Unanswered)
	m.at(firstSummaryDue.Add(2 * time.Hour))
	wantWords(t, admin.get("/settings/alerts"), http.StatusOK, "may not have arrived")
}

func TestSummariesKeepWithinAMailboxsRate(t *testing.T) {
	t.Parallel()
	m := newMailRoom(t)
	m.subscribe("ann@clinic.example", m.north)
	_, err := m.Pool.Exec(t.Context(), `INSERT INTO digest_sends SELECT id, 'week', '2026-02-23', n, 'sent', 1, $1 FROM users, generate_series(1, 20) n WHERE email = $2`,
		firstSummaryDue, itEmail)
	m.must(err)
	m.at(firstSummaryDue.Add(59 * time.Second))
	m.at(firstSummaryDue.Add(time.Minute), "ann@clinic.example")
}

var tagRuns = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)

func TestASummaryGivesTheReportsFiguresAndNoCaller(t *testing.T) {
	t.Parallel()
	m := newMailRoom(t)
	m.AddSource("main", "twilio", "token")
	m.Change(func(e *practice.Editor) error {
		m.north.Name = "North <b>side"
		return e.ChangeSite(t.Context(), m.north)
	})
	// Southgate lacks 10 February.
	_, err := m.Pool.Exec(t.Context(), `
		INSERT INTO calls (id, started_at, source_id, site_id, wait_s, inferred, settled, recovered, direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), '2026-01-31 00:30Z'::timestamptz + n * interval '1 hour', 1, s.id, n * 7 % 100, false, false, false, 'inbound', 'ended',
			(ARRAY['answered', 'answered', 'abandoned', 'answered', 'menu'])[1 + n % 5], '', '+1312555' || 1000 + n % 35, '', 'Reception', 'Priya', '{}'
		FROM generate_series(0, 31 * 24) n, sites s WHERE s.slug = 'north' OR n / 24 <> 10`)
	m.must(err)
	m.AddUser("both@clinic.example", auth.Manager, m.north, m.south)
	manager := m.nobody.signedInAs("both@clinic.example")
	send := func(period string) alerttest.Letter {
		t.Helper()
		wantStatus(t, "sending", manager.post("/account/summary/send", formOf("period", period)), http.StatusSeeOther)
		return m.newSummaries()[0]
	}

	month := send("month")
	want := fetch[struct {
		Inbound, Answered, Abandoned, Menu int64
		Level                              *float64 `json:"service_level"`
		Rate                               *float64 `json:"abandon_rate"`
		Wait                               *float64 `json:"mean_wait_s"`
	}](manager, "report?from=2026-02-01&to=2026-02-28")
	cells := html.UnescapeString(tagRuns.ReplaceAllString(month.HTML, "|"))
	for label, figure := range map[string]string{
		"Calls": "1,320", "Answered": spell.Count(want.Answered), "Hung up waiting": spell.Count(want.Abandoned), "Left in menu": spell.Count(want.Menu),
		"Answered within a minute": spell.Percent(want.Level), "Share who hung up waiting": spell.Percent(want.Rate), "Average wait": spell.Seconds(want.Wait),
	} {
		if !strings.Contains(month.Body, fmt.Sprintf("- %s: %s (", label, figure)) || !strings.Contains(cells, fmt.Sprintf("|%s|%s|", label, figure)) {
			t.Errorf("%s is not %s in both parts:\n%s", label, figure, month.Body)
		}
	}
	for _, part := range []string{month.Body, cells} {
		if found := regexp.MustCompile(`555|Priya`).FindString(strings.ReplaceAll(part, m.Public.String(), "")); found != "" || !strings.Contains(part, "North <b>side") {
			t.Errorf("it holds %q, or the site's name is not kept as text:\n%s", found, part)
		}
		if !strings.Contains(part, "The data has a gap") || !strings.Contains(part, "Southgate (1 open day)") || !strings.HasSuffix(month.Subject, "(the data has a gap)") {
			t.Errorf("it does not tell of the gap: %s\n%s", month.Subject, part)
		}
	}
	if link := m.Public.String() + "/reports?from=2026-02-01&to=2026-02-28"; !strings.Contains(month.Body, link) || !strings.Contains(month.HTML, html.EscapeString(link)) {
		t.Error("a part has no link to the report")
	}
	if found := regexp.MustCompile(`<(style|link|img|svg|script|div)\b|class=|display:`).FindString(month.HTML); found != "" {
		t.Errorf("mail programs drop or block %q", found)
	}
	if week := send("week"); strings.Contains(week.Subject+week.Body+week.HTML, "has a gap") {
		t.Errorf("a whole week is doubted:\n%s", week.Body)
	}
	wantWords(t, manager.post("/account/summary/send", formOf("period", "week")), http.StatusTooManyRequests, "wait a minute")
}

func TestAManagerChoosesASummaryAndTurnsItOff(t *testing.T) {
	t.Parallel()
	const ann, page = "ann@clinic.example", "/account/summary"
	m := newMailRoom(t)
	m.AddUser(ann, auth.Manager, m.north)
	manager := m.nobody.signedInAs(ann)
	wantWords(t, manager.post(page, formOf("month", "1", "month_day", "31", "month_hour", "7")), http.StatusBadRequest, "from the lists")
	wantStatus(t, "a choice", manager.post(page, formOf("week", "1", "week_day", "1", "week_hour", "7")), http.StatusSeeOther)
	wantWords(t, manager.get(page), http.StatusOK, "The next one goes on Monday 9 March at 07:00")
	wantWords(t, manager.get(page+"/preview?period=month"), http.StatusOK, "Northside, February 2026")
	wantWords(t, m.it.get("/settings/alerts"), http.StatusOK, "Weekly, on Monday at 07:00")
	wantStatus(t, "turning it off", manager.post(page, formOf("week", "1", "action", "off")), http.StatusSeeOther)
	m.at(firstSummaryDue)
}
