package audit

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const detailMax = 500

var (
	// harmless has many digits and is no phone number: a call's id, a date, a time, an event's id.
	harmless = regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b` +
		`|\b20\d\d-[01]\d-[0-3]\d(T[0-9:]{8}Z?|\b)|\b[0-2]\d:[0-5]\d\b|\bevents?[ /]\d{1,9}($|[,;/]| [a-z])`)
	phoneLike  = regexp.MustCompile(`\+?\(?\p{Nd}([ ()./_\p{Pd}]{0,3}\p{Nd}){6,}`)
	secretLike = regexp.MustCompile(`\b(cv|whsec)_[\w+/=]+|\b[0-9a-f]{32,}\b`)
)

// Name is an account's name as the log has it. One that holds a long number loses
// it, and gains a tag that tells it from others but is too short to give the number away.
func Name(account string) string {
	scrubbed := Scrub(account)
	if scrubbed == account {
		return account
	}
	sum := sha256.Sum256([]byte(account))
	return fmt.Sprintf("%s #%x", scrubbed, sum[:2])
}

// Scrub makes text fit for the log: one short line, without seven digits in a
// row or the shape of a secret. Details are written to hold neither, and this
// catches what someone puts into a name.
func Scrub(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	}), " ")
	text = secretLike.ReplaceAllString(text, "[secret]")

	var out strings.Builder
	var done int
	for _, kept := range append(harmless.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		out.WriteString(phoneLike.ReplaceAllString(text[done:kept[0]], "[number]"))
		out.WriteString(text[kept[0]:kept[1]])
		done = kept[1]
	}
	if letters := []rune(out.String()); len(letters) > detailMax {
		return string(letters[:detailMax-1]) + "…"
	}
	return out.String()
}
