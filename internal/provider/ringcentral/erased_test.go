package ringcentral_test

import (
	"testing"

	"callvault/internal/call"
	"callvault/internal/ingest/privacy"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
)

// A menu's events make no call alone, and may come before the caller's own.
func TestAMenusEventIsErasedOnlyIfItsCallCameBeforeTheErasure(t *testing.T) {
	t.Parallel()
	p := suite.OpenPractice(t, pt.At(0), pt.Line)
	p.Change(func(e *practice.Editor) error {
		return e.SetExtensions(t.Context(), []practice.ListedExtension{{ID: "7100", Extension: call.Extension{Kind: call.SystemExtension}}}, pt.At(0))
	})
	caller, err := privacy.Find(t.Context(), p.Pool, patient)
	if err == nil {
		_, err = p.Eraser().Erase(t.Context(), caller, "a test")
	}
	if err != nil {
		t.Fatal(err)
	}

	menu, earlier := direct(2, "7100", "Menu"), direct(2, "7100", "Menu")
	earlier.session = "earlier"
	p.Deliver(1, bodiesOf(earlier.does("-100 Setup"))...)
	if traces := p.Traces(apptest.AnySpelling(patient)); len(traces) > 0 {
		t.Errorf("a late event of an earlier call left %v", traces)
	}

	p.Deliver(2, bodiesOf(menu.does("1 Setup"))...)
	p.Deliver(3, bodiesOf(outside.does("1 Setup", "8 Disconnected"), menu.does("8 Disconnected"))...)
	if calls := p.Calls(); len(calls) != 1 || calls[0].From != patient {
		t.Errorf("the new call is held as %+v", calls)
	}
}
