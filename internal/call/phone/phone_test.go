package phone_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call/phone"
)

func TestCallerIsANumberOrWithheld(t *testing.T) {
	for raw, want := range map[string]string{
		"+12025550143":                        "+12025550143",
		" +1-202-555-0143 ":                   "+12025550143",
		"sip:+12025550143@pbx.example.com;x":  "+12025550143",
		"sip:desk1@pbx.example.com":           "sip:desk1@pbx.example.com",
		"client:desk1":                        "client:desk1",
		"(202) 555-0143":                      "2025550143",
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

func TestEveryStandInIsWithheld(t *testing.T) {
	for _, raw := range []string{
		"+7378742833", "+2562533", "+8656696", "+86282452253", "266696687", "Restricted", "Unavailable", "Private", "+anonymous",
		"sip:anonymous@anonymous.invalid", "anonymous@anonymous.invalid", "0000000000", "+10000000000", "(000) 000-0000",
		"sip:0000000000@carrier.example", "sip:x@anonymous.invalid", "OUT OF AREA", "No Caller ID", "sip:Unknown_Caller@carrier.example",
	} {
		if !phone.IsWithheld(raw) || phone.Caller(raw) != "" {
			t.Errorf("%q is taken for a caller", raw)
		}
	}
	for _, raw := range []string{"0", "000", "1000", "+18005550000", "+442070000000", "client:private-desk"} {
		if phone.IsWithheld(raw) {
			t.Errorf("%q is taken for withheld", raw)
		}
	}
}

func TestOnlyAWholeNumberGainsACountryCode(t *testing.T) {
	for _, tt := range []struct{ address, country, dialled, complete string }{
		{"2025550143", "US", "+12025550143", "+12025550143"},
		{"12025550143", "US", "+12025550143", "+12025550143"},
		{"sip:2025550143@carrier.example", "US", "+12025550143", "+12025550143"},
		{"011442079460123", "US", "+442079460123", "+442079460123"},
		{"07700900123", "GB", "+447700900123", "+447700900123"},
		{"442079460123", "US", "", "+442079460123"},
		{"442079460123", "", "", "+442079460123"},
		{"202555016200", "US", "", ""},
		{"5550162", "US", "", ""},
		{"0255501620", "US", "", ""},
		{"0770090012", "GB", "", ""},
		{"5550162", "DE", "", ""},
		{"2025550143", "", "", ""},
		{"301", "US", "", ""},
	} {
		dialled, complete := phone.Dialled(tt.address, tt.country), phone.Complete(tt.address, tt.country)
		if dialled != cmp.Or(tt.dialled, tt.address) || complete != cmp.Or(tt.complete, tt.address) {
			t.Errorf("%+v: got %q and %q", tt, dialled, complete)
		}
	}
}

func TestCountryAgreesWithAFullParseForEveryCallingCode(t *testing.T) {
	for start := 100; start <= 999; start++ {
		number, want := fmt.Sprintf("+%d5550143", start), ""
		if parsed, err := phonenumbers.Parse(number, ""); err == nil {
			want = phonenumbers.GetRegionCodeForCountryCode(int(parsed.GetCountryCode()))
		}
		if got := phone.Country(number); got != want {
			t.Errorf("%s is in %q, want %q", number, got, want)
		}
	}
	for _, other := range []string{"", "+1", "+44", "2025550143", "+1 202 555 0143", "desk"} {
		if got := phone.Country(other); got != "" {
			t.Errorf("%q is in %q", other, got)
		}
	}
}
