package phone

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// longestCell bounds the work on a cell that holds prose.
const longestCell = 200

var (
	digitGroup = regexp.MustCompile(`\p{Nd}+`)
	// A spreadsheet that took a number for a quantity writes it in one of these ways.
	scientific   = regexp.MustCompile(`^(\d)[.,](\d+)[Ee]\+?(\d{1,2})$`)
	withDecimals = regexp.MustCompile(`^(\d{7,})[.,]0+$`)
	thousands    = regexp.MustCompile(`^\d{1,3}(,\d{3}){2,}$`)
)

// Listed returns as E.164 the whole numbers in a spreadsheet's cell, as they are dialled in a country.
// They may have lost a zero or a plus. clean is false if the cell also holds digits that make no number.
func Listed(cell, country string) (numbers []string, clean bool) {
	if len(cell) > longestCell {
		return nil, false
	}
	cell = withDecimals.ReplaceAllString(strings.TrimSpace(cell), "$1")
	if thousands.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	if m := scientific.FindStringSubmatch(cell); m != nil {
		if power, _ := strconv.Atoi(m[3]); power != len(m[2]) {
			return nil, false // Its last digits were rounded away.
		}
		cell = m[1] + m[2]
	}
	cell = strings.NewReplacer("(0)", "", "\n", ";").Replace(cell)
	clean = true
	for _, run := range numberRun.FindAllString(numberExtension.ReplaceAllString(cell, "$1;"), -1) {
		plus, groups := strings.ContainsAny(run, "+＋"), digitGroup.FindAllString(run, -1)
		for len(groups) > 0 {
			number, used := leadingNumber(groups, plus, country)
			if used == 0 {
				clean = false
				break
			}
			numbers, groups, plus = append(numbers, number), groups[used:], false
		}
	}
	return numbers, clean
}

// leadingNumber takes as many groups of digits as make one number, since only a space or a slash may part it from the next.
func leadingNumber(groups []string, plus bool, country string) (number string, used int) {
	for used = min(len(groups), mostDigits); used > 0; used-- {
		digits := phonenumbers.NormalizeDigitsOnly(strings.Join(groups[:used], ""))
		if len(digits) > mostDigits {
			continue
		}
		if number = wholeNumber(digits, plus, country); number != "" {
			return number, used
		}
	}
	return "", 0
}

func wholeNumber(digits string, plus bool, country string) string {
	var number string
	if !plus {
		number = Complete(digits, country)
	} else if n, err := phonenumbers.Parse("+"+strings.TrimPrefix(digits, "00"), ""); err == nil && phonenumbers.IsPossibleNumberWithReason(n) == phonenumbers.IS_POSSIBLE {
		number = phonenumbers.Format(n, phonenumbers.E164)
	}
	if !IsNumber(number) || IsWithheld(number) || isFiller(number) {
		return ""
	}
	return number
}

// isFiller reports whether a number is what people type where a form insists on one, such as 999 999 9999.
func isFiller(number string) bool {
	const repeats = 9
	return strings.HasSuffix(number, strings.Repeat(number[len(number)-1:], repeats))
}
