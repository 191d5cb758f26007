package call

// Field names a part of a call's record.
type Field string

// The fields that a provider's record can correct.
const (
	FieldOutcome   Field = "outcome"
	FieldInferred  Field = "inferred"
	FieldDirection Field = "direction"
	FieldFrom      Field = "from"
	FieldTo        Field = "to"
	FieldAgent     Field = "agent"
	FieldStart     Field = "start"
	FieldEnd       Field = "end"
	FieldWait      Field = "wait"
	FieldTalk      Field = "talk"
)

// Changes lists the fields in which two records of one call differ.
func Changes(before, after Call) []Field {
	same := func(a, b *int32) bool { return a == b || a != nil && b != nil && *a == *b }
	var fields []Field
	for _, f := range []struct {
		field Field
		same  bool
	}{
		{FieldOutcome, before.Outcome == after.Outcome},
		{FieldInferred, before.Inferred == after.Inferred || before.Outcome != after.Outcome},
		{FieldDirection, before.Direction == after.Direction},
		{FieldFrom, before.From == after.From},
		{FieldTo, before.To == after.To},
		{FieldAgent, before.Agent == after.Agent},
		{FieldStart, before.StartedAt.Sub(after.StartedAt).Abs() < sameMoment},
		{FieldEnd, before.EndedAt.Sub(after.EndedAt).Abs() < sameMoment},
		{FieldWait, same(before.WaitS, after.WaitS)},
		{FieldTalk, same(before.TalkS, after.TalkS)},
	} {
		if !f.same {
			fields = append(fields, f.field)
		}
	}
	return fields
}
