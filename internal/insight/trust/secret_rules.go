package trust

import "time"

const secretNotice = 30 * 24 * time.Hour

// SecretReasons warns of a client secret whose last day, as YYYY-MM-DD, is near or past. use completes "the secret".
func SecretReasons(code Code, lastDay, use, cure string, now time.Time) []Reason {
	day, err := time.Parse(time.DateOnly, lastDay)
	if err != nil || day.Sub(now) > secretNotice {
		return nil
	}
	return []Reason{{Code: code, Since: now, Message: "The last day of the secret " + use + " is " + day.Format("2 January 2006") + ".", Remedy: "Replace it: " + cure + "."}}
}
