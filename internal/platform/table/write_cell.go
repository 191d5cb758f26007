package table

import (
	"math"
	"time"
)

// Cell is one typed value for a Workbook. The zero Cell is empty, which is how to write "not known".
type Cell struct {
	style  style
	text   string
	number float64
}

// style is a cell's place in the list of styles that stylesXML holds.
type style int

const (
	emptyStyle style = iota
	textStyle
	headerStyle
	intStyle
	decimalStyle
	percentStyle
	durationStyle
	dateStyle
	dateTimeStyle
	clockStyle
	boolStyle
)

const stylesXML = `<styleSheet xmlns="` + mainNamespace + `"><numFmts count="5">` +
	`<numFmt numFmtId="164" formatCode="0.0"/><numFmt numFmtId="165" formatCode="0.0%"/>` +
	`<numFmt numFmtId="166" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="167" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>` +
	`<numFmt numFmtId="168" formatCode="hh:mm"/></numFmts>` +
	`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
	`<fill><patternFill patternType="solid"><fgColor rgb="FFE8ECF1"/></patternFill></fill></fills>` +
	`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="11">` +
	`<xf numFmtId="0` + plainStyle +
	`<xf numFmtId="49` + plainStyle +
	`<xf numFmtId="49" fontId="1" fillId="2" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1"/>` +
	`<xf numFmtId="1` + plainStyle +
	`<xf numFmtId="164` + plainStyle +
	`<xf numFmtId="165` + plainStyle +
	`<xf numFmtId="46` + plainStyle +
	`<xf numFmtId="166` + plainStyle +
	`<xf numFmtId="167` + plainStyle +
	`<xf numFmtId="168` + plainStyle +
	`<xf numFmtId="0` + plainStyle +
	`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

const plainStyle = `" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`

// Text stays text, even when it is edited: it never runs as a formula, and a phone number keeps its digits.
func Text(text string) Cell {
	if text == "" {
		return Cell{}
	}
	return Cell{style: textStyle, text: text}
}

// Int is a whole number.
func Int[T ~int | ~int32 | ~int64](n T) Cell { return numeric(intStyle, float64(n)) }

// Bool is TRUE or FALSE, in the spreadsheet's own language.
func Bool(yes bool) Cell {
	if yes {
		return numeric(boolStyle, 1)
	}
	return numeric(boolStyle, 0)
}

// Decimal is stored in full, and shown to one place.
func Decimal(n float64) Cell { return numeric(decimalStyle, n) }

// Percent is a share from 0 to 1, shown like 48.5%.
func Percent(share float64) Cell { return numeric(percentStyle, share) }

// Duration is a length of time, shown like 0:02:05. A spreadsheet cannot show a negative one, so that is empty.
func Duration(d time.Duration) Cell {
	if d < 0 {
		return Cell{}
	}
	return numeric(durationStyle, d.Hours()/24)
}

// Clock is a time of day, given as the time since midnight, and shown like 08:30.
func Clock(sinceMidnight time.Duration) Cell { return numeric(clockStyle, sinceMidnight.Hours()/24) }

// Date is the day on which t falls in its own zone. The zero time is empty.
func Date(t time.Time) Cell {
	return moment(dateStyle, time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), time.DateOnly)
}

// DateTime is what a clock in t's own zone shows, to the second, since a workbook knows no zones. The zero time is empty.
func DateTime(t time.Time) Cell { return moment(dateTimeStyle, t, time.DateTime) }

// Optional is an empty cell for nil, and otherwise what cell makes of the value: Optional(rate, Percent).
func Optional[T any](value *T, cell func(T) Cell) Cell {
	if value == nil {
		return Cell{}
	}
	return cell(*value)
}

func moment(s style, t time.Time, layout string) Cell {
	const unixEpochDay, secondsADay = 25569, 24 * 60 * 60
	if t.IsZero() {
		return Cell{}
	}
	_, offset := t.Zone()
	days := unixEpochDay + float64(t.Unix()+int64(offset))/secondsADay
	if days < firstDay || days >= lastDay+1 {
		return Text(t.Format(layout)) // A spreadsheet has no such date.
	}
	return numeric(s, days)
}

func numeric(s style, n float64) Cell {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return Cell{}
	}
	return Cell{style: s, number: n}
}
