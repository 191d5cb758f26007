package twilio

import "testing"

func TestTaskRouterIsInTheAPIsRegion(t *testing.T) {
	for api, want := range map[string]string{
		"https://api.twilio.com":            "https://taskrouter.twilio.com",
		"https://api.dublin.ie1.twilio.com": "https://taskrouter.dublin.ie1.twilio.com",
		"https://api.example.org":           "https://api.example.org",
	} {
		if got := taskRouterAddress(api); got != want {
			t.Errorf("%s gives %s", api, got)
		}
	}
}
