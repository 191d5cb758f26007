package providertest

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"callvault/internal/call"
)

// namesNobody are the caller ids that carriers put in place of a hidden number, and two of the practice's own.
var namesNobody = []string{
	"+7378742833", "+2562533", "+8656696", "+86282452253", "266696687", "Restricted", "Unavailable", "Private", "+anonymous",
	"sip:anonymous@anonymous.invalid", "anonymous@anonymous.invalid", "0000000000", "+10000000000", Line, Phone2,
}

// callerIDs plays a call that nobody took with each form of caller id.
func (s Suite) callerIDs(t *testing.T) {
	i := slices.IndexFunc(s.Sequences, func(q Sequence) bool { return q.Want.Outcome == call.Abandoned && strings.HasPrefix(q.Want.From, "+1") })
	if i < 0 {
		t.Fatal("no sequence has a caller with a number who gives up")
	}
	sequence, patient := s.Sequences[i], s.Sequences[i].Want.From
	national := patient[2:]
	forms := map[string]string{national: patient, "(" + national[:3] + ") " + national[3:]: patient, "sip:" + national + "@carrier.example": patient}
	for _, form := range namesNobody {
		forms[form] = ""
	}
	for form, from := range forms {
		events := slices.Clone(sequence.Events)
		for i, e := range events {
			events[i].Body = strings.NewReplacer(patient, form, url.QueryEscape(patient), url.QueryEscape(form)).Replace(e.Body)
		}
		want := sequence.Want
		want.From = from
		if got := RecordOf(s.Fold(t, events)); got != want {
			t.Errorf("from %q: got %+v, want %+v", form, got, want)
		}
	}
}
