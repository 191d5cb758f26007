package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/testkit/apptest"
)

func TestSimulatePlaysEveryPhoneProvider(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	key := telnyxsim.Key("a test")
	keyFile := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(keyFile, []byte(base64.StdEncoding.EncodeToString(key)+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	i.run("site", "add", "north", "--name", "Northside", "--tz", "UTC", "--hours", "always", "--number", "+12025550100")
	i.run("source", "add", "tx", "--provider", "telnyx", "--secret", telnyxsim.PublicKey(key))
	i.run("source", "add", "rc", "--provider", "ringcentral", "--secret", "token")
	server := i.serve()
	defer func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}()

	other := telnyxsim.Key("another")
	for given, want := range map[string]string{
		"": "needs --private-key", "c2hvcnQ=": "32 bytes", base64.StdEncoding.EncodeToString(other.Seed()): telnyxsim.PublicKey(other),
	} {
		if out, err := i.command("simulate", "--source", "tx", "--private-key="+given).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("the key %q gave %v: %s", given, err, out)
		}
	}
	i.run("simulate", "--source", "tx", "--speed", "0", "--private-key", "@"+keyFile)
	i.run("simulate", "--source", "tx", "--speed", "0", "--seed", "2", "--private-key", base64.StdEncoding.EncodeToString(key.Seed()))
	i.run("simulate", "--source", "rc", "--speed", "0", "--shuffle")

	directory, err := d.Directory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	north := report.Range{Sites: directory.InScope(practice.Scope{Sites: []int32{directory.Sites()[0].ID}})}
	apptest.Eventually(t, "three rushes to end at the site with known outcomes", func() bool {
		f, err := report.NewReader(d.Pool, time.Now).Figures(t.Context(), north)
		return err == nil && f.Inbound() == 3*sim.RushCalls && f.InProgress+f.Unknown == 0
	})
}
