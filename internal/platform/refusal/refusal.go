// Package refusal is the one error that blames what was asked for, and whose
// words are safe to show. Every other error is a fault of ours or of the
// database, and a page or the API never quotes it.
package refusal

import (
	"errors"
	"fmt"
)

// Kind is the sort of refusal. The server turns it into a status.
type Kind int

// The kinds of refusal. Each has a constructor.
const (
	KindInvalid Kind = iota + 1
	KindNotFound
	KindConflict
	KindForbidden
	KindTooLarge
	KindTooMany
)

// Error is a refusal.
type Error struct {
	Kind Kind
	// Message says what is wrong and how to put it right. It is all that a page or the API
	// shows, so text that a caller wraps around the error reaches only a terminal or the log.
	Message string
	// Field names the form field at fault, if one is.
	Field string
	// cure is for someone at a terminal.
	cure string
}

func (e *Error) Error() string {
	if e.cure == "" {
		return e.Message
	}
	return e.Message + "; " + e.cure
}

// Invalid refuses input that breaks a rule.
func Invalid(format string, args ...any) *Error { return newError(KindInvalid, format, args...) }

// NotFound refuses a request for something that does not exist.
func NotFound(format string, args ...any) *Error { return newError(KindNotFound, format, args...) }

// Conflict refuses a sound request that the present state does not allow.
func Conflict(format string, args ...any) *Error { return newError(KindConflict, format, args...) }

// Forbidden refuses a request because of who made it.
func Forbidden(format string, args ...any) *Error { return newError(KindForbidden, format, args...) }

// TooLarge refuses input for its size. Trying the same input again cannot help.
func TooLarge(format string, args ...any) *Error { return newError(KindTooLarge, format, args...) }

// TooMany refuses a request that may succeed after a wait.
func TooMany(format string, args ...any) *Error { return newError(KindTooMany, format, args...) }

func newError(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// InField returns the refusal with the form field that is at fault.
func (e Error) InField(name string) *Error {
	e.Field = name
	return &e
}

// WithCommand returns the refusal with a cure that names a command or a flag, which pages leave out.
func (e Error) WithCommand(cure string) *Error {
	e.cure = cure
	return &e
}

// As finds the refusal in err, if there is one.
func As(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// Is reports whether err is a refusal of that kind.
func Is(err error, kind Kind) bool {
	e, ok := As(err)
	return ok && e.Kind == kind
}
