package trust

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

const (
	databaseMessage = "Callvault cannot use its database, so calls are not being updated. Phones may still be ringing."
	databaseCheck   = "Check that PostgreSQL is running, can be reached, accepts writes and has free disk space."
	unprovenMessage = "Callvault cannot confirm that call updates are reaching it. Phones may still be ringing."
	leaptMessage    = "The clock on Callvault's server has jumped, so times and figures may be wrong. Phones may still be ringing."
)

var stageRemedies = map[vault.Stage]string{
	vault.AtSocket: "Check the server's load and its limit on open files, and with HTTPS that it has a certificate. Restart Callvault if this lasts.",
	vault.AtCommit: databaseCheck,
	vault.AtClaim:  "Nothing is lost. The server's log says what holds the workers up.",
}

// Lapsed reports whether the self-tests no longer prove the way in, or have failed to since the start.
func Lapsed(p vault.Proof) bool { return p.Age >= instance.Lapse }

// LapseCause says why no self-test has passed lately.
func LapseCause(p vault.Proof) string {
	if p.FailedAt == "" {
		return "No self-test has finished lately. Check the server's load, and restart Callvault if this lasts."
	}
	return fmt.Sprintf("The self-test failed at %s (%s). %s", p.FailedAt, p.Failure, stageRemedies[p.FailedAt])
}

// judgeProof gives a reason unless there is fresh evidence for the way in. explained says that custody has given one already.
func judgeProof(o Observations, explained bool) []Reason {
	p := o.Proof
	r := Reason{Code: Unproven, Since: o.Now, Message: unprovenMessage, Remedy: LapseCause(p)}
	switch {
	case o.Outside, p.Passed && !Lapsed(p), explained && (p.FailedAt == vault.AtCommit || o.CannotRead):
		return nil
	case !Lapsed(p):
		r.Message, r.Remedy, r.Provisional = "Callvault is starting. Phones may still be ringing.", "This clears with the first self-test.", true
	case p.FailedAt == vault.AtCommit:
		r.Code, r.Message = Database, databaseMessage
	}
	if Lapsed(p) {
		r.Since = o.Now.Add(-p.Age)
	}
	return []Reason{r}
}

// judgeInstance gives a reason unless another instance has lately said that it takes webhooks and holds none back.
func judgeInstance(i instance.Instance, now time.Time) []Reason {
	r := Reason{
		Code: Database, Instance: i.ID, Since: now,
		Message: "One of Callvault's servers may have call updates that are not shown yet. Phones may still be ringing.",
	}
	switch {
	case i.Restored:
		r.Remedy, r.Provisional = "This clears by itself within 20 seconds of the restore.", true
	case !i.Running:
		r.Since = now.Add(-max(i.Age, 0))
		r.Remedy = fmt.Sprintf(`Start it on the same data folder, and it stores whatever its spool holds. If it is running, check that it can reach the database. If it is gone for good, retire it on the status page or run "callvault instance retire %s".`, i.ID)
	case i.Refusing, i.Spooling, i.Spooled > 0, i.Unreadable != "":
		r.Remedy = "Its own status page and log say why."
	case i.Unproven != "":
		r.Code, r.Message, r.Remedy = Unproven, unprovenMessage, i.Unproven
	case i.ClockLeap != 0:
		r.Code, r.Message, r.Remedy = Unproven, leaptMessage, leapRemedy(i.ClockLeap, i.ID)
	default:
		return nil
	}
	r.Remedy = fmt.Sprintf("Instance %s %s. %s", i.Name(), i.Condition(), r.Remedy)
	return []Reason{r}
}

// lockedElsewhere explains that another instance cannot read a source's secrets, or returns nil.
func lockedElsewhere(others []instance.Instance, sourceID int32) error {
	for _, i := range others {
		if i.Running && slices.Contains(i.LockedSources, sourceID) {
			return fmt.Errorf("instance %s cannot read its secrets", i.Name())
		}
	}
	return nil
}

func judgeLeap(o Observations) []Reason {
	if o.ClockLeap == 0 {
		return nil
	}
	return []Reason{{Code: Unproven, Since: o.Now, Message: leaptMessage, Remedy: leapRemedy(o.ClockLeap, o.InstanceID)}}
}

func leapRemedy(leap time.Duration, instanceID string) string {
	return fmt.Sprintf(`The clock is %s where it should be, and nothing is pruned by it. Set it right. If it is right now, say so on the status page or run "callvault instance confirm-clock %s".`, Offset(leap), instanceID)
}
