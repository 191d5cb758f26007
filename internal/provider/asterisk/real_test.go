//go:build asterisk

package asterisk_test

import (
	"flag"
	"path/filepath"
	"testing"

	"callvault/internal/testkit/asterisktest"
)

var record = flag.Bool("record", false, "replace the recordings with this run's")

// TestRealAsterisk is what make test-asterisk runs.
func TestRealAsterisk(t *testing.T) {
	for _, name := range asterisktest.Names {
		t.Run(name, func(t *testing.T) {
			r := asterisktest.Record(t, name)
			if *record && !t.Failed() {
				if err := r.Save(filepath.Join("../../testkit/asterisktest/testdata", name)); err != nil {
					t.Fatal(err)
				}
			}
			checkRecording(t, r)
		})
	}
}
