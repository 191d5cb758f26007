package phone

import "regexp"

// A code in front of a whole number, as hides our caller id, still makes a call.
var featureCode = regexp.MustCompile(`^(\*\*?\d{1,6}|prk\d+)$`)

// IsFeatureCode reports whether what was dialled is an order to the phone system, such as *801 to pick up a parked call.
func IsFeatureCode(dialled string) bool { return featureCode.MatchString(dialled) }
