package practice

import (
	"slices"
	"testing"

	"callvault/internal/call"
	"callvault/internal/practice/practicedb"
)

func TestAnIDWithNoNameGetsAReadableStandIn(t *testing.T) {
	d := &Directory{}
	for id, want := range map[string]string{
		"": "", "+12025550111": "Phone ending 0111", "101": "Extension 101", "62283416004": "Phone ending 6004",
		"sip:desk.2@pbx.example.com:5060;transport=tls": "desk.2", "SIPS:101@10.0.0.4": "Extension 101", "sip:jo:secret@pbx": "jo",
		"sip:+12025550111@pbx.example.com;user=phone": "Phone ending 0111", `"Desk" <sip:desk@pbx>`: "desk", "sip:": "Phone",
		"client:reception": "reception", "desk@pbx.example.com": "desk", "PJSIP/204": "Extension 204", "Local/204@from-queue/n": "Extension 204",
		"WK0123456789abcdef0123456789abcdef": "Phone ending cdef",
		"Front desk":                         "Front desk", "Zoë O’Neill": "Zoë O’Neill", "Desk 1 / Desk 2": "Desk 1 / Desk 2", "Jo @ reception": "Jo @ reception",
	} {
		if got := d.StaffName(id); got != want {
			t.Errorf("staff %q is shown as %q, want %q", id, got, want)
		}
	}
	for id, want := range map[string]string{
		"QU0123456789abcdef0123456789ab3f2a": "Queue ending 3f2a", "7c9e6679-7425-40de-944b-e07fc1f90ae7": "Queue ending 0ae7",
		"600": "Queue 600", "Repeat prescriptions": "Repeat prescriptions", "faced": "faced",
	} {
		if got := d.QueueName(id); got != want {
			t.Errorf("queue %q is shown as %q, want %q", id, got, want)
		}
	}
}

func TestStandInsThatWouldBeAlikeAreToldApart(t *testing.T) {
	want := map[string]string{
		"+12025550111": "Phone +12025550111", "+13035550111": "Phone +13035550111", "+12025550112": "Phone ending 0112",
		"sip:101@north.example": "Extension 101 (north.example)", "sip:101@south.example": "Extension 101 (south.example)", "101": "Extension 101",
		"client:jo": "jo (app)", "jo": "jo",
	}
	var ids []string
	for id := range want {
		ids = append(ids, id, id)
	}
	names := (&Directory{}).Names(StaffNames).Among(ids)
	for id, name := range want {
		if got := names.Of(id); got != name {
			t.Errorf("%q is shown as %q, want %q", id, got, name)
		}
	}
}

func TestOwnNamesWinAndJoinPhonesIntoOnePerson(t *testing.T) {
	d := &Directory{extensions: map[string]extension{
		"4001": {Extension: call.Extension{Name: "Desk A"}}, "4002": {Extension: call.Extension{Name: "Desk B"}},
	}}
	names := d.buildNames(StaffNames, []practicedb.NameListRow{
		{Kind: "staff", ID: "Desk A", OwnName: "Lead"}, {Kind: "staff", ID: "sip:a@pbx", OwnName: "Lead", ListedName: "Spare"},
		{Kind: "staff", ID: "sip:b@pbx", ListedName: "Desk B"}, {Kind: "queue", ID: "sip:c@pbx", OwnName: "Lead"},
	})
	for key, want := range map[string][]string{
		"Lead": {"4001", "Desk A", "sip:a@pbx", "Lead"}, "Desk B": {"4002", "sip:b@pbx", "Desk B"}, "sip:c@pbx": {"sip:c@pbx"}, "Desk A": {},
	} {
		if got := names.IDs(key); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", key, got, want)
		}
		for _, id := range want {
			if got := names.Group(id); got != key {
				t.Errorf("%s belongs to %q, want %q", id, got, key)
			}
		}
	}
}
