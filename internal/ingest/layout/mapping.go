package layout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/provider/calllog"
)

// Skip is the meaning of a word that marks a row as no call.
const Skip = "skip"

// maxWords bounds the different words of a column. One with more holds notes or names.
const maxWords = 100

// Mapping says how to read one layout. Its JSON is stored.
type Mapping struct {
	// Columns has one name for each field that is read, or two that are joined.
	Columns map[Field][]string `json:"columns"`
	// Outcomes and Directions give the meaning of each word, by its lower case.
	Outcomes   map[string]string `json:"outcomes"`
	Directions map[string]string `json:"directions"`

	Zone      string `json:"tz"`
	Site      string `json:"site"`
	DateOrder string `json:"date_order"`
	Region    string `json:"region"`
	// KeepsSite says that every file with this layout is from Site, though the practice has others.
	KeepsSite bool `json:"keeps_site"`
}

// NewMapping returns one that says nothing yet.
func NewMapping() Mapping {
	return Mapping{Columns: map[Field][]string{}, Outcomes: map[string]string{}, Directions: map[string]string{}}
}

// Has reports whether any of the fields is read.
func (m Mapping) Has(fields ...Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return len(m.Columns[f]) > 0 })
}

// Over returns m, with the options of an earlier mapping where it has none, and the
// words of that mapping too while they are read from the same columns.
func (m Mapping) Over(earlier Mapping) Mapping {
	merge := func(now, before map[string]string, fields ...Field) map[string]string {
		all := map[string]string{}
		if !slices.ContainsFunc(fields, func(f Field) bool { return !slices.Equal(m.Columns[f], earlier.Columns[f]) }) {
			maps.Copy(all, before)
		}
		maps.Copy(all, now)
		return all
	}
	return Mapping{
		Columns:  m.Columns,
		Outcomes: merge(m.Outcomes, earlier.Outcomes, Outcome, OutcomeClue), Directions: merge(m.Directions, earlier.Directions, Direction),
		Zone: cmp.Or(m.Zone, earlier.Zone), Site: cmp.Or(m.Site, earlier.Site),
		DateOrder: cmp.Or(m.DateOrder, earlier.DateOrder), Region: cmp.Or(m.Region, earlier.Region),
		KeepsSite: earlier.KeepsSite && (m.Site == "" || m.Site == earlier.Site),
	}
}

// outcomeOf is empty for a word that nobody has explained. Only Callvault's own
// spelling explains itself, since another system's "Missed" may be a caller who hung up.
func (m Mapping) outcomeOf(word string) string {
	meaning := m.Outcomes[strings.ToLower(word)]
	if meaning == "" && slices.Contains(call.Outcomes, call.Outcome(word)) {
		return word
	}
	return meaning
}

func (m Mapping) directionOf(word string) string {
	word = strings.ToLower(word)
	if m.Directions[word] == "" && slices.Contains(call.Directions, call.Direction(word)) {
		return word
	}
	return m.Directions[word]
}

// keepsOwnWords reports whether each of Callvault's own words means what it says.
func (m Mapping) keepsOwnWords() bool {
	return !slices.ContainsFunc(call.Outcomes, func(o call.Outcome) bool { return m.outcomeOf(string(o)) != string(o) }) &&
		!slices.ContainsFunc(call.Directions, func(d call.Direction) bool { return m.directionOf(string(d)) != string(d) })
}

// Explain gives a word of the outcome or the direction its meaning.
func (m Mapping) Explain(field Field, word, meaning string) error {
	words, known := m.Outcomes, slices.Contains(call.Outcomes, call.Outcome(meaning))
	if field == Direction {
		words, known = m.Directions, slices.Contains(call.Directions, call.Direction(meaning))
	}
	if !known && meaning != Skip {
		return refusal.Invalid("say what %s means: one of %s for an outcome, of %s for a direction, or %s for a row that is no call",
			calllog.Quote(wordOf(word)), list(call.Outcomes), list(call.Directions), Skip)
	}
	if words[strings.ToLower(wordOf(word))] = meaning; len(words) > 10*maxWords {
		return refusal.TooLarge("a layout can explain %d words, which is the limit", 10*maxWords)
	}
	return nil
}

// Unexplain takes a word's meaning away.
func (m Mapping) Unexplain(field Field, word string) {
	words := m.Outcomes
	if field == Direction {
		words = m.Directions
	}
	delete(words, strings.ToLower(wordOf(word)))
}

// explainAll reads each WORD=MEANING. The meaning shows which column's word it is.
func (m Mapping) explainAll(pairs []string) error {
	var skipped []string
	for _, pair := range pairs {
		i := strings.LastIndex(pair, "=")
		if i < 0 {
			return refusal.Invalid("write each word as WORD=OUTCOME, such as Y=answered")
		}
		word, meaning, field := pair[:i], strings.ToLower(strings.TrimSpace(pair[i+1:])), Outcome
		if meaning == Skip {
			skipped = append(skipped, strings.ToLower(wordOf(word)))
			continue
		}
		if slices.Contains(call.Directions, call.Direction(meaning)) {
			field = Direction
		}
		if err := m.Explain(field, word, meaning); err != nil {
			return err
		}
	}
	for _, word := range skipped {
		m.Outcomes[word], m.Directions[word] = cmp.Or(m.Outcomes[word], Skip), cmp.Or(m.Directions[word], Skip)
	}
	return nil
}

// nameColumns reads each FIELD=HEADER, beside the columns that bear a field's own name. FIELD= reads none.
func (s *Sheet) nameColumns(pairs []string) (map[Field][]string, error) {
	columns, given := map[Field][]string{}, map[Field]bool{}
	for _, pair := range pairs {
		name, header, ok := strings.Cut(pair, "=")
		field := Field(strings.ToLower(strings.TrimSpace(name)))
		if _, known := infoOf(field); !ok || !known {
			var fields []Field
			for _, f := range Fields {
				fields = append(fields, f.Field)
			}
			return nil, refusal.Invalid("write each column as FIELD=HEADER, where FIELD is one of %s", list(fields))
		}
		if given[field] {
			return nil, refusal.Invalid("%s is given two columns: name it once, and join a date and a time as Date+Time", field)
		}
		if given[field] = true; strings.TrimSpace(header) == "" {
			continue
		}
		if columns[field] = s.find(header); columns[field] == nil {
			return nil, refusal.Invalid("the file has no column %s for %s: its columns are %s", calllog.Quote(clean(header)), field, s.listNames())
		}
	}
	taken := slices.Concat(slices.Collect(maps.Values(columns))...)
	for field, name := range s.ownColumns() {
		if !given[field] && !slices.Contains(taken, name) {
			columns[field] = []string{name}
		}
	}
	return columns, nil
}

// ownColumns finds the columns that are headed as in Callvault's own CSV.
func (s *Sheet) ownColumns() map[Field]string {
	own := map[Field]string{}
	for _, f := range Fields {
		for _, name := range s.Names {
			if calllog.Letters(name) == calllog.Letters(string(f.Field)) {
				own[f.Field] = name
			}
		}
	}
	return own
}

// find returns the column that a header names, or the two that it joins with a plus. A header may have a plus of its own.
func (s *Sheet) find(header string) []string {
	if i := s.index(header); i >= 0 {
		return []string{s.Names[i]}
	}
	for at, r := range header {
		if r != '+' {
			continue
		}
		if first, second := s.index(header[:at]), s.index(header[at+1:]); first >= 0 && second >= 0 {
			return []string{s.Names[first], s.Names[second]}
		}
	}
	return nil
}

func list[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}
