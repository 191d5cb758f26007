package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSettingsFileIsTakenAsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "callvault.env")
	load := func(text string) error {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return loadSettings(path, nil)
	}
	want := map[string]string{"T_PLAIN": "pa$WORD#1=x", "T_QUOTED": "a b", "T_TWICE": "second", "T_SET": "from the shell", "T_OFF": ""}
	for name := range want {
		t.Setenv(name, "")
	}
	t.Setenv("T_SET", want["T_SET"])
	if err := load("#T_OFF=1\n\nT_PLAIN=pa$WORD#1=x\r\nT_QUOTED = \"a b\"\nT_TWICE=first\nT_TWICE='second'\nT_SET=from the file\n"); err != nil {
		t.Fatal(err)
	}
	for name, value := range want {
		if got := os.Getenv(name); got != value {
			t.Errorf("%s is %q, want %q", name, got, value)
		}
	}
	if err := load("# fine\na stray secret\n"); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a bad line gave %v", err)
	}
}
