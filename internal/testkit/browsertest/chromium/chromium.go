// Package chromium finds a browser for the tests. It stands apart from
// browsertest so that the install script can ask without building chromedp.
package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var candidates = []string{
	"chromium",
	"chromium-browser",
	"google-chrome-stable",
	"google-chrome",
	"/opt/google/chrome/chrome",
	"/snap/bin/chromium",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Find returns the path of a Chromium or Chrome that runs.
func Find() (string, error) {
	if chosen := os.Getenv("CALLVAULT_CHROMIUM"); chosen != "" {
		path, err := working(chosen)
		if err != nil {
			return "", fmt.Errorf("CALLVAULT_CHROMIUM does not name a browser that runs; correct or unset it: %w", err)
		}
		return path, nil
	}
	for _, candidate := range candidates {
		if path, err := working(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chromium or Chrome was found; run `make test`, which installs one, or set CALLVAULT_CHROMIUM to its path")
}

// working runs the program, because on Ubuntu chromium-browser can be a stub
// that only asks for the snap to be installed.
func working(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	out, err := exec.Command(path, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w", path, err)
	}
	if strings.TrimSpace(string(out)) == "" {
		return "", fmt.Errorf("%s does not tell its version", path)
	}
	return filepath.Abs(path)
}
