// Package e2e tests the whole of Callvault from outside.
package e2e

import (
	"os"
	"testing"

	"callvault/internal/testkit/browsertest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	closeBrowser := browsertest.Keep()
	code := pgtest.Main(m)
	closeBrowser()
	os.Exit(code)
}
