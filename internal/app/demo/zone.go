package demo

import (
	"os"
	"strings"
	"time"
)

// chooseZone puts the practice in the machine's own zone, so that its clocks
// agree with the visitor's. Just after midnight there, "today" would be empty,
// so the practice moves to where the day has had time to fill.
func chooseZone(now time.Time, preferred string) *time.Location {
	for _, name := range []string{preferred, "America/New_York", "America/Los_Angeles"} {
		zone, err := time.LoadLocation(name)
		if err != nil || name == "" || name == "Local" {
			continue
		}
		if now.Add(-buildUp).In(zone).Day() == now.In(zone).Day() {
			return zone
		}
	}
	return time.UTC
}

// machineZone returns the name of this machine's zone, or "". Go's time.Local
// does not tell it, and a site needs a name to store.
func machineZone() string {
	if name := os.Getenv("TZ"); name != "" {
		return strings.TrimPrefix(name, ":")
	}
	target, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(target, "zoneinfo/")
	return name
}
