package templates

import (
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Stopwatch(-time.Second), "0:00"},
		{Stopwatch(7900 * time.Millisecond), "0:07"},
		{Stopwatch(3599 * time.Second), "59:59"},
		{Stopwatch(3723 * time.Second), "1:02:03"},
		{Span(59 * time.Second), "59 s"},
		{Span(90 * time.Second), "1 min 30 s"},
		{Span(time.Hour), "1 h"},
		{Span(61 * time.Minute), "1 h 1 min"},
		{Span(72 * time.Hour), "3 days"},
		{Count(999), "999"},
		{Count(1234567), "1,234,567"},
		{Percent(nil), ""},
		{Percent(new(0.0)), "0%"},
		{Percent(new(0.001)), "<1%"},
		{Percent(new(0.826)), "83%"},
		{Percent(new(0.999)), ">99%"},
		{Percent(new(1.0)), "100%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
