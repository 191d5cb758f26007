package table

import (
	"fmt"

	"callvault/internal/platform/refusal"
)

// The most that a file may hold.
const (
	MaxSize    = 256 << 20 // bytes of text once unzipped, of a workbook, and of the text in a workbook's cells
	MaxRow     = 1 << 20   // bytes in a line, or in a row whose quoted cells run over several
	MaxColumns = 16_384    // as many as a spreadsheet has

	MaxUnpacked      = 512 << 20 // bytes in all of a workbook's parts
	MaxSharedStrings = 128 << 20 // bytes in the part that holds its text
	maxSharedText    = 64 << 20  // bytes of text in that part, which stay in memory
	maxDescription   = 4 << 20   // bytes in each part that lists its sheets or styles
	maxSheets        = 256
	maxParts         = 10_000
	maxMerges        = 500_000 // ranges that span rows, in all sheets

	// maxRows counts blank rows too, and is above the million that a spreadsheet may save.
	maxRows = 2_000_000
	// maxLines leaves room for cells of several lines, and refuses a file of line ends long before MaxSize would.
	maxLines = 4 * maxRows
)

// ErrTooLarge is returned for a file over MaxSize.
var ErrTooLarge = refusal.TooLarge("the file holds more than %d MiB of text, which is the limit: split it into smaller files", MaxSize>>20)

var (
	errManyRows    = refusal.TooLarge("with its blank ones the file holds more than %d rows, which is the limit: delete those", maxRows)
	errLongRow     = refusal.TooLarge("the row is longer than %d MiB, which is the limit: check that the file is CSV, and that every quote is closed", MaxRow>>20)
	errManyColumns = refusal.TooLarge("the row has more than %d cells, which is the limit: delete the columns that are not needed", MaxColumns)

	errUnpacked      = refusal.TooLarge("the workbook unpacks to more than %d MiB, which is the limit: split it, or save it as CSV", MaxUnpacked>>20)
	errSharedStrings = refusal.TooLarge("the workbook's table of text is over %d MiB, which is the limit: split it, or save it as CSV", MaxSharedStrings>>20)
	errSharedText    = refusal.TooLarge("the workbook holds more than %d MiB of different texts, or %d of them, which is the limit: split it, or save it as CSV", maxSharedText>>20, maxSharedEntries)
	errDescription   = refusal.TooLarge("the workbook's list of sheets or styles is over %d MiB, which is the limit: save it as CSV", maxDescription>>20)
	errManyParts     = refusal.TooLarge("the workbook has more than %d sheets or %d parts, which is the limit: split it", maxSheets, maxParts)
	errManyMerges    = refusal.TooLarge("the workbook has more than %d merged cells, which is the limit: split it", maxMerges)
	errLongCell      = refusal.TooLarge("a cell or a row is longer than %d MiB, which is the limit: shorten it", MaxRow>>20)
)

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
