package setup

import (
	"net/url"
	"strings"
	"testing"
)

func TestAnAddressThatAProviderCannotUseIsExplained(t *testing.T) {
	for want, addresses := range map[string]string{
		"cannot reach": "http://127.0.0.1:8080 https://localhost https://[::1] https://0.0.0.0 https://192.168.1.20 https://[::ffff:10.0.0.1] " +
			"https://100.101.1.2 https://callvault https://Calls.Clinic.LOCAL. https://calls.home.arpa",
		"not encrypted": "http://calls.example.org http://203.0.113.7",
		"":              "https://calls.example.org https://calls.example.org:8443 https://local.example.org https://203.0.113.7",
	} {
		for address := range strings.FieldsSeq(addresses) {
			u, err := url.Parse(address)
			if err != nil {
				t.Fatal(err)
			}
			if got := AddressFault(u); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s: got %q, want %q", address, got, want)
			}
		}
	}
}
