package patient_test

import (
	"testing"

	"callvault/internal/practice/patient"
)

func TestOnlyAWholeNameIsAMention(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"Ada Quill", "ADA  QUILL's son rang; tell ada quill.", "X's son rang; tell X."},
		{"Quill, Ada M", "for Ada M. Quill, or Quill, Ada M", "for X, or X"},
		{"Zoë O'Brien", "Zoe OBrien and Zoë O’Brien", "X and X"},
		{"山田 太郎", "山田太郎さんの母", "Xさんの母"},
		{"Ada Quill", "Ada rang. Mrs Quill; Nada Quill; Ada Quillon; Ada. Quill", "Ada rang. Mrs Quill; Nada Quill; Ada Quillon; Ada. Quill"},
		{"May", "ring in May", "ring in May"},
	} {
		if got := patient.NewWholeName(c.name).Replace(c.text, "X"); got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.name, c.text, got, c.want)
		}
	}
}
