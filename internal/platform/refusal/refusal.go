// Package refusal is the one error that blames what was asked for, and whose
// words are safe to show. Every other error is a fault of ours or of the
// database, and a page or the API never quotes it.
package refusal

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Kind is the sort of refusal. The server turns it into a status.
type Kind int

// The kinds of refusal. Each has a constructor.
const (
	KindInvalid Kind = iota + 1
	KindNotFound
	KindConflict
	KindForbidden
	KindGone
	KindTooLarge
	KindTooMany
)

// Error is a refusal.
type Error struct {
	Kind Kind
	// Message says what is wrong and how to put it right.
	Message string
	// Field names the form field or parameter at fault, if Message does not show which it is.
	Field string
	// Title heads a page that shows nothing but the refusal. Each kind has a default.
	Title string

	atTerminal string // in place of Words, where the cure is a command or a flag
	cause      error
}

// Words is all that a page or the API shows. Text that a caller wraps around
// the error reaches only a terminal or the log.
func (e *Error) Words() string {
	if e.Field == "" {
		return e.Message
	}
	return fmt.Sprintf("%.40s: %s", e.Field, e.Message)
}

func (e *Error) Error() string { return cmp.Or(e.atTerminal, e.Words()) }

func (e *Error) Unwrap() error { return e.cause }

// Invalid refuses input that breaks a rule.
func Invalid(format string, args ...any) *Error { return newError(KindInvalid, format, args...) }

// NotFound refuses a request for something that does not exist.
func NotFound(format string, args ...any) *Error { return newError(KindNotFound, format, args...) }

// Conflict refuses a sound request that the present state does not allow.
func Conflict(format string, args ...any) *Error { return newError(KindConflict, format, args...) }

// Forbidden refuses a request because of who made it.
func Forbidden(format string, args ...any) *Error { return newError(KindForbidden, format, args...) }

// Gone refuses a request for something that existed once.
func Gone(format string, args ...any) *Error { return newError(KindGone, format, args...) }

// TooLarge refuses input for its size. Trying the same input again cannot help.
// Its numbers are written as the manual writes them, such as 5,000.
func TooLarge(format string, args ...any) *Error {
	return &Error{Kind: KindTooLarge, Message: message.NewPrinter(language.English).Sprintf(format, args...)}
}

// TooMany refuses a request that may succeed after a wait.
func TooMany(format string, args ...any) *Error { return newError(KindTooMany, format, args...) }

func newError(kind Kind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: err.Error(), cause: errors.Unwrap(err)}
}

// From makes a refusal of the whole of err's text, which the caller knows to be safe to show.
// It is of the same kind as any refusal inside err, and otherwise invalid.
func From(err error) *Error {
	e := &Error{Kind: KindInvalid, Message: err.Error(), cause: err}
	if inner, ok := As(err); ok {
		e.Kind = inner.Kind
	}
	return e
}

// InField returns the refusal with the form field that is at fault.
func (e Error) InField(name string) *Error {
	e.Field = name
	return &e
}

// Titled returns the refusal with a heading of its own.
func (e Error) Titled(title string) *Error {
	e.Title = title
	return &e
}

// WithCommand returns the refusal with a cure that names a command or a flag, which pages leave out.
func (e Error) WithCommand(cure string) *Error {
	e.atTerminal = e.Words() + "; " + cure
	return &e
}

// WithCures is WithCommand for a refusal that is put right in another way on a page.
func (e Error) WithCures(onPage, command string) *Error {
	both := e.WithCommand(command)
	both.Message += "; " + onPage
	return both
}

// As finds the refusal in err, if there is one.
func As(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// Is reports whether err is a refusal of that kind.
func Is(err error, kind Kind) bool {
	e, ok := As(err)
	return ok && e.Kind == kind
}
