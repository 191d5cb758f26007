package server_test

import (
	"regexp"
	"strings"
	"testing"

	"callvault/internal/testkit/apptest"
)

// unaudited gives the reason for each route that takes a form and writes no line.
var unaudited = map[string]string{
	"POST /calls":          "it only leads to GET /calls, which is recorded",
	"POST /settings/audit": "it only leads to GET /settings/audit, which is recorded",
	"POST /caller":         "it only leads to GET /caller, which is recorded",
	"POST /notes":          "it only leads to GET /notes, which is recorded",
	"POST /vault":          "it only leads to GET /vault, which is recorded",
	"POST /idle":           "it reports a key or the pointer, several times a minute",
}

// showsCallers matches the addresses under which calls, call-backs and raw events are read.
var showsCallers = regexp.MustCompile(`^GET (/api/v1)?/(calls|caller|notes|callbacks|events)\b|^GET /vault(/\{id\})?$|\.csv$|/(raw|changes)$`)

func TestEveryRouteThatChangesOrShowsCallersIsAudited(t *testing.T) {
	t.Parallel()
	action := regexp.MustCompile(`^[a-z]+(\.[a-z_]+)+$`)
	for _, rt := range apptest.Start(t).Pages.Table() {
		takesForm := !strings.HasPrefix(rt.Pattern, "GET ") && rt.Pattern != "/"
		// A socket only keeps current a page whose opening was recorded.
		reads := showsCallers.MatchString(rt.Pattern) && !strings.HasSuffix(rt.Pattern, "/ws")
		switch reason := unaudited[rt.Pattern]; {
		case rt.Audit == "" && reason == "" && (takesForm || reads):
			t.Errorf(`%s: give the route an audit: "noun.verb", or a reason in unaudited`, rt.Pattern)
		case rt.Audit != "" && reason != "":
			t.Errorf("%s is audited, so take it out of unaudited", rt.Pattern)
		case rt.Audit != "" && !action.MatchString(rt.Audit):
			t.Errorf("%s: write the action %q as noun.verb", rt.Pattern, rt.Audit)
		}
	}
}
