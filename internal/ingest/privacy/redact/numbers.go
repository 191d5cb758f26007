package redact

import (
	"regexp"
	"strings"
)

const (
	// The digits of a number, with any prefix for dialling abroad.
	shortest, longest = 7, 18
	// widestGap is in bytes, and fits a dash that is not ASCII between two spaces.
	widestGap = 5
	// unmistakable is how many digits no id or time equals by chance.
	unmistakable = 11
)

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	// technical fields hold times and ids, which can equal a national number by chance.
	technical = regexp.MustCompile(`time|date|[^r]id$|^(leg|record)$`)
)

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// numbers replaces each spelling of a number in plain text.
func (l Lookup) numbers(field, text string) string {
	var found []edit
	afterPlus := 0 // where a country code ends, whose number must not be taken for a national one of ours
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) || at > 0 && isDigit(text[at-1]) || at < afterPlus {
			continue
		}
		from := at
		if from > 0 && text[from-1] == '(' {
			from--
		}
		plus := from > 0 && text[from-1] == '+'
		if plus {
			from, afterPlus = from-1, at+len("123 (")+1
		}
		if alias, to := l.numberAt(field, text, at, plus); alias != "" {
			if text[at-min(at, 1)] == '(' && !strings.Contains(text[at:to], ")") {
				from = at // The brackets are around all of it.
			}
			found, at = append(found, edit{from, to, alias}), to
		}
	}
	return splice(text, found)
}

// numberAt tries the groups of digits that begin at a place, one more at a time.
func (l Lookup) numberAt(field, text string, from int, plus bool) (alias string, to int) {
	digits := append(make([]byte, 0, longest+2), '+')
	for to = from; ; to++ {
		for ; to < len(text) && isDigit(text[to]); to++ {
			if digits = append(digits, text[to]); len(digits) > longest+1 {
				return "", 0
			}
		}
		if len(digits) > shortest {
			alias = l.spelled(string(digits), plus)
			if alias != "" && (plus || len(digits) > unmistakable || !byChance(field, text, from, to)) {
				return alias, to
			}
		}
		gap := 0
		for to+gap < len(text) && gap <= widestGap && (text[to+gap] >= 0x80 || strings.IndexByte(" -.()/", text[to+gap]) >= 0) {
			gap++
		}
		if gap == 0 || gap > widestGap || to+gap == len(text) || !isDigit(text[to+gap]) {
			return "", 0
		}
		to += gap - 1
	}
}

// spelled looks digits up in each way that they can be meant. They come with a plus, written or not.
func (l Lookup) spelled(whole string, plus bool) string {
	if alias := l(whole); alias != "" || plus {
		return alias
	}
	for _, abroad := range []string{"+0011", "+011", "+00"} {
		if rest, ok := strings.CutPrefix(whole, abroad); ok {
			if alias := l("+" + rest); alias != "" {
				return alias
			}
		}
	}
	return l(whole[1:])
}

// byChance reports whether digits that equal a short number are part of something else.
func byChance(field, text string, from, to int) bool {
	insideWord := from > 0 && isLetter(text[from-1]) && to < len(text) && isLetter(text[to])
	return insideWord || isoDate.MatchString(text[from:]) || technical.MatchString(strings.ToLower(strings.ReplaceAll(field, "_", "")))
}
