package chromium

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func script(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindPassesOverASnapStub(t *testing.T) {
	dir := t.TempDir()
	script(t, dir, "chromium-browser", "echo 'install the snap' >&2; exit 1")
	want := script(t, dir, "google-chrome", "echo Google Chrome 150")
	t.Setenv("PATH", dir)
	t.Setenv("CALLVAULT_CHROMIUM", "")
	if got, err := Find(); err != nil || got != want {
		t.Fatalf("Find() = %q, %v; want %q", got, err, want)
	}
}

func TestFindObeysTheSetting(t *testing.T) {
	want := script(t, t.TempDir(), "my browser", "echo Chromium 150")
	t.Setenv("CALLVAULT_CHROMIUM", want)
	if got, err := Find(); err != nil || got != want {
		t.Fatalf("Find() = %q, %v; want %q", got, err, want)
	}
	t.Setenv("CALLVAULT_CHROMIUM", want+" missing")
	if _, err := Find(); err == nil || !strings.Contains(err.Error(), "CALLVAULT_CHROMIUM") {
		t.Fatalf("a wrong setting gave %v", err)
	}
}
