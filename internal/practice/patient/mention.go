package patient

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// nameWord counts each Chinese or Japanese character as a word, since those names have no spaces.
var nameWord = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|(?:[^\PL\p{Han}\p{Hiragana}\p{Katakana}]|\pM)+`)

// WholeName finds a listed name in what someone wrote, whatever the case or accents, and with the surname first or last.
type WholeName struct{ spellings []string }

// NewWholeName returns one that finds nothing for a single word, which could be anyone's name or none.
func NewWholeName(name string) (n WholeName) {
	words := nameWord.FindAllString(fold(name), -1)
	for i := 0; i < len(words) && len(words) > 1; i++ {
		n.spellings = append(n.spellings, strings.Join(slices.Concat(words[i:], words[:i]), ""))
	}
	return n
}

// Replace puts with in the place of each mention.
func (n WholeName) Replace(text, with string) string {
	var out strings.Builder
	words, copied := nameWord.FindAllStringIndex(text, -1), 0
	for i, word := range words {
		if word[0] < copied {
			continue
		}
		if end := n.endOf(text, words[i:]); end > 0 {
			out.WriteString(text[copied:word[0]] + with)
			copied = end
		}
	}
	return out.String() + text[copied:]
}

// endOf gives where a mention that begins with the first of the words ends, or 0 if none does.
func (n WholeName) endOf(text string, words [][]int) int {
	var joined string
	for i, at := range words {
		word := text[at[0]:at[1]]
		joined += strings.Join(nameWord.FindAllString(fold(word), -1), "")
		if slices.Contains(n.spellings, joined) && i > 0 {
			return at[1]
		}
		if i+1 == len(words) || !slices.ContainsFunc(n.spellings, func(s string) bool { return strings.HasPrefix(s, joined) }) {
			break
		}
		between := text[at[1]:words[i+1][0]]
		if utf8.RuneCountInString(word) == 1 {
			between = strings.TrimPrefix(between, ".") // After an initial it ends no sentence.
		}
		if strings.Trim(strings.Join(strings.Fields(between), ""), ",-'’") != "" {
			break
		}
	}
	return 0
}
