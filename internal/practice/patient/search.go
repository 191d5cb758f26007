package patient

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

// maxFound is the most numbers that one search may stand for, since each is looked up among the calls.
const maxFound = 10_000

// ErrTooVague refuses a search that fits a large part of the list.
var ErrTooVague = refusal.Invalid("Too many patients have a name like that. Type more of it, such as the first name as well.")

// Numbers returns the numbers of the patients in scope whose name has a word that begins with each word
// typed, in any order, and whatever the case or accents. It is never nil. The numbers are for finding
// calls, and must not be shown: that would list the patients.
func Numbers(ctx context.Context, q postgres.Querier, scope practice.Scope, typed string) ([]string, error) {
	words := strings.FieldsFunc(apostrophes.Replace(fold(typed)), isSeparator)
	// Chinese and Japanese names have no spaces, and one character can be a whole surname.
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }
	if utf8.RuneCountInString(strings.Join(words, "")) < 2 && !strings.ContainsFunc(typed, unspaced) {
		return nil, ErrTooVague
	}
	want := practicedb.PatientNumbersByNameParams{AllSites: scope.All, SiteIds: scope.Sites, Most: maxFound + 1}
	for _, word := range words {
		if !strings.ContainsFunc(word, unspaced) {
			word = " " + word
		}
		want.Patterns = append(want.Patterns, "%"+word+"%")
	}
	if len(want.Patterns) == 0 {
		return nil, ErrTooVague
	}
	numbers, err := practicedb.New(q).PatientNumbersByName(ctx, want)
	switch {
	case err != nil:
		return nil, fmt.Errorf("search the patient list: %w", err)
	case len(numbers) > maxFound:
		return nil, ErrTooVague
	}
	return append([]string{}, numbers...), nil
}

// searchWords is a name as Numbers searches it. O'Brien is there both as "o brien" and as "obrien".
func searchWords(name string) string {
	var words []string
	for whole := range strings.FieldsFuncSeq(fold(name), func(r rune) bool { return unicode.IsSpace(r) || r == ',' }) {
		parts := strings.FieldsFunc(whole, isSeparator)
		for i := range parts {
			words = append(words, strings.Join(parts[i:], ""))
		}
	}
	return " " + strings.Join(slices.Compact(words), " ")
}

var (
	apostrophes = strings.NewReplacer("'", "", "’", "", "`", "")
	// unaccented has the letters that Unicode does not take apart, as people type them without the key.
	unaccented = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i", "ħ", "h", "ς", "σ", "ʼ", "'", "ʻ", "'")
)

func fold(text string) string {
	return unaccented.Replace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

// isSeparator also keeps LIKE's wildcards out of a pattern.
func isSeparator(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.Mc) }
