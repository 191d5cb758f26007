package twiliosim

import (
	"fmt"
	"net/url"
	"time"
)

const day = 24 * time.Hour

// span is what a request's filters on one time allow. A zero time is no bound.
type span struct{ from, before time.Time }

// readSpan reads the filters "name", "name>" and "name<".
func (s Switches) readSpan(query url.Values, name string) (span, error) {
	var allowed span
	for _, operator := range []string{"", ">", "<"} {
		text := query.Get(name + operator)
		if text == "" {
			continue
		}
		t, err := time.Parse(time.RFC3339, text)
		if err != nil {
			if t, err = time.Parse(time.DateOnly, text); err != nil {
				return span{}, fmt.Errorf("%s%s is not a date", name, operator)
			}
		}
		if s.DatesOnly || operator == "" {
			t = t.Truncate(day)
		}
		switch {
		case operator == "":
			allowed = span{t, t.Add(day)}
		case operator == ">":
			allowed.from = t
		case s.BeforeIsUpTo:
			allowed.before = t.Add(time.Nanosecond)
		default:
			allowed.before = t
		}
	}
	return allowed, nil
}

// holds reports whether t passes. A time that is not set yet passes no filter.
func (s span) holds(t time.Time) bool {
	return s == span{} || !t.IsZero() && !t.Before(s.from) && (s.before.IsZero() || t.Before(s.before))
}
