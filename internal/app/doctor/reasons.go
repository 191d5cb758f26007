package doctor

import (
	"fmt"
	"slices"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/disk"
	"callvault/internal/vault/instance"
)

// whenWell is what is said of each code that was not raised. The database's is told by the checks of database, key and spool.
var whenWell = []struct {
	code trust.Code
	text string
}{
	{trust.Silence, "No open site has gone silent."},
	{trust.NoFeed, "No site has lost its last source, and no source's polls are failing."},
	{trust.FeedGap, "No probe has found calls missing."},
	{trust.Subscription, "No subscription has lapsed."},
	{trust.Relay, "No relay has stopped, fallen behind or lost its phone system."},
	{trust.Reconcile, "No source's sweeps keep failing."},
	{trust.BacklogAge, "No event has waited too long for a worker."},
	{trust.BacklogDepth, "The backlog is within its limit."},
	{trust.Unreadable, "No source's events are mostly failing."},
	{trust.DeadEvents, "No event is parked."},
	{trust.Rejected, "No delivery was rejected in the last 15 minutes."},
	{trust.Steering, "No request came from a slot that steers a call."},
	{trust.SlowReplies, "No source was answered slowly in the last 15 minutes."},
	{trust.SingleSignOn, "No check with an identity provider keeps failing."},
	{trust.SignOnSecret, "No secret for single sign-on is known to expire within 30 days."},
	{trust.TokenExpiry, "No link or token is about to expire."},
	{trust.Mail, "No e-mail keeps failing."},
	{trust.AlertRefused, "No alert was refused in the last day."},
	{trust.MailSecret, "No secret for e-mail expires within 30 days."},
}

// raised gives a line for each reason with the code, or else the one line that says why there is none.
func raised(v trust.Verdict, code trust.Code, otherwise Result, text string) []Finding {
	var findings []Finding
	for _, r := range v.Reasons {
		// A reason about a source is repeated for each of its sites.
		if f := found(string(code), Failed, r.Message, r.Remedy); r.Code == code && !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	if findings == nil {
		return []Finding{found(string(code), otherwise, text)}
	}
	return findings
}

func checkReasons(v trust.Verdict) (findings []Finding) {
	for _, well := range whenWell {
		if v.CannotRead {
			findings = append(findings, found(string(well.code), Skipped, needsDatabase))
		} else {
			findings = append(findings, raised(v, well.code, OK, well.text)...)
		}
	}
	return findings
}

// checkInstances goes by their reports, since only an instance can test its own way in.
func checkInstances(v trust.Verdict) []Finding {
	if v.CannotRead {
		return []Finding{found("instances", Skipped, needsDatabase), found(string(trust.Unproven), Skipped, needsDatabase)}
	}
	var findings []Finding
	for _, r := range v.Reasons {
		if r.Code == trust.Database && r.Instance != "" {
			findings = append(findings, found("instances", Failed, r.Remedy))
		}
	}
	if findings == nil {
		findings = []Finding{found("instances", OK, "Each has lately reported an empty spool, or stopped cleanly.")}
	}
	if !slices.ContainsFunc(v.Instances, func(i instance.Instance) bool { return i.Running }) {
		return append(findings, found(string(trust.Unproven), Skipped, "No instance is running."))
	}
	return append(findings, raised(v, trust.Unproven, OK, "No running instance is failing its self-test.")...)
}

func checkMachine(v trust.Verdict, certificateErr error) []Finding {
	certificate := raised(v, trust.Certificate, Skipped, "The public URL is not https.")
	if c := v.Machine.Certificate; c != nil {
		certificate = raised(v, trust.Certificate, OK, fmt.Sprintf("It is trusted, and has %d days left.", c.DaysLeft(v.At)))
	} else if certificateErr != nil {
		certificate = raised(v, trust.Certificate, Skipped, fmt.Sprintf("It cannot be read: %v.", certificateErr))
	}
	space := raised(v, trust.Disk, Skipped, "The data folder's disk cannot be measured.")
	if free := v.Machine.FreeBytes; free != nil {
		space = raised(v, trust.Disk, OK, "The data folder's disk has "+disk.Size(*free)+" free.")
	}
	clock := raised(v, trust.Clock, Skipped, needsDatabase)
	if ahead := v.Machine.ClockAhead; ahead != nil {
		clock = raised(v, trust.Clock, OK, "It is "+trust.Offset(*ahead)+" the database's, and no provider's disagrees.")
	}
	return slices.Concat(certificate, space, clock)
}
