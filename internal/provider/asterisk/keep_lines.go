package asterisk

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/platform/table"
	"callvault/internal/provider/asterisk/batch"
)

// KeepLine returns a log's line without what we do not use, and false if that is all of it.
func (a *Arrivals) KeepLine(kind batch.Kind, line string) (string, bool) {
	return keepLine(kind, line, func(r *record) bool { return r.dstIsKnown(a.numberOf(r.uniqueID)) })
}

func keepLine(kind batch.Kind, line string, keepsDst func(*record) bool) (string, bool) {
	if kind == batch.CDR {
		return keepRecord(line, keepsDst)
	}
	return keepQueueLine(line)
}

// shortValue is a length or a place in the queue.
var shortValue = regexp.MustCompile(`^\d{0,5}$`)

func keepQueueLine(line string) (string, bool) {
	const nameAt = 4
	// After a crash, a line that was cut short runs into the next.
	lines := splitQueueLine(table.Row{Text: line})
	if lines == nil || len(lines[len(lines)-1]) <= nameAt {
		return "", false
	}
	cells := lines[len(lines)-1]
	name, values := cells[nameAt], cells[nameAt+1:]
	if eventRules[name].ends == "" && name != "DID" && name != "ENTERQUEUE" {
		return "", false
	}
	for i, value := range values {
		isNumber := name == "DID" && i == 0 || name == "ENTERQUEUE" && i == 1
		isDialled := i == 0 && slices.Contains([]string{"EXITWITHKEY", "TRANSFER", "BLINDTRANSFER"}, name)
		if !isNumber && value != "LINK" && (isDialled || !shortValue.MatchString(value)) {
			values[i] = "-"
		}
	}
	return strings.Join(cells, "|"), true
}

func splitRecord(line string) []string {
	cells, _ := csv.NewReader(strings.NewReader(line)).Read()
	return cells
}

func keepRecord(line string, keepsDst func(*record) bool) (string, bool) {
	const accountAt, srcAt, dstAt, contextAt, nameAt = 0, 1, 2, 3, 4
	cells := splitRecord(line)
	if !isRecord(cells) {
		if _, cells = splitPair(line); cells == nil {
			return "", false
		}
	}
	cells = inOrder(cells)
	cells[accountAt], cells[nameAt] = "", ""
	for i := uniqueIDAt; i < len(cells); i++ {
		// The last is a counter, by which the Linkedid before it is found.
		if !channelID.MatchString(cells[i]) && (i != len(cells)-1 || i < uniqueIDAt+3) {
			cells[i] = ""
		}
	}
	cells[channelAt], cells[peerAt] = bareLocal(cells[channelAt]), bareLocal(cells[peerAt])
	r := record{
		src: cells[srcAt], dst: cells[dstAt], context: strings.ToLower(cells[contextAt]),
		channel: cells[channelAt], app: strings.ToLower(cells[appAt]), data: cells[dataAt],
	}
	if len(cells) > uniqueIDAt {
		r.uniqueID = cells[uniqueIDAt]
	}
	switch cells[dataAt] = ""; r.app {
	case "queue":
		cells[dataAt] = r.argument(0) + ",,,," + r.argument(4)
	case "dial":
		cells[dataAt] = bareTargets(r.argument(0)) + "," + r.argument(1)
	}
	if !keepsDst(&r) {
		cells[dstAt] = "s"
	}
	var kept strings.Builder
	w := csv.NewWriter(&kept)
	_ = w.WriteAll([][]string{cells}) // Memory does not fail.
	return strings.TrimSuffix(kept.String(), "\n"), true
}
