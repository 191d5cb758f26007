package calllog

import (
	"errors"
	"regexp"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/phone"
)

var (
	scientific  = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+?\d+$`)
	dialled     = regexp.MustCompile(`^\+?\d+$`)
	punctuation = strings.NewReplacer("(0)", "", " ", "", "-", "", ".", "", "(", "", ")", "")
)

// longestExtension is the most digits that are taken for an internal number.
const longestExtension = 6

// parsePhone returns a number as E.164, a withheld one as "", and an extension
// or a SIP address without a number as written. Its errors never quote the number.
func (o Options) parsePhone(text string) (string, error) {
	if phone.IsWithheld(text) {
		return "", nil
	}
	if scientific.MatchString(text) {
		return "", errors.New("was rounded by a spreadsheet and has lost digits: export the log again, keeping that column as text")
	}
	digits := punctuation.Replace(text)
	switch {
	case !dialled.MatchString(digits):
		return phone.Address(text), nil
	case digits[0] == '+' || len(digits) <= longestExtension:
		return digits, nil
	}
	national, err := phonenumbers.Parse(digits, strings.ToUpper(o.Region))
	possible := err == nil && phonenumbers.IsPossibleNumber(national)
	// A spreadsheet drops the plus. Ten digits or fewer could as well be a national number.
	if whole := "+" + strings.TrimPrefix(digits, "00"); len(whole) > 11 && (!possible || !phonenumbers.IsValidNumber(national)) {
		if n, err := phonenumbers.Parse(whole, ""); err == nil && phonenumbers.IsValidNumber(n) {
			return whole, nil
		}
	}
	if possible {
		return phonenumbers.Format(national, phonenumbers.E164), nil
	}
	return "", errNoCountry
}

var errNoCountry = errors.New("has no country code: write it with one, or name the country with --region, such as --region US")
