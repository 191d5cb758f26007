package layout

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
)

// Word is one of the different words in the outcome's columns, or in the direction's.
type Word struct {
	Text string `json:"word"`
	Rows int    `json:"rows"`
	// Meaning is what somebody has said of it, and Proposed what it seems to mean. Either may be empty.
	Meaning  string `json:"-"`
	Proposed string `json:"-"`
}

// Findings is what a whole file needs to be told, once its columns are chosen.
type Findings struct {
	Outcomes, Directions []Word // the commonest first

	// ShownOrder is the order of day and month, if any date shows it. AmbiguousDate is one that needs it otherwise.
	ShownOrder    string
	AmbiguousDate string
	NoOffset      bool // some time does not give its own
	Placed        bool // some row shows its site
	toTheSecond   bool // some start is not a whole minute
}

// Unexplained lists the words that nobody has given a meaning.
func (f Findings) Unexplained() []Word {
	return slices.DeleteFunc(slices.Concat(f.Outcomes, f.Directions), func(w Word) bool { return w.Meaning != "" })
}

// checkColumns refuses columns from which no call can be read.
func (s *Sheet) checkColumns(m Mapping) error {
	switch {
	case !m.Has(StartedAt):
		return refusal.Invalid("say which column tells when each call began").WithCommand("that is --column started_at=HEADER")
	case !m.Has(Outcome, OutcomeClue):
		return refusal.Invalid("say which column tells how each call ended, or gives a clue to it").
			WithCommand("that is --column outcome=HEADER, or --column outcome_clue=HEADER for one that only answered calls fill in")
	}
	for _, f := range Fields {
		names := m.Columns[f.Field]
		if len(names) > 2 || len(names) == 2 && f.Second == "" {
			return refusal.Invalid("%s takes one column: only times and outcomes can join two", f.Field)
		}
		if i := slices.IndexFunc(names, func(name string) bool { return s.index(name) < 0 }); i >= 0 {
			return refusal.Invalid("the file has no column %s: its columns are %s", calllog.Quote(clean(names[i])), s.listNames())
		}
	}
	return nil
}

func (s *Sheet) review(file *table.File, m Mapping, directory *practice.Directory) (Findings, error) {
	if err := s.checkColumns(m); err != nil {
		return Findings{}, err
	}
	r := reviewer{mapping: m, directory: directory, words: map[Field]map[string]*Word{Outcome: {}, Direction: {}}}
	reader, err := calllog.NewReader(file, calllog.Options{Chosen: s.layoutOf(m, func(t *calllog.Table, _ func(calllog.Row) error) error {
		r.ShownOrder = string(t.DateOrder)
		return t.Each(r.visit)
	})})
	if err == nil {
		_, err = reader.Each(nil)
	}
	if errors.Is(err, scratch.ErrDisk) {
		return Findings{}, err
	} else if err != nil {
		return Findings{}, refusal.From(err)
	}
	r.Placed = r.Placed || slices.ContainsFunc(file.Sheets, func(s *table.Sheet) bool { return hasSite(directory, s.Name) })
	r.Outcomes, r.Directions = r.listed(Outcome), r.listed(Direction)
	return r.Findings, nil
}

type reviewer struct {
	Findings
	mapping   Mapping
	directory *practice.Directory
	words     map[Field]map[string]*Word
}

func (r *reviewer) visit(c *calllog.Cells) error {
	m := r.mapping
	outcome, direction := m.word(c, Outcome), m.word(c, Direction)
	means, way := m.outcomeOf(outcome), m.directionOf(direction)
	// One word that shows a row to be no call is enough.
	if means != "" || way != Skip {
		if err := r.count(Outcome, outcome, means); err != nil {
			return err
		}
	}
	if m.Has(Direction) && (way != "" || means != Skip) {
		if err := r.count(Direction, direction, way); err != nil {
			return err
		}
	}
	r.noteStart(m.timeText(c, StartedAt))
	r.Placed = r.Placed || m.text(c, Site) != "" || hasPlace(r.directory, call.PlaceQueue, m.text(c, Queue)) ||
		hasLine(r.directory, m.text(c, To)) || hasLine(r.directory, m.text(c, OwnLine))
	return nil
}

func (r *reviewer) count(field Field, text, meaning string) error {
	words, key := r.words[field], strings.ToLower(text)
	if words[key] == nil {
		if len(words) == maxWords {
			return refusal.Invalid("the %s column has over %d different values, so it is not one of words: choose another", field, maxWords)
		}
		words[key] = &Word{Text: text, Meaning: meaning, Proposed: r.mapping.proposedMeaning(field, text)}
	}
	// "answered" explains itself, and "Answered" beside it does not.
	if words[key].Rows++; meaning == "" {
		words[key].Meaning = ""
	}
	return nil
}

var withSeconds = regexp.MustCompile(`\d:\d\d:(0[1-9]|[1-5]\d)|^\d{9,13}$`)

func (r *reviewer) noteStart(text string) {
	parses := func(zone *time.Location, order calllog.DateOrder) bool {
		_, err := calllog.Options{Zone: zone, DateOrder: order}.ParseTime(text)
		return err == nil
	}
	r.toTheSecond = r.toTheSecond || withSeconds.MatchString(text)
	if !r.NoOffset && !parses(nil, calllog.DayFirst) && !parses(nil, calllog.MonthFirst) {
		r.NoOffset = true
	}
	if r.ShownOrder == "" && r.AmbiguousDate == "" && !parses(time.UTC, "") && parses(time.UTC, calllog.DayFirst) {
		r.AmbiguousDate = text
	}
}

func (r *reviewer) listed(field Field) (words []Word) {
	for word := range maps.Values(r.words[field]) {
		words = append(words, *word)
	}
	slices.SortFunc(words, func(a, b Word) int { return cmp.Or(cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.Text, b.Text)) })
	return words
}

func hasPlace(directory *practice.Directory, kind call.PlaceKind, value string) bool {
	if value == "" {
		return false
	}
	_, owned := directory.Owner(call.Place{Kind: kind, Value: value})
	return owned
}

func hasLine(directory *practice.Directory, text string) bool {
	return text != "" && hasPlace(directory, call.PlaceNumber, phone.Complete(calllog.Unpunctuated(withoutName(text)), directory.HomeRegion()))
}

func hasSite(directory *practice.Directory, name string) bool {
	return slices.ContainsFunc(directory.EverKnown(), func(s practice.Site) bool {
		return strings.EqualFold(s.Slug, name) || strings.EqualFold(s.Name, name)
	})
}
