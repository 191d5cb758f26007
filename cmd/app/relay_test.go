package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"callvault/internal/provider/standard"
	"callvault/internal/testkit/amitest"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func TestTheRelayTakesSecretsFromFilesAndVariablesAndMakesNoDatabase(t *testing.T) {
	i, pbx := newInstall(t), amitest.Start(t)
	var state atomic.Value
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		state.Store(vault.ParseHeartbeat(body).State)
		_, _ = io.WriteString(w, "{}")
	}))
	defer hook.Close()
	secretFile := filepath.Join(t.TempDir(), "secret.txt")
	if err := os.WriteFile(secretFile, []byte(amitest.Secret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	relay := i.command("relay", "--to", hook.URL+"/hooks/asterisk/pbx", "--ami", pbx.Address, "--ami-user", amitest.User, "--ami-secret", "@"+secretFile)
	relay.Env, relay.Stderr = append(relay.Env, "CALLVAULT_RELAY_SECRET="+standard.NewSecret()), t.Output()
	if err := relay.Start(); err != nil {
		t.Fatal(err)
	}
	apptest.Eventually(t, "a heartbeat", func() bool { return state.Load() == vault.RelayCurrent })
	_ = relay.Process.Signal(syscall.SIGTERM)
	if err := relay.Wait(); err != nil || state.Load() != vault.RelayStopped {
		t.Errorf("it ended with %v, and its last word was %v", err, state.Load())
	}
	if made, err := os.ReadDir(i.data); err != nil || len(made) != 1 || made[0].Name() != "relay" {
		t.Errorf("its data folder holds %v: %v", made, err)
	}
}
