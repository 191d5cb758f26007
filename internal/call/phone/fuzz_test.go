package phone_test

import (
	"testing"

	"callvault/internal/call/phone"
)

// An address is exported and imported again, so putting it in form twice must change nothing.
func FuzzAddress(f *testing.F) {
	for _, raw := range []string{"", " +1 (202) 555-0143 ", "sip:+12025550143@pbx.example.com;user=phone", "tel:301", "client:desk1", "Anonymous", "+266696687"} {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		address, caller := phone.Address(raw), phone.Caller(raw)
		if again := phone.Address(address); again != address {
			t.Errorf("the address %q became %q", address, again)
		}
		if caller != "" && caller != address || phone.Caller(caller) != caller {
			t.Errorf("the address is %q, the caller %q, and that again %q", address, caller, phone.Caller(caller))
		}
	})
}
