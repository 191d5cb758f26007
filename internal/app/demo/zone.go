package demo

import "time"

// Between these hours a practice has a morning behind it, and is still busy.
const dayShownFrom, dayShownUntil = 11, 18

// standInZones are never more than four hours apart, so it is the afternoon in one of them.
var standInZones = []string{
	"America/New_York", "America/Los_Angeles", "Europe/London", "Australia/Sydney", "Pacific/Honolulu", "Pacific/Auckland",
	"America/Sao_Paulo", "Europe/Helsinki", "Asia/Dubai", "Asia/Kolkata", "Asia/Singapore",
}

// chooseZone puts the practice in the machine's own zone, so that its clocks agree with the
// visitor's. At night or early there, it moves to where a working day has had time to fill.
func chooseZone(now time.Time, preferred string) *time.Location {
	for _, name := range append([]string{preferred}, standInZones...) {
		zone, err := time.LoadLocation(name)
		if err != nil || name == "" || name == "Local" {
			continue
		}
		if hour := now.In(zone).Hour(); hour >= dayShownFrom && hour < dayShownUntil {
			return zone
		}
	}
	return time.UTC
}
