package calllog

import (
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
)

// The most that a log may hold, besides the limits of any table.
const (
	MaxSize = table.MaxSize
	MaxRows = 500_000 // in all sheets
	MaxCell = 4 << 10 // bytes, in a column that is read

	// TitleLines is how far down a sheet the header may be.
	TitleLines = 50
)

// ErrTooLarge is returned for a log over MaxSize.
var ErrTooLarge = table.ErrTooLarge

var (
	errManyRows = refusal.TooLarge("the log holds more than %d rows, which is the limit: split it into smaller files", MaxRows)
	errLongCell = refusal.TooLarge("is longer than %d KiB, which is the limit for a cell: shorten it, and check that every quote is closed", MaxCell>>10)
)
