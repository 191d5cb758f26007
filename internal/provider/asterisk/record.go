package asterisk

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

// recordColumns is the order of cdr_csv. Settings decide which of those after amaflags are there.
var recordColumns = []string{
	"accountcode", "src", "dst", "dcontext", "clid", "channel", "dstchannel", "lastapp", "lastdata", "start", "answer", "end",
	"duration", "billsec", "disposition", "amaflags", "uniqueid", "userfield", "peeraccount", "linkedid", "sequence",
}

// The places of the columns that both orders share, but for the first few.
const (
	channelAt = 5 + iota
	peerAt
	appAt
	dataAt
	startAt
	answerAt
	endAt
	durationAt
	billsecAt
	dispositionAt
	flagsAt
	uniqueIDAt
)

var dispositions = []string{"ANSWERED", "NO ANSWER", "BUSY", "FAILED", "CONGESTION", "CANCEL", "UNKNOWN"}

// inOrder returns a line's cells in the order of recordColumns, or nil if it is no record. The
// Master.csv of cdr_custom begins with the caller's name, and has its account code near the end.
func inOrder(cells []string) []string {
	isAt := func(place int) bool {
		return len(cells) > place+1 && slices.Contains(dispositions, strings.ToUpper(table.Clean(cells[place]))) && cells[place+1] != "" &&
			strings.Contains(cells[place-dispositionAt+channelAt], "/")
	}
	switch {
	case isAt(dispositionAt):
		return cells
	case isAt(dispositionAt - 1):
		return slices.Concat(cells[:4], cells[:1], cells[4:dispositionAt+1], cells[min(uniqueIDAt, len(cells)):])
	}
	return nil
}

func isRecord(cells []string) bool {
	return len(cells) <= len(recordColumns)+4 && inOrder(cells) != nil
}

// mendRecord finds the whole record at the end of a line that a cut one begins.
func mendRecord(row table.Row) [][]string {
	if isRecord(row.Cells) && table.Blank(row.Cells[min(len(row.Cells), len(recordColumns)):]) {
		return nil
	}
	if first, second := splitPair(row.Text); second != nil {
		return [][]string{first, second}
	}
	return nil
}

// splitPair parts two records that ran together. The first is nil unless it is whole.
func splitPair(line string) (first, second []string) {
	const longestPair = 4 << 10 // Asterisk writes no record of over 1 KiB.
	for i := len(line) - 1; i > 0 && len(line) <= longestPair; i-- {
		if line[i] != '"' {
			continue
		}
		// From its second cell on, a record of cdr_csv looks like one of cdr_custom, so only the first kind is looked for.
		if second = splitRecord(line[i:]); isRecord(second) && inOrder(second)[dispositionAt] == second[dispositionAt] {
			if first = splitRecord(line[:i]); len(first) != len(second) {
				first = nil
			}
			return first, second
		}
	}
	return nil, nil
}

// record is one line of Master.csv: one channel's time with one other, or with none.
// Its times are as the clock showed them, written as if in UTC.
type record struct {
	line                     int
	id                       string    // the call's, where the log has ids
	linked                   bool      // and it is a Linkedid, which every channel of the call shares
	uniqueID                 string    // its own channel's
	born                     time.Time // of that channel
	src, dst, context        string
	channel, peer, app, data string
	disposition, startText   string
	start, answer, end       time.Time
}

// isLeg reports whether the record is the far half of a Local channel, which rings a phone for another record.
func (r *record) isLeg() bool { return strings.HasSuffix(r.channel, ";2") }

// isFirst reports whether the record is known to be of the channel that began its call.
func (r *record) isFirst() bool { return r.linked && r.uniqueID == r.id }

var roundedID = regexp.MustCompile(`^(\d{9,10}|\d[.,]\d+E\+09)$`)

var groupedID = regexp.MustCompile(`^(\d)[., ](\d{3})[., ](\d{3})[., ](\d{3})\b`)

// plainID undoes what a spreadsheet does to an id that it takes for a quantity.
func plainID(id string) string {
	return strings.Replace(groupedID.ReplaceAllString(id, "$1$2$3$4"), ",", ".", 1)
}

func checkID(id string) error {
	if roundedID.MatchString(id) {
		return errors.New("the call's id was rounded by a spreadsheet: import the file as the phone system wrote it, without opening it")
	}
	return nil
}

func readRecord(c *calllog.Cells, opts calllog.Options) (*record, error) {
	r, err := parseRecord(c.Raw(), opts)
	if r != nil {
		r.line = c.Line()
	}
	return r, err
}

func parseRecord(written []string, opts calllog.Options) (*record, error) {
	cells := slices.Clone(inOrder(written))
	if cells == nil {
		return nil, calllog.ErrDamaged
	}
	for i, cell := range cells {
		cells[i] = table.Clean(cell)
	}
	r := &record{
		src: cells[1], dst: cells[2], context: strings.ToLower(cells[3]), channel: cells[channelAt], peer: cells[peerAt],
		app: strings.ToLower(cells[appAt]), data: cells[dataAt], disposition: strings.ToUpper(cells[dispositionAt]), startText: cells[startAt],
	}
	extra := cells[uniqueIDAt:]
	for len(extra) > 0 && extra[len(extra)-1] == "" {
		extra = extra[:len(extra)-1]
	}
	for i, cell := range extra {
		extra[i] = plainID(cell)
	}
	switch n := len(extra); {
	case n >= 3 && channelID.MatchString(extra[n-2]):
		r.id, r.linked = extra[n-2], true
	case n > 0 && channelID.MatchString(extra[0]):
		r.id = extra[0]
	case n > 0 && checkID(extra[0]) != nil && isNear(extra[0], r.startText, opts):
		return nil, checkID(extra[0])
	}
	if len(extra) > 0 {
		r.uniqueID, r.born = extra[0], cmp.Or(birthOf(extra[0]), birthOf(r.id))
	}
	return r, r.readTimes(cells, opts)
}

// isNear reports whether digits are the Unix time of about then. Otherwise they are a userfield, such as a phone number.
func isNear(digits, then string, opts calllog.Options) bool {
	seconds, _ := strconv.ParseFloat(digits, 64)
	t, err := opts.ParseWall(then)
	return err != nil || strings.Contains(digits, "E") || t.Sub(time.Unix(int64(seconds), 0)).Abs() < 24*time.Hour
}

func (r *record) readTimes(cells []string, opts calllog.Options) error {
	duration, err1 := strconv.ParseFloat(cells[durationAt], 64)
	billed, err2 := strconv.ParseFloat(cells[billsecAt], 64)
	if cmp.Or(err1, err2) != nil || cells[startAt] == "" || cells[endAt] == "" {
		return calllog.ErrDamaged
	}
	var err error
	for i, t := range []*time.Time{&r.start, &r.answer, &r.end} {
		if text := cells[startAt+i]; text != "" && err == nil {
			*t, err = opts.ParseWall(text)
		}
	}
	// When the clocks change in mid-call, only the lengths are right.
	if end := r.start.Add(time.Duration(duration) * time.Second); end.Sub(r.end).Abs() > time.Minute {
		if r.end = end; !r.answer.IsZero() {
			r.answer = end.Add(-time.Duration(billed) * time.Second)
		}
	}
	if err == nil && r.end.Before(r.start) {
		return calllog.ErrDamaged
	}
	return err
}
