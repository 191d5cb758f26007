package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

func (c *complaint) change(sql string, args ...any) {
	c.t.Helper()
	if _, err := c.Pool.Exec(c.t.Context(), sql, args...); err != nil {
		c.t.Fatal(err)
	}
}

func TestACallerIsNamedOnlyToSitesThatKnowThemAndAuditedByACall(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.importPatients()
	westfield := c.AddSite("west", "Westfield")
	west := stranger(t, c.App).bearing(c.AddToken("west", auth.Manager, westfield))
	search := func(who client) string {
		return strings.TrimPrefix(who.get("/caller?number=3125550177").header.Get("Location"), "/caller")
	}
	check := func(what string, who client, query string, named bool, subject string) {
		t.Helper()
		for _, path := range []string{"/caller", "/caller/export", "/caller/print", "/caller.csv"} {
			page := who.get(path + query).body
			if shows := path == "/caller" || path == "/caller/export"; strings.Contains(page, "Ann Lee") != (named && shows) {
				t.Errorf("%s: %s reads: %s", what, path, visibleWords(page))
			}
			var detail string
			if err := c.Pool.QueryRow(t.Context(), "SELECT detail FROM audit_log ORDER BY id DESC LIMIT 1").Scan(&detail); err != nil || !strings.HasPrefix(detail, subject) {
				t.Errorf("%s: %s is recorded as %q, want %q: %v", what, path, detail, subject, err)
			}
		}
	}
	const before, of = "&to=2026-03-03", "the caller of call "
	check("a stranger to the site", west, search(west), false, "a number with no calls")
	check("an empty period, by a call", c.oneSite, "?call="+recordID(c.rang[0])+before, true, of+recordID(c.rang[0]))
	check("an empty period, by a search", c.oneSite, search(c.oneSite)+before, true, of+recordID(c.rang[2]))

	id, actor := call.ID("twilio", c.rang[1].ID), callback.Actor{Name: "jo@example.org", Scope: practice.Scope{All: true}}
	if _, err := callback.NewService(c.Pool, c.clock.Now).HandOver(t.Context(), actor, id, callback.Recipient{SiteID: westfield.ID}, "Yours"); err != nil {
		t.Fatal(err)
	}
	check("a handed-over row", west, "?call="+id.String(), true, of+id.String())
	check("only notes", west, search(west), true, of+id.String())
	check("only notes, on other days", west, search(west)+before, true, of+id.String())
}

func TestACallersRecordIsIncompleteForDaysThatNothingSpeaksFor(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.keepOnlyPlantedIncidents(t)
	// South then has a call on the 1st, and North none before the 2nd.
	c.change("UPDATE calls SET started_at = '2026-03-01 12:00Z' WHERE id = $1", recordID(c.southAnswered))
	got := fetch[callerReply](c.manager, "caller?number=3125550177&to=2026-03-01")
	if gaps := fmt.Sprint(got.Gaps); got.Complete || !strings.Contains(gaps, "{north 2026-03-01 2026-03-01 no_data}") {
		t.Errorf("before one site's first call: complete %v with gaps %s", got.Complete, gaps)
	}
	c.change("UPDATE calls SET started_at = '2020-01-06 12:00Z' WHERE id = $1", recordID(c.northYesterday))
	got = fetch[callerReply](c.oneSite, "caller?number=3125550177&from=2019-01-01")
	if got.Complete || len(got.Gaps) == 0 || fmt.Sprint(got.Gaps[0]) != "{north 2019-01-01 2020-01-05 no_data}" {
		t.Errorf("before a long history: complete %v with gaps %v", got.Complete, got.Gaps)
	}
}

func TestAnUnreadEventLeavesItsDaysIncomplete(t *testing.T) {
	t.Parallel()
	c := newComplaint(t)
	c.keepOnlyPlantedIncidents(t)
	c.clock.Advance(24 * time.Hour)
	c.change(`INSERT INTO sweeps (source_id, cause, started_at, finished_at, from_at, to_at, listed, stored, recovered, corrected, error)
		SELECT id, 'manual', s.at, s.at, s.at - interval '24 hours', s.at - interval '23 hours', 1, 1, 0, 0, ''
		FROM sources, unnest('{2026-03-05 09:00Z, 2026-03-06 09:00Z}'::timestamptz[]) s (at) WHERE name = 'main'`)
	// The server takes a time so far ahead for a leap of its clock, and would make the event ready.
	c.change("CREATE TRIGGER skip BEFORE UPDATE ON pending FOR EACH ROW EXECUTE FUNCTION skip_row()")
	const wednesday, dead, waiting = "&from=2026-03-04&to=2026-03-04", "could not be read, so calls may be missing", "still waiting to be read"
	for i, test := range []struct {
		origin, received string
		lane             int
		replayed         bool
		want             string
	}{
		{"webhook", "2026-03-04 15:00Z", 2, false, dead},
		{"webhook", "2026-03-04 15:00Z", 0, false, waiting},
		{"webhook", "2026-03-05 00:10Z", 2, false, dead},
		{"webhook", "2026-03-05 09:00Z", 2, false, ""},
		{"webhook", "2026-03-03 15:00Z", 0, false, ""},
		{"webhook", "2026-03-04 15:00Z", 1, true, ""},
		{"sweep", "2026-03-05 09:00Z", 2, false, dead},
		{"sweep", "2026-03-06 09:00Z", 2, false, ""},
		{"import", "2026-03-05 09:00Z", 1, false, waiting},
	} {
		// No worker takes it, since it is not ready for years.
		c.change(`WITH cleared AS (DELETE FROM pending), e AS (
			INSERT INTO events (received_at, source_id, deliveries, event_key, origin, head, body)
			SELECT $1::text::timestamptz, id, 1, $2, $3, '', '' FROM sources WHERE name = 'main' RETURNING id)
			INSERT INTO pending (event_id, queued_at, ready_at, size, lane, was_done) SELECT id, $4, '2100-01-01Z', 0, $5, $6 FROM e`,
			test.received, fmt.Sprint("unread", i), test.origin, c.clock.Now(), test.lane, test.replayed)
		want := "false [{north 2026-03-04 2026-03-04 gap}]"
		if test.want == "" {
			want = "true []"
		}
		if got := fetch[callerReply](c.oneSite, "caller?number=3125550177"+wednesday); fmt.Sprint(got.Complete, got.Gaps) != want {
			t.Errorf("%+v: complete %v with gaps %v", test, got.Complete, got.Gaps)
		}
		for _, path := range []string{"/caller/print", "/caller.csv"} {
			file := c.oneSite.get(path + "?call=" + recordID(c.rang[0]) + wednesday).body
			if !strings.Contains(file, test.want) || strings.Contains(file, "Calls may be missing from this record") != (test.want != "") {
				t.Errorf("%+v: %s reads: %s", test, path, visibleWords(file))
			}
		}
	}
}
