package layout

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"callvault/internal/provider/calllog"
)

// The words that stand for a cell with nothing in it, and for any other cell of a clue.
const (
	emptyWord  = "(empty)"
	filledWord = "(filled)"
	joiner     = " + "
)

func wordOf(text string) string {
	if word := clean(text); word != "" {
		return word
	}
	return emptyWord
}

// isNothing reports whether a cell is empty, or a length of zero.
func isNothing(text string) bool {
	if !strings.Contains(text, "0") || strings.ContainsAny(text, "123456789") {
		return text == ""
	}
	_, err := calllog.ParseSeconds(text)
	return err == nil || strings.Trim(strings.TrimSuffix(text, "ms"), "0:., ") == ""
}

// word is what a row says of its outcome or its direction.
func (m Mapping) word(c *calllog.Cells, field Field) string {
	var parts []string
	for _, column := range m.Columns[field] {
		parts = append(parts, wordOf(c.Text(column)))
	}
	if field == Outcome && m.Has(OutcomeClue) {
		if parts = append(parts, filledWord); isNothing(m.text(c, OutcomeClue)) {
			parts[len(parts)-1] = emptyWord
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return clean(strings.Join(parts, joiner))
}

func (m Mapping) text(c *calllog.Cells, field Field) string {
	if !m.Has(field) {
		return ""
	}
	return c.Text(m.Columns[field][0])
}

// Excel gives a date its midnight, and a time of day the first day of its calendar.
var dayZero = regexp.MustCompile(`^(1899-12-3[01]|190[04]-01-0[01]|1970-01-01)[ T]`)

// timeText joins a date and a time of day. It is empty if the time of day is.
func (m Mapping) timeText(c *calllog.Cells, field Field) string {
	text := m.text(c, field)
	if len(m.Columns[field]) < 2 {
		return text
	}
	clock := c.Text(m.Columns[field][1])
	if clockTime.MatchString(text) {
		text, clock = clock, text
	}
	if text == "" || clock == "" {
		return ""
	}
	if serialDay.MatchString(text) {
		day, _ := calllog.Options{Zone: time.UTC}.ParseTime(text + ".0") // The pattern has matched it.
		text = day.Format(time.DateOnly)
	}
	return midnight.ReplaceAllString(text, "") + " " + dayZero.ReplaceAllString(clock, "")
}

var clockLayouts = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}

// readTime reads a time. One with no date is on the day of start, or just past its midnight.
func readTime(opts calllog.Options, text string, start time.Time) (time.Time, error) {
	if text = dayZero.ReplaceAllString(text, ""); !clockTime.MatchString(text) {
		return opts.ParseTime(text)
	}
	if start.IsZero() {
		return time.Time{}, errors.New("has a time of day and no date: join the column of dates to it")
	}
	for _, layout := range clockLayouts {
		if clock, err := time.Parse(layout, strings.NewReplacer(" ", "", ".M.", "M").Replace(strings.ToUpper(text))); err == nil {
			const day = 24 * time.Hour
			sinceMidnight := func(t time.Time) time.Duration {
				return time.Duration(t.Hour()*3600+t.Minute()*60+t.Second()) * time.Second
			}
			// A time cut to the minute can be a little before the start.
			after := (sinceMidnight(clock) - sinceMidnight(start) + time.Minute + day) % day
			return start.Add(max(after-time.Minute, 0)), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a time of day: write it like 09:30:00", calllog.Quote(text))
}

var (
	inMinutes = regexp.MustCompile(`(?i)(^|[^a-z])min(ute)?s?($|[^a-z:])|(?-i:[a-z]Min(ute)?s$)`)
	inMillis  = regexp.MustCompile(`(?i)(^|[^a-z])(ms|msecs?|millis|milliseconds?)($|[^a-z])|(?-i:[a-z]Ms$)`)
)

// unitOf is what a plain number counts in a column of lengths, going by its header.
func unitOf(header string) time.Duration {
	switch {
	case inMillis.MatchString(header):
		return time.Millisecond
	case inMinutes.MatchString(header):
		return time.Minute
	default:
		return time.Second
	}
}

// namedNumber finds the number in `"Ann Lee" <2025550143>` and in `Ann Lee (2025550143)`.
var namedNumber = regexp.MustCompile(`[<(](\+?\d[\d -]*)[>)]$`)

func withoutName(text string) string {
	if m := namedNumber.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return text
}
