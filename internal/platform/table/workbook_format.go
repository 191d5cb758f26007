package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// format is what a cell shows of its number. A workbook keeps dates, times and lengths as numbers of days.
type format struct {
	date, clock, seconds, fraction bool
	zeros                          int // the width of a format such as 00000000000, which keeps a number's leading zeros
}

// builtIn has the formats of dates and times that a workbook need not spell out.
var builtIn = map[int]string{
	14: "m/d/yy", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm", 19: "h:mm:ss", 20: "h:mm", 21: "h:mm:ss", 22: "m/d/yy h:mm",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
}

// literal finds what a format prints as it is, and its colours, conditions and locale.
var literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*[^\]hms][^\]]*\]|general|am/pm`)

func formatsOf(book *excelize.File) (formats []format) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	byID := map[int]format{}
	for id, code := range builtIn {
		byID[id] = parseFormat(code)
	}
	if book.Styles.NumFmts != nil {
		for _, custom := range book.Styles.NumFmts.NumFmt {
			byID[custom.NumFmtID] = parseFormat(custom.FormatCode)
		}
	}
	formats = make([]format, len(book.Styles.CellXfs.Xf))
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			formats[i] = byID[*style.NumFmtID]
		}
	}
	return formats
}

func parseFormat(code string) format {
	if len(code) <= 20 && strings.Trim(code, "0") == "" {
		return format{zeros: len(code)}
	}
	code, _, _ = strings.Cut(literal.ReplaceAllString(strings.ToLower(code), ""), ";")
	f := format{date: strings.ContainsAny(code, "dy"), seconds: strings.Contains(code, "s") || strings.Contains(code, "[m"), fraction: strings.Contains(code, "s.0")}
	f.clock = f.seconds || strings.Contains(code, "h")
	return f
}

const (
	// No length is as long as firstDay, and no date that is meant is as early.
	firstDay = 1000
	lastDay  = 2_958_465 // 31 December 9999
	// A spreadsheet keeps 15 digits, so a longer number is shown as the rounded one that it is.
	firstRounded = 1e15
)

// text writes a cell's number so that nothing of it is lost, whatever part of it the format shows.
func (f format) text(number string, from1904 bool) string {
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch isTime := (f.date || f.clock) && n >= 0 && n <= lastDay; {
	case err != nil:
		return number
	case isTime && n >= firstDay:
		day, _ := excelize.ExcelDateToTime(math.Floor(n), from1904) // Only a negative number fails.
		return f.dateText(day.Add(f.round(n - math.Floor(n))))
	case isTime && f.clock:
		return f.clockText(f.round(n))
	case math.Abs(n) >= firstRounded:
		return strconv.FormatFloat(n, 'E', -1, 64)
	case n == math.Trunc(n):
		return fmt.Sprintf("%0*d", f.zeros, int64(n))
	}
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// isoText is text for the rare workbook that stores dates as ISO 8601. They are a wall clock's, even with a Z.
func (f format) isoText(stored string) string {
	t, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(stored, "Z"))
	switch {
	case err != nil:
		return stored
	case t.Year() <= 1904:
		return t.Format(time.TimeOnly)
	}
	return f.dateText(t.Round(time.Millisecond))
}

func (f format) round(days float64) time.Duration {
	d := time.Duration(days * 24 * float64(time.Hour))
	if f.fraction {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Second)
}

func (f format) dateText(t time.Time) string {
	if !f.clock && t.Equal(t.Truncate(24*time.Hour)) {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999")
}

// clockText leaves out seconds that the cell neither has nor shows. Excel takes a CSV file's 2:05
// for hours and minutes, and this gives it back as it was written.
func (f format) clockText(d time.Duration) string {
	d = d.Round(time.Second)
	text := fmt.Sprintf("%d:%02d", d/time.Hour, d/time.Minute%60)
	if f.seconds || d%time.Minute != 0 {
		text += fmt.Sprintf(":%02d", d/time.Second%60)
	}
	return text
}
