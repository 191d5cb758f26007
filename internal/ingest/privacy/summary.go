package privacy

import (
	"fmt"
)

// Elsewhere names the copies that an erasure cannot reach.
const Elsewhere = "Backups, exported files and the phone provider still have their own copies."

// Summary says what an erasure did.
func Summary(e Entry) string {
	if e.Calls+e.Events+e.Notes == 0 {
		return "Nothing was held for that number; check that it is the right one. Its earlier calls will be erased if they arrive later."
	}
	count := func(n int32, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	return fmt.Sprintf("Erased the caller from %s, %s and %s. The calls still count in totals.",
		count(e.Calls, "call"), count(e.Events, "raw event"), count(e.Notes, "note"))
}
