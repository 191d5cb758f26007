package auth

import "fmt"

// RefusedError blames what was asked for, and not the database. Its reason is safe to show.
type RefusedError struct {
	Reason string
	// command is the cure for someone at a terminal.
	command string
}

func (e *RefusedError) Error() string {
	if e.command == "" {
		return e.Reason
	}
	return e.Reason + "; " + e.command
}

func refuse(format string, args ...any) *RefusedError {
	return &RefusedError{Reason: fmt.Sprintf(format, args...)}
}

func (e *RefusedError) curedBy(command string) *RefusedError {
	e.command = command
	return e
}
