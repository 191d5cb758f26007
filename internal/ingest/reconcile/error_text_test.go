package reconcile

import (
	"errors"
	"testing"
)

func TestAStoredErrorQuotesNoNumber(t *testing.T) {
	got := errorText(errors.New(`ERROR: invalid input "+13125550171" (SQLSTATE 22P02)`))
	if want := `ERROR: invalid input "[number]" (SQLSTATE 22P02)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
