package layout

import (
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// columnRule proposes the column for a field: the first that has the right contents and matches the earliest pattern.
type columnRule struct {
	field    Field
	kinds    kind // any of them; none for a column whose header is enough
	patterns []*regexp.Regexp
}

func headed(field Field, kinds kind, patterns ...string) columnRule {
	rule := columnRule{field: field, kinds: kinds}
	for _, pattern := range patterns {
		rule.patterns = append(rule.patterns, regexp.MustCompile(pattern))
	}
	return rule
}

const kindTime = kindMoment | kindClock | kindEpoch

// The patterns are tried on a header's letters, in this order, and a column serves one field.
var columnRules = []columnRule{
	headed(AnsweredAt, kindTime, `^(call|date|time|datetime)?(answer(ed)?|connect(ed)?|pickup|agentassigned)(toagent)?(at|on|time|timestamp|datetime|date)?$`),
	headed(EndedAt, kindTime, `^(call|date|time|datetime)?(end(ed)?|disconnect(ed)?|hangup|release|stop|finish(ed)?)(at|on|time|timestamp|datetime|date)?$`),
	headed(QueuedAt, kindTime, `^(enqueued?|queued|qstart|queue(start|entry))(at|time|timestamp)?$`),
	headed(Wait, kindLength, `wait|speedofanswer|timetoanswer|timeinqueue|queue(time|duration)|^qtime|^asa$`, `^ring|ring(time|duration)|timetoabandon`),
	headed(Talk, kindLength, `talk|conversation|billsec|^sertime|agentinteraction|connected(time|duration)`, `servicelength|servicetime`),
	headed(Total, kindLength, `^total(call)?(duration|time|length|sec)`, `^(call|contact)?(duration|length)|^(dauer|duree|duracion)`),
	headed(OtherParty, 0, `^(customer|patient|external|client|remote)(phone|number|phonenumber)$`),
	headed(OwnLine, 0, `^(system|internal|virtual|tracking|our|own)(phone)?number$`),
	headed(From, 0, `^(from|caller|calling|callingparty|source|originating)(phone)?(number|no|num)$|^(src|ani|cli|anumber)$`, `^(caller|callerid|calling|callfrom)$`),
	headed(To, 0, `^(to|called|callee|calledparty|finalcalledparty|diall?ed|destination)(phone)?(number|no|num)$|^(dnis|ddi|bnumber|numberdiall?ed)$`,
		`^(dst|did|callee|called|destination|receiver|callto)$`),
	headed(Agent, 0, `^(agent|answeredby|handledby|operator|user|staff|employee|receptionist|rep|server)(name)?$`, `^(agent|operator|user)id$|^(extension|ext)$`),
	headed(Queue, 0, `^(call)?(queue|ringgroup|huntgroup|skill|department|csq)(name)?$`),
	headed(CallID, 0, `^linkedid$`, `^(call|contact|session|interaction|conversation|unique|callunique)(id|uuid|ref|reference)$`, `^(uu)?id$`),
}

var (
	startHeader     = regexp.MustCompile(`start|initiat|originat|arriv|beg[ai]n|^call(date|time|at)|created|timestamp|^date|^time$`)
	notStartHeader  = regexp.MustCompile(`birth|dob|callback|updated|modified|appointment`)
	outcomeHeader   = regexp.MustCompile(`outcome|disposition|result|status`)
	directionHeader = regexp.MustCompile(`direction|^inout$`)
	siteHeader      = regexp.MustCompile(`site|location|practice|surgery|clinic|branch|office`)
	voicemailHeader = regexp.MustCompile(`voicemail`)
	rowNumber       = regexp.MustCompile(`^\d{1,5}$`)
	numberHeader    = regexp.MustCompile(`phone|number|tel|customer$`)
)

// proposer chooses a column for each field.
type proposer struct {
	directory *practice.Directory
	all       []*contents
	columns   map[Field][]string
	used      map[*contents]bool
	chosen    map[Field]*contents
}

func (s *Sheet) proposeColumns(directory *practice.Directory) map[Field][]string {
	pr := proposer{directory: directory, all: s.contents(), columns: map[Field][]string{}, used: map[*contents]bool{}, chosen: map[Field]*contents{}}
	own := s.ownColumns()
	for _, field := range []Field{From, To, Agent, Queue, CallID, Wait, Talk, Total, AnsweredAt, EndedAt} {
		pr.take(field, pr.first(func(c *contents) bool { return c.name == own[field] && c.filled > 0 }))
	}
	for _, rule := range columnRules {
		for _, pattern := range rule.patterns {
			pr.take(rule.field, pr.first(func(c *contents) bool {
				return c.filled > 0 && (rule.kinds == 0 || c.is(rule.kinds)) && pattern.MatchString(c.letters)
			}))
		}
	}
	pr.start()
	pr.outcome()
	pr.direction()
	pr.numbers()
	pr.lengths()
	pr.take(Site, pr.first(func(c *contents) bool {
		return siteHeader.MatchString(c.letters) && c.share(func(name string) bool { return hasSite(directory, name) }) == 1
	}))
	// Row numbers begin again in every file, and would make one call of two sites' calls.
	if id := pr.chosen[CallID]; id != nil && len(id.counts) == id.filled && id.share(rowNumber.MatchString) == 1 {
		delete(pr.columns, CallID)
	}
	return pr.columns
}

// first returns the first column that is still free and passes a test, or nil.
func (p *proposer) first(test func(*contents) bool) *contents {
	for _, c := range p.all {
		if !p.used[c] && test(c) {
			return c
		}
	}
	return nil
}

// take gives a field a column, unless it has one.
func (p *proposer) take(field Field, c *contents) {
	if c != nil && p.chosen[field] == nil {
		p.columns[field], p.chosen[field], p.used[c] = []string{c.name}, c, true
	}
}

func (p *proposer) start() {
	isMoment := func(c *contents) bool {
		return c.is(kindMoment) && !c.is(kindDate) && !notStartHeader.MatchString(c.letters)
	}
	p.take(StartedAt, p.first(func(c *contents) bool {
		return (isMoment(c) || c.is(kindEpoch)) && startHeader.MatchString(c.letters)
	}))
	p.take(StartedAt, p.first(isMoment))
	if p.chosen[StartedAt] != nil {
		return
	}
	p.take(StartedAt, p.first(func(c *contents) bool {
		return (c.is(kindDate) || c.is(kindSerial) && strings.Contains(c.letters, "date")) && !notStartHeader.MatchString(c.letters)
	}))
	if p.chosen[StartedAt] == nil {
		p.take(StartedAt, p.chosen[QueuedAt])
		return
	}
	clock := p.first(func(c *contents) bool { return c.is(kindClock) && startHeader.MatchString(c.letters) })
	if clock == nil {
		clock = p.first(func(c *contents) bool { return c.is(kindClock) })
	}
	if clock != nil {
		p.columns[StartedAt], p.used[clock] = append(p.columns[StartedAt], clock.name), true
	}
}

// outcome takes the column whose words are most often understood, and otherwise whatever shows that a call was answered.
func (p *proposer) outcome() {
	var best *contents
	var bestScore float64
	for _, c := range p.all {
		if p.used[c] || !c.hasWords() {
			continue
		}
		meanings := map[string]bool{}
		score := c.share(func(word string) bool {
			meaning := proposeOutcome(c.name, word)
			meanings[meaning] = true
			// "Incoming" is an outcome only beside "Missed".
			return meaning != "" && meaning != Skip && (firstMeaning(directionRules, word) == "" || meaning != string(call.Answered))
		})
		if score > 0 && meanings[string(call.Answered)] {
			score += 0.25
		}
		if outcomeHeader.MatchString(c.letters) {
			score += 0.6
		}
		if score > max(bestScore, 0.3) {
			best, bestScore = c, score
		}
	}
	if best == nil {
		for _, field := range []Field{AnsweredAt, Talk, Agent, Total} {
			// A name or a length that every row has may be that of a phone which only rang.
			if c := p.chosen[field]; c != nil && (field == AnsweredAt || slices.ContainsFunc(c.cells, isNothing)) {
				p.take(OutcomeClue, c)
			}
		}
		// Every row then has one word, as suits a report of abandoned calls alone.
		p.take(OutcomeClue, p.chosen[StartedAt])
		return
	}
	p.take(Outcome, best)
	p.take(OutcomeClue, p.first(func(c *contents) bool {
		return voicemailHeader.MatchString(c.letters) && slices.ContainsFunc(c.cells, isNothing) && c.share(isNothing) < 1 && c.filled > 0
	}))
}

func (p *proposer) direction() {
	understood := func(c *contents) bool {
		return c.hasWords() && c.share(func(word string) bool {
			meaning := firstMeaning(directionRules, word)
			return meaning != "" && meaning != Skip
		}) > 0.8
	}
	p.take(Direction, p.first(func(c *contents) bool { return c.hasWords() && directionHeader.MatchString(c.letters) }))
	p.take(Direction, p.first(understood))
	// A handset's log has one column of Incoming, Outgoing and Missed.
	if c := p.chosen[Outcome]; c != nil && understood(c) && c.share(func(word string) bool { return strings.EqualFold(word, "missed") }) < 1 {
		p.take(Direction, c)
	}
}

// numbers places the columns of phone numbers whose headers did not say whose they are.
func (p *proposer) numbers() {
	isPhone := func(c *contents) bool {
		return c.is(kindPhone) && (numberHeader.MatchString(c.letters) || c.share(func(text string) bool { return !plain.MatchString(text) }) > 0.5 ||
			!c.is(kindEpoch|kindLength) && !strings.HasSuffix(c.letters, "id"))
	}
	if p.chosen[To] == nil {
		p.take(OwnLine, p.first(func(c *contents) bool {
			return isPhone(c) && c.share(func(number string) bool { return hasLine(p.directory, number) }) > 0.5
		}))
	}
	if p.chosen[From] == nil {
		p.take(OtherParty, p.first(isPhone))
	}
	if p.chosen[Direction] != nil {
		return
	}
	for field, same := range map[Field]Field{OtherParty: From, OwnLine: To} {
		if p.chosen[field] != nil && p.chosen[same] == nil {
			p.take(same, p.chosen[field])
			delete(p.columns, field)
		}
	}
}

// lengths decides whether a lone "Duration" includes the wait. It does not if it is ever the shorter of the two, or zero with no wait to show why.
func (p *proposer) lengths() {
	total := p.chosen[Total]
	if total == nil || p.chosen[Talk] != nil {
		return
	}
	var waits []*int32
	if wait := p.chosen[Wait]; wait != nil {
		waits = wait.lengths()
	}
	for i, whole := range total.lengths() {
		if whole != nil && (waits == nil && *whole == 0 || waits != nil && waits[i] != nil && *whole+1 < *waits[i]) {
			p.take(Talk, total)
			delete(p.columns, Total)
			return
		}
	}
}

// proposedMeaning is what a word of a field seems to mean, or "".
func (m Mapping) proposedMeaning(field Field, word string) string {
	if field == Direction {
		return firstMeaning(directionRules, word)
	}
	return proposeJoined(slices.Concat(m.Columns[Outcome], m.Columns[OutcomeClue]), word)
}
