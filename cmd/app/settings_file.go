package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"callvault/internal/app"
	"callvault/internal/platform/disk"
)

// serviceSettings is read by the installed service and by every command that
// works on its data, so that the two cannot disagree.
const serviceSettings = "/etc/callvault/callvault.env"

// BeforeResolve runs once kong has read the environment. The demo and any other
// data folder must not inherit the practice's database, key or public port.
func (s *settings) BeforeResolve(line *kong.Context) error {
	data, known := s.Data, []string{}
	for _, flag := range line.Model.Flags {
		known = append(known, flag.Envs...)
		if flag.Name == "data" {
			data = fmt.Sprint(line.FlagValue(flag))
		}
	}
	if standsAlone(line) || data != "" && filepath.Clean(data) != app.ServiceDataDir {
		return nil
	}
	if _, _, foreign := disk.OwnerFor(app.ServiceDataDir); foreign && line.Command() == "serve" {
		return errors.New(`under root, serve would leave files that the service cannot read; run "systemctl start callvault", or set CALLVAULT_DATA to another folder`)
	}
	if err := loadSettings(serviceSettings, known); err != nil {
		return err
	}
	return line.Reset()
}

// standsAlone reports whether a command has data of its own, so that the practice's settings must not be able to stop it.
func standsAlone(line *kong.Context) bool {
	return line.Command() == "demo" || line.Command() == "relay"
}

var settingLine = regexp.MustCompile(`^(\w+)\s*=\s*(?:"(.*)"|'(.*)'|(.*))$`)

// loadSettings sets the file's variables that are not set already. Values are
// taken as written: dotenv libraries would expand the $ in a password.
func loadSettings(path string, known []string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the service's settings; use sudo, or set CALLVAULT_DATA to a folder of your own: %w", err)
	}
	values := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := settingLine.FindStringSubmatch(line)
		if parts == nil {
			// The line is left out: it may hold a secret.
			return fmt.Errorf("%s, line %d: write NAME=value", path, i+1)
		}
		if strings.HasPrefix(parts[1], "CALLVAULT_") && !slices.Contains(known, parts[1]) {
			fmt.Fprintf(os.Stderr, "callvault: %s, line %d: %s is not a setting, and is ignored\n", path, i+1, parts[1])
		}
		values[parts[1]] = parts[2] + parts[3] + parts[4]
	}
	for name, value := range values {
		if os.Getenv(name) != "" || value == "" {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("%s: set %s: %w", path, name, err)
		}
	}
	return nil
}
