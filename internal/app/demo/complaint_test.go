package demo_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"callvault/internal/app/demo"
	"callvault/internal/testkit/apptest"
)

func awaitComplaintsVoicemail(t *testing.T, d *demo.Demo) {
	t.Helper()
	type listed struct{ ID, Outcome string }
	var id string
	apptest.Eventually(t, "the complaint's voicemail", func() bool {
		var caller struct{ Calls []listed }
		if err := json.Unmarshal([]byte(get(t, d, "/api/v1/caller?number=3015550177")), &caller); err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(caller.Calls, func(c listed) bool { return c.Outcome == "voicemail" })
		if i >= 0 {
			id = caller.Calls[i].ID
		}
		return i >= 0
	})
	// The carrier gets the message just after the call is stored.
	apptest.Eventually(t, "that voicemail to play", func() bool {
		_, page := answer(t, d, "/calls/"+id+"/voicemail")
		return strings.Contains(page, "<audio")
	})
	if get(t, d, "/calls/"+id+"/voicemail/audio") == "" {
		t.Error("the complaint's voicemail has no sound")
	}
}
