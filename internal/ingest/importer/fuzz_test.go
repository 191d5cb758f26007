package importer_test

import (
	"strings"
	"testing"

	"callvault/internal/ingest/importer"
	"callvault/internal/practice"
)

// Any file is either refused or taken, and never brings the server down.
func FuzzCheck(f *testing.F) {
	for _, name := range []string{"callvault", "ringcentral", "twilio"} {
		f.Add(strings.NewReplacer("north", "", "south", "").Replace(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := importer.Check(strings.NewReader(text), newYork, &practice.Directory{}); (file == nil) == (err == nil) {
			t.Errorf("gave %v and %v", file, err)
		}
	})
}
