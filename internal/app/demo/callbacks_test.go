package demo_test

import (
	"strings"
	"testing"

	"callvault/internal/app/demo"
	"callvault/internal/testkit/apptest"
)

func awaitClosedCallbacks(t *testing.T, d *demo.Demo) {
	t.Helper()
	apptest.Eventually(t, "the desks to have closed call-backs", func() bool {
		return strings.Contains(get(t, d, "/callbacks/closed"), "Spoke to them")
	})
}
