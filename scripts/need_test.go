package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// machine is a pretend computer: a copy of the script, and a PATH of stand-ins.
// Its package manager records the call, after which everything is installed.
type machine struct {
	t    *testing.T
	root string
}

const installs = `echo "${0##*/} $*" >>"$MACHINE/installed"`

func newMachine(t *testing.T, programs map[string]string) machine {
	t.Helper()
	m := machine{t: t, root: t.TempDir()}
	script, err := os.ReadFile("need")
	if err != nil {
		t.Fatal(err)
	}
	m.add("scripts/need", string(script))
	m.add("bin/tools/locate", `test -f "$MACHINE/installed"`)
	m.add("path/go", "")
	m.add("path/id", "echo 0")
	m.add("path/grep", "exit 1") // asked only whether this is Ubuntu
	for name, body := range programs {
		m.add("path/"+name, body)
	}
	for _, name := range []string{"sh", "env", "dirname"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		m.add("path/"+name, "exec '"+path+`' "$@"`)
	}
	return m
}

func (m machine) add(name, body string) {
	m.t.Helper()
	path := filepath.Join(m.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) need() (said, installed string, ok bool) { return m.needOnly("postgres", "chromium") }

func (m machine) needOnly(things ...string) (said, installed string, ok bool) {
	cmd := exec.Command(filepath.Join(m.root, "scripts/need"), things...)
	cmd.Env = []string{"PATH=" + filepath.Join(m.root, "path"), "MACHINE=" + m.root}
	out, err := cmd.CombinedOutput()
	record, _ := os.ReadFile(filepath.Join(m.root, "installed"))
	return string(out), string(record), err == nil
}

func TestNeedInstallsWhatIsMissingAndSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		programs map[string]string
		want     string
	}{
		"Debian": {map[string]string{"apt-get": installs}, "apt-get update\napt-get install -y postgresql chromium\n"},
		"Ubuntu": {map[string]string{"apt-get": installs, "grep": "", "snap": installs}, "apt-get update\napt-get install -y postgresql\nsnap install chromium\n"},
		"Arch":   {map[string]string{"pacman": installs}, "pacman -S --needed --noconfirm postgresql chromium\n"},
		"Alpine": {map[string]string{"apk": installs}, "apk add postgresql chromium\n"},
		"SUSE":   {map[string]string{"zypper": installs}, "zypper --non-interactive install postgresql-server chromium\n"},
		"macOS":  {map[string]string{"brew": installs, "id": "echo 501"}, "brew install postgresql@17 google-chrome\n"},
		"FedoraWithSudo": {
			map[string]string{"dnf": installs, "id": "echo 1000", "sudo": `[ "$1" = -n ] || exec "$@"`},
			"dnf install -y postgresql-server chromium\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.programs)
			if said, installed, ok := m.need(); !ok || installed != c.want || !strings.HasPrefix(said, "This needs PostgreSQL and Chromium") {
				t.Fatalf("succeeded: %v; ran:\n%s\nsaid:\n%s", ok, installed, said)
			}
			if said, installed, ok := m.need(); !ok || installed != c.want || said != "" {
				t.Fatalf("with nothing missing, succeeded: %v; ran:\n%s\nsaid:\n%s", ok, installed, said)
			}
		})
	}
}

func TestNeedExplainsWhenItCannotInstall(t *testing.T) {
	for name, c := range map[string]struct {
		programs map[string]string
		want     string
	}{
		"SudoWantsAPassword": {map[string]string{"dnf": installs, "id": "echo 1000", "sudo": "exit 1"}, "    sudo dnf install -y postgresql-server chromium\n"},
		"UbuntuWithoutSnap":  {map[string]string{"apt-get": installs, "grep": ""}, "CALLVAULT_CHROMIUM"},
		"NoPackageManager":   {nil, "no known package manager"},
		"TheInstallFails":    {map[string]string{"apk": "exit 1"}, "Could not install"},
		"ItIsStillMissing":   {map[string]string{"apk": ""}, "Even after installing"},
	} {
		t.Run(name, func(t *testing.T) {
			if said, installed, ok := newMachine(t, c.programs).need(); ok || installed != "" || !strings.Contains(said, c.want) {
				t.Fatalf("succeeded: %v; ran:\n%s\nsaid:\n%s", ok, installed, said)
			}
		})
	}
}

func TestNeedInstallsOnlyTheProgramThatIsMissing(t *testing.T) {
	m := newMachine(t, map[string]string{"openssl": "", "dnf": installs + `; /bin/cp "$MACHINE/path/openssl" "$MACHINE/path/curl"`})
	if said, installed, ok := m.needOnly("curl", "openssl"); !ok || installed != "dnf install -y curl\n" {
		t.Errorf("it installed %q, and said: %s", installed, said)
	}
}
