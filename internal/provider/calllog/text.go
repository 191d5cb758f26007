package calllog

// Text returns a cell that a spreadsheet will show and never run, for other exports than a call log.
func Text(cell string) string { return guard(cell) }
