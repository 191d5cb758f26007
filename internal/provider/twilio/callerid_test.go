package twilio_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"testing"
	"time"

	"callvault/internal/call"
	pt "callvault/internal/testkit/providertest"
)

func TestAForwarderThatShowsOurOwnNumberLeavesNobodyToDial(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/twilio-own-number-as-caller.json")
	var callbacks []map[string]any
	if err == nil {
		err = json.Unmarshal(text, &callbacks)
	}
	if err != nil {
		t.Fatal(err)
	}
	var bodies []string
	for _, callback := range callbacks {
		fields := url.Values{}
		for name, value := range callback {
			fields.Set(name, fmt.Sprint(value))
		}
		bodies = append(bodies, fields.Encode())
	}

	p := suite.OpenPractice(t, time.Date(2026, 3, 2, 16, 0, 0, 0, time.UTC), pt.Line, "+12025550102", pt.Phone1)
	const hangUps = 8 // The callbacks of the third call, which would clear a row, come afterwards.
	p.Deliver(1, bodies[:hangUps]...)
	if owed := p.Owed(); len(owed) > 0 {
		t.Errorf("owed a call: %v", owed)
	}
	p.Deliver(2, bodies[hangUps:]...)
	withheld := map[call.Outcome]int{}
	for _, c := range p.Calls() {
		if withheld[c.Outcome]++; c.From != "" || c.Direction != call.Inbound {
			t.Errorf("got %+v", c.Call)
		}
	}
	if withheld[call.Abandoned] != 2 || withheld[call.Answered] != 1 {
		t.Errorf("got %v", withheld)
	}
}
