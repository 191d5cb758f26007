package doctor

import (
	"testing"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
)

func TestASourceWithAnAPIIsRealUnlessThatIsOnThisMachine(t *testing.T) {
	for address, want := range map[string]bool{"": true, "https://api.example.org": true, "http://127.0.0.1:9000": false, "http://LocalHost.": false, "http://[::1]": false} {
		s := source.Source{Credentials: source.Credentials{API: provider.API{URL: address, Secret: "secret"}}}
		if got := isReal(t.Context(), nil, s); got != want {
			t.Errorf("%q: real is %t", address, got)
		}
	}
}
