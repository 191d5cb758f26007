package generic

import (
	"strconv"
	"strings"
	"time"
)

// timeLayouts are RFC 3339, and the offsets that strftime and databases write.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"}

// parseTime takes only what names one instant. A time with no zone could be hours out, and would land on the wrong day.
func parseTime(text string) (time.Time, bool) {
	// Unix seconds from 2001 to 2286, which no date written as digits can be taken for.
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
		return time.UnixMilli(int64(seconds*1000 + 0.5)).UTC(), true
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil && !t.IsZero() {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}
