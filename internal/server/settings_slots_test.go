package server_test

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"callvault/internal/sim/telnyxsim"
)

func TestTheGuidesDisplaceNothingAndEventStreamsCanBeFollowed(t *testing.T) {
	t.Parallel()
	const page = "/settings/sources/main"
	a, admin := startWithAdmin(t)
	address := a.AddSource("main", "twilio", "token")
	a.AddSource("trunk", "telnyx", telnyxsim.PublicKey(telnyxsim.Key("a key")))
	admin.wantText(page, "Never replace an address", "Leave its event filter")
	admin.wantText("/settings/sources/trunk", "Never replace an address", "Do not change the number formats")

	if sink := html.UnescapeString(admin.shown(page, `id="sink-command" class="command">`)); !strings.Contains(sink, `"destination":"`+address+`"`) {
		t.Errorf("the sink is made with %s", sink)
	}
	manual, err := os.ReadFile("../../docs/admins/providers/twilio.md")
	if err != nil {
		t.Fatal(err)
	}
	types := regexp.MustCompile(`com\.twilio\.([a-z.-]+)`).FindAllStringSubmatch(admin.shown(page, `id="subscription-command" class="command">`), -1)
	for _, match := range types {
		if !strings.Contains(string(manual), match[1]) {
			t.Errorf("the manual does not list %s", match[0])
		}
	}
	if len(types) == 0 {
		t.Error("the subscription has no types")
	}
}
