// Package layout reads a call log whose columns Callvault does not know. It proposes what
// they hold, reads only by what a person has confirmed, and remembers that for the next file.
package layout

import "slices"

// Field is something that a column can tell of a call. Its values are stored, and typed after --column.
type Field string

// The fields. Those that Callvault's own CSV has too keep its names.
const (
	StartedAt   Field = "started_at"
	Outcome     Field = "outcome"
	OutcomeClue Field = "outcome_clue"
	Direction   Field = "direction"
	From        Field = "from"
	To          Field = "to"
	OtherParty  Field = "other_party"
	OwnLine     Field = "own_line"
	Wait        Field = "wait_s"
	Talk        Field = "talk_s"
	Total       Field = "total_s"
	Agent       Field = "agent"
	Queue       Field = "queue"
	Site        Field = "site"
	CallID      Field = "provider_call_id"
	QueuedAt    Field = "queued_at"
	AnsweredAt  Field = "answered_at"
	EndedAt     Field = "ended_at"
)

// FieldInfo describes a field to people.
type FieldInfo struct {
	Field       Field
	Title, Hint string
	// Second titles the second column, of a field that may join two.
	Second string
	// Rare fields are of use to few logs.
	Rare bool
}

// Fields lists every field, in the order of the page and of proposed flags.
var Fields = []FieldInfo{
	{Field: StartedAt, Title: "When the call began", Hint: "The date, or the date and time together.", Second: "Time of day, if it is separate"},
	{Field: Outcome, Title: "How it ended", Hint: "A column of words, such as Answered and Missed, or Y and N.", Second: "More about how it ended"},
	{Field: Wait, Title: "Wait", Hint: "Time spent ringing or in the queue."},
	{Field: Talk, Title: "Talk", Hint: "The conversation alone, without the wait."},
	{Field: Total, Title: "Whole call", Hint: "A length that includes the wait."},
	{Field: Direction, Title: "In or out", Hint: "Without it, every call counts as a call to you."},
	{Field: From, Title: "Caller's number"},
	{Field: To, Title: "Number dialled"},
	{Field: Agent, Title: "Who answered"},
	{Field: Queue, Title: "Queue"},
	{Field: CallID, Title: "Call's id", Hint: "Rows that share an id count as one call."},
	{Field: Site, Title: "Site", Hint: "It must hold your sites' names.", Rare: true},
	{Field: OutcomeClue, Title: "A clue to how it ended", Hint: "Only whether it is filled in counts, as with a talk time or a voicemail's length.", Rare: true},
	{Field: OtherParty, Title: "Patient's number", Hint: "One column for calls both in and out.", Rare: true},
	{Field: OwnLine, Title: "Your own number", Hint: "One column for calls both in and out.", Rare: true},
	{Field: QueuedAt, Title: "When the wait began", Hint: "Gives the wait, if no column has it.", Second: "Time of day that the wait began", Rare: true},
	{Field: AnsweredAt, Title: "When it was answered", Second: "Time of day that it was answered", Rare: true},
	{Field: EndedAt, Title: "When it ended", Second: "Time of day that it ended", Rare: true},
}

func infoOf(field Field) (FieldInfo, bool) {
	i := slices.IndexFunc(Fields, func(f FieldInfo) bool { return f.Field == field })
	if i < 0 {
		return FieldInfo{}, false
	}
	return Fields[i], true
}
