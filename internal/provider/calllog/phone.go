package calllog

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/text/width"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

var (
	scientific  = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+?\d+$`)
	asQuantity  = regexp.MustCompile(`^(?:(\d{7,})[.,]00?|(\d{1,3}(?:,\d{3}){2,})(?:\.00?)?)$`)
	dialled     = regexp.MustCompile(`^\+?\d+$`)
	punctuation = strings.NewReplacer("(0)", "", " ", "", "-", "", ".", "", "(", "", ")", "")
)

// Unpunctuated drops the spaces and marks with which people write a phone number.
func Unpunctuated(number string) string { return punctuation.Replace(number) }

// IsDialled reports whether text is digits alone, with or without a plus.
func IsDialled(text string) bool { return dialled.MatchString(text) }

// writtenWhole finds a number as no spreadsheet leaves one that it took for a quantity.
var writtenWhole = regexp.MustCompile(`\+\d[\d ().-]{7}|\(\d{3}\) \d{3}-`)

// ParsePhone returns a number as E.164, and a withheld one as "". An extension, a SIP address without a number, and digits
// that make no whole number, such as a misdial, stay as they are. Its errors never quote the number.
func (o Options) ParsePhone(text string) (string, error) {
	if text = width.Fold.String(text); phone.IsWithheld(text) { // Japanese and Chinese keyboards type full-width digits.
		return "", nil
	}
	if scientific.MatchString(text) {
		return "", errors.New("was rounded by a spreadsheet and has lost digits: export the log again, keeping that column as text")
	}
	if m := asQuantity.FindStringSubmatch(text); m != nil {
		text = strings.ReplaceAll(m[1]+m[2], ",", "")
	}
	switch digits, country := punctuation.Replace(text), strings.ToUpper(o.Region); {
	case !dialled.MatchString(digits):
		return phone.Address(text), nil
	case o.keepsPlus && country != "":
		// Too many digits can look like a number abroad, but this log would have written that with its plus.
		return phone.Dialled(digits, country), nil
	default:
		return phone.Complete(digits, country), nil
	}
}

// CompleteCallers restores the plus of a caller id that lacks one, since those are never misdialled.
func (t *Table) CompleteCallers(r *Row) {
	if r.Direction != call.Inbound || r.From == "" && r.To == "" {
		return
	}
	t.callers.named++
	r.From, r.To = phone.Complete(r.From, strings.ToUpper(t.Region)), phone.Complete(r.To, strings.ToUpper(t.Region))
	// An export has the digits that a provider gave, and must go back in.
	if (phone.LacksCountry(r.From) || phone.LacksCountry(r.To)) && r.Site == "" && !phone.IsNumber(r.To) && uuid.Validate(r.ID) != nil {
		t.callers.lacking, t.callers.firstLacking = t.callers.lacking+1, cmp.Or(t.callers.firstLacking, r.Line)
	}
}

// checkCallers refuses a log in which most caller ids have no country code, and nothing that could give
// them one. A row's site or line does that later, and a few odd numbers are no reason to refuse.
func (t *Table) checkCallers() error {
	if t.Region == "" && 2*t.callers.lacking > t.callers.named {
		return AtLine(t.callers.firstLacking, errors.New("a number has no country code: write it with one, or name the country with --region, such as --region US"))
	}
	return nil
}
