package phone_test

import (
	"testing"

	"callvault/internal/phone"
)

func TestCallerIsANumberOrWithheld(t *testing.T) {
	for raw, want := range map[string]string{
		"+12025550143":                        "+12025550143",
		" +1-202-555-0143 ":                   "+12025550143",
		"sip:+12025550143@pbx.example.com;x":  "+12025550143",
		"sip:desk1@pbx.example.com":           "sip:desk1@pbx.example.com",
		"client:desk1":                        "client:desk1",
		"301":                                 "301",
		"":                                    "",
		"Anonymous":                           "",
		"WIRELESS CALLER":                     "",
		"+266696687":                          "",
		"sip:anonymous@anonymous.invalid":     "",
		"sip:Restricted@carrier.example:5060": "",
	} {
		if got := phone.Caller(raw); got != want {
			t.Errorf("Caller(%q) = %q, want %q", raw, got, want)
		}
	}
}
