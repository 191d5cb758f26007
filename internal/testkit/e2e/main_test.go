// Package e2e tests the whole of Callvault from outside.
package e2e

import (
	"os"
	"testing"

	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
