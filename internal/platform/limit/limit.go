// Package limit is the refusal of input for its size, and the limits on JSON
// from a provider. Every other limit is with the code that reads that input.
package limit

import (
	"errors"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

type passedError struct{ text string }

func (e passedError) Error() string { return e.text }

// Passed returns the error for input that is past a limit. Its text names the
// limit, and has numbers as the manual writes them, such as 5,000.
func Passed(format string, numbers ...int) error {
	args := make([]any, len(numbers))
	for i, n := range numbers {
		args[i] = n
	}
	return passedError{message.NewPrinter(language.English).Sprintf(format, args...)}
}

// IsPassed reports whether err comes from Passed. Trying the same input again cannot help.
func IsPassed(err error) bool {
	_, passed := errors.AsType[passedError](err)
	return passed
}
