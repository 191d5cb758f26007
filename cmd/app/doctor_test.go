package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestDoctorsExitSaysWhetherAllIsWell(t *testing.T) {
	i := newInstall(t)
	out, err := i.command("doctor").CombinedOutput()
	if _, statErr := os.Stat(i.data); err == nil || statErr == nil || !strings.Contains(string(out), "callvault: something is wrong with data_folder, database;") {
		t.Fatalf("with no installation: %v, the folder gives %v:\n%s", err, statErr, out)
	}

	server := i.serve()
	defer func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}()
	if report := i.run("doctor"); strings.Contains(report, "FAIL") || !strings.Contains(report, "reaches this installation") {
		t.Errorf("with a server:\n%s", report)
	}
}
