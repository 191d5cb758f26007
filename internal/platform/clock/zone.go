package clock

import (
	"os"
	"strings"
)

// MachineZone returns the name of this machine's zone, or "". Go's time.Local
// does not tell it.
func MachineZone() string {
	if name := os.Getenv("TZ"); name != "" {
		return strings.TrimPrefix(name, ":")
	}
	target, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(target, "zoneinfo/")
	return name
}
