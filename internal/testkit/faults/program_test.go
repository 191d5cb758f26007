//go:build linux

package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// The test binary serves as Callvault when this names the folder that it shares with the suite.
const asProgram = "CALLVAULT_FAULTS_SHARED"

const (
	// What the sender signs. Its requests go to an instance's own address, as a load balancer's would.
	publicURL = "https://calls.example.org"
	authToken = "the auth token"
	sharedKey = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
)

// The second source is made after the first backup.
var sourceNames = [2]string{"main", "later"}

// sourceOf is the source that a body is sent to, every time.
func sourceOf(body []byte) string { return sourceNames[sha256.Sum256(body)[0]%2] }

func TestMain(m *testing.M) {
	shared := os.Getenv(asProgram)
	if shared == "" {
		os.Exit(pgtest.Main(m))
	}
	if err := serve(shared); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func configure(databaseURL, dataDir string) app.Config {
	c := app.Defaults()
	c.DatabaseURL, c.DataDir, c.Key, c.Listen, c.PublicURL = databaseURL, dataDir, sharedKey, "127.0.0.1:0", publicURL
	return c
}

// serve is `callvault serve`, but for the clock and the traps. It tells its address on descriptor 3, and
// then one at which it gives the verdict that its boards get. The status API would judge afresh, and needs the database.
func serve(shared string) error {
	clock, err := openClock(filepath.Join(shared, "clock"))
	if err != nil {
		return err
	}
	c := configure(os.Getenv("DATABASE_URL"), os.Getenv("CALLVAULT_DATA"))
	c.Now, c.Providers = clock.now, provider.NewSet(trapped{shared: shared})
	a, err := app.Start(context.Background(), c)
	if err != nil {
		return err
	}
	verdicts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(a.Trust.Current().Banner(practice.Scope{All: true}))
	}))
	suite := os.NewFile(3, "suite")
	if _, err := io.WriteString(suite, a.Address+" "+verdicts.URL); err != nil {
		return err
	}
	if err := suite.Close(); err != nil {
		return err
	}
	return <-a.Failed()
}

// A trap is a field added to the end of a real webhook.
const (
	panicTrap = "&Trap=panic"
	pauseTrap = "&Trap=pause"
)

// The pause trap's file is armed by the suite, renamed by the worker that it catches, and removed to let that go.
const armedFile, caughtFile = "armed", "caught"

// trapped is the Twilio adapter with traps in its parser.
type trapped struct {
	twilio.Provider
	shared string
}

func (p trapped) Parse(e vault.Event) (provider.Parsed, error) {
	switch caught := filepath.Join(p.shared, caughtFile); {
	case bytes.HasSuffix(e.Body, []byte(panicTrap)):
		panic("a trap set by the fault suite")
	case bytes.HasSuffix(e.Body, []byte(pauseTrap)) && os.Rename(filepath.Join(p.shared, armedFile), caught) == nil:
		for exists(caught) {
			time.Sleep(5 * time.Millisecond)
		}
	}
	return p.Provider.Parse(e)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
