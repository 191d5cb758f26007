package doctor

import (
	"fmt"

	"callvault/internal/practice"
)

// checkZones gives a line for each site whose zone is wrong. The directory is nil if it could not be read.
func checkZones(directory *practice.Directory) (findings []Finding) {
	const check = "time_zones"
	if directory == nil {
		return []Finding{found(check, Skipped, needsDatabase)}
	}
	for _, site := range directory.Sites() {
		if warning := site.ZoneWarning(); warning != "" {
			findings = append(findings, found(check, Failed, warning, fmt.Sprintf(`Run "callvault site change %s --tz ZONE".`, site.Slug)))
		}
	}
	if findings == nil {
		return []Finding{found(check, OK, "No site has an unknown zone, or a shorthand such as EST.")}
	}
	return findings
}
