package layout

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
)

// Unknown stands in a proposal wherever there is nothing to go by. It is refused as an answer.
const Unknown = "?"

// QuestionError stops an import until somebody says how to read the file. It holds nothing of a caller.
type QuestionError struct {
	// Mapping has all that was said or is remembered, and proposed columns if Unconfirmed is set.
	Mapping     Mapping
	Unconfirmed bool
	Columns     []string
	Findings
	// Cause is why the file cannot be read by those columns, if it cannot. There are no Findings then.
	Cause   error
	Earlier *Remembered

	repeatsColumns bool
	noHeader       bool
	own            map[Field]string
	directory      *practice.Directory
}

// Ask reads the whole file by a mapping's columns, for what it leaves open.
func (s *Sheet) Ask(file *table.File, m Mapping, directory *practice.Directory) *QuestionError {
	q := &QuestionError{Mapping: m, Columns: s.Names, noHeader: s.header == 0, own: s.ownColumns(), directory: directory}
	q.Findings, q.Cause = s.review(file, m, directory)
	return q
}

func (q *QuestionError) needsZone() bool { return q.NoOffset && q.Mapping.Zone == "" }

func (q *QuestionError) needsOrder() bool { return q.AmbiguousDate != "" && q.Mapping.DateOrder == "" }

// needsSite lets a number that no site has yet go under Unassigned, as in any other file.
func (q *QuestionError) needsSite() bool {
	return q.Mapping.Site == "" && !q.Placed && !q.Mapping.Has(To, OwnLine)
}

// Open lists what has still to be said, besides the columns.
func (q *QuestionError) Open() (open []string) {
	if q.Cause != nil {
		return nil
	}
	var words []string
	for _, word := range q.Unexplained() {
		words = append(words, calllog.Quote(word.Text))
	}
	switch n := len(words); {
	case n == 1:
		open = append(open, "what "+words[0]+" means")
	case n > 5:
		open = append(open, fmt.Sprintf("what %s and %d more words mean", list(words[:4]), n-4))
	case n > 1:
		open = append(open, "what "+list(words[:n-1])+" and "+words[n-1]+" mean")
	}
	if q.needsZone() {
		open = append(open, "which time zone its times are in")
	}
	if q.needsOrder() {
		open = append(open, "whether "+calllog.Quote(q.AmbiguousDate)+" has the day or the month first")
	}
	if q.needsSite() {
		open = append(open, "which site its calls belong to")
	}
	return open
}

// Summary says why the file was not imported.
func (q *QuestionError) Summary() string {
	var reason string
	switch {
	case !q.Unconfirmed && q.Cause != nil:
		return words(q.Cause)
	case !q.Unconfirmed:
		return "the file does not say " + strings.Join(q.Open(), ", or ")
	case q.Earlier == nil:
		reason = "Callvault does not know this file's layout"
	case q.Earlier.Doubted:
		reason = "an import with this file's layout was undone, so the layout must be confirmed again"
	case q.noHeader:
		reason = "the file has no header to show that it is laid out like an earlier one"
	default:
		reason = "the file's layout is to be confirmed"
	}
	if q.Cause != nil {
		reason += " (" + words(q.Cause) + ")"
	}
	return reason
}

func words(err error) string {
	if refused, ok := refusal.As(err); ok {
		return refused.Words()
	}
	return err.Error()
}

// Proposal is the answers that Callvault would give, as the command and the API take them.
type Proposal struct {
	Column    []string `json:"column"`
	Word      []string `json:"word"`
	Zone      string   `json:"tz,omitempty"`
	Site      string   `json:"site,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
}

// Proposal keeps what was said, so that it is all that the next try needs.
func (q *QuestionError) Proposal() Proposal {
	m := q.Mapping
	p := Proposal{Column: []string{}, Word: []string{}, Zone: m.Zone, Site: m.Site}
	for _, f := range Fields {
		switch names := m.Columns[f.Field]; {
		case !q.repeatsColumns:
		case len(names) > 0:
			p.Column = append(p.Column, string(f.Field)+"="+strings.Join(names, "+"))
		case f.Field == StartedAt, f.Field == Outcome && !m.Has(OutcomeClue):
			p.Column = append(p.Column, string(f.Field)+"="+Unknown)
		case q.own[f.Field] != "":
			p.Column = append(p.Column, string(f.Field)+"=")
		}
	}
	for _, all := range [][]Word{q.Outcomes, q.Directions} {
		for _, w := range all {
			p.Word = append(p.Word, w.Text+"="+cmp.Or(w.Meaning, w.Proposed, Unknown))
		}
	}
	if q.AmbiguousDate != "" {
		p.DateOrder = cmp.Or(m.DateOrder, Unknown)
	}
	if sites := q.directory.Sites(); q.Cause == nil && p.Site == "" && !q.Placed {
		if len(sites) == 1 {
			p.Site = sites[0].Slug
		} else if q.needsSite() {
			p.Site = Unknown
		}
	}
	if q.needsZone() {
		p.Zone = cmp.Or(proposeZone(q.directory, p.Site), Unknown)
	}
	return p
}

// proposeZone gives the site's zone, or the one that all sites share, or "".
func proposeZone(directory *practice.Directory, slug string) (zone string) {
	if site, ok := directory.EverBySlug(slug); ok {
		return site.Zone.String()
	}
	for _, site := range directory.Sites() {
		if zone != "" && zone != site.Zone.String() {
			return ""
		}
		zone = site.Zone.String()
	}
	return zone
}

// Flags writes the proposal for a POSIX shell.
func (p Proposal) Flags() string {
	var flags []string
	add := func(name string, values ...string) {
		for _, value := range values {
			if strings.HasPrefix(value, "-") {
				flags = append(flags, name+"="+shellWord(value)) // or it would be taken for the next flag
			} else if value != "" {
				flags = append(flags, name+" "+shellWord(value))
			}
		}
	}
	add("--column", p.Column...)
	add("--word", p.Word...)
	add("--tz", p.Zone)
	add("--site", p.Site)
	add("--date-order", p.DateOrder)
	return strings.Join(flags, " ")
}

var shellSafe = regexp.MustCompile(`^\w[\w+=/.-]*$`)

func shellWord(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Error is for a terminal. The flags come last, so that they are easy to copy.
func (q *QuestionError) Error() string {
	if !q.Unconfirmed && q.Cause != nil {
		return q.Cause.Error()
	}
	flags, check := q.Proposal().Flags(), "check these flags"
	if strings.Contains(flags, Unknown+"'") {
		check += ", replace each " + Unknown
	}
	if !q.Mapping.Has(StartedAt) || !q.Mapping.Has(Outcome, OutcomeClue) {
		check += " (the columns are " + (&Sheet{Names: q.Columns}).listNames() + ")"
	}
	return q.Summary() + ": " + check + ", and import it again with them: " + flags
}

// Unwrap gives the refusal that a page shows, which leaves the flags out.
func (q *QuestionError) Unwrap() error {
	if refusal.Is(q.Cause, refusal.KindTooLarge) {
		return q.Cause
	}
	return refusal.Invalid("%s", q.Summary())
}
