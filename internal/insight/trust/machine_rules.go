package trust

import (
	"fmt"
	"math"
	"time"

	"callvault/internal/platform/clock"
	"callvault/internal/platform/disk"
)

const (
	// diskReserve is wanted on top of the room that the spool may still take.
	diskReserve = 1 << 30
	// ClockTolerance is how far two clocks may disagree.
	ClockTolerance = clock.Tolerance
	// CertificateNotice is how long before it expires a certificate is reported.
	CertificateNotice = 14 * 24 * time.Hour

	clockRemedy       = `Turn on time synchronisation ("timedatectl set-ntp true") on whichever machine is wrong. Until then timers and waits may be off, and signed webhooks may be rejected.`
	certificateRemedy = "Providers stop sending to an address whose certificate is not valid. Renew it where it is served: in your proxy, or in the files given to Callvault. With automatic HTTPS, check that port 443 is open to the internet, and read the log."
)

// DiskWanted is the free space below which the disk is reported.
func (v Verdict) DiskWanted() int64 {
	return diskReserve + max(v.Custody.Spool.Limit-v.Custody.Spool.Bytes, 0)
}

// Offset says how our clock stands to another, as "3 min ahead of" or "in step with".
func Offset(ahead time.Duration) string {
	side := "ahead of"
	if ahead < 0 {
		side = "behind"
	}
	switch by := ahead.Abs(); {
	case by < 2*time.Second:
		return "in step with"
	case by < 90*time.Second:
		return fmt.Sprintf("%.0f s %s", by.Seconds(), side)
	case by < 90*time.Minute:
		return fmt.Sprintf("%.0f min %s", by.Minutes(), side)
	case by < 72*time.Hour:
		return fmt.Sprintf("%.0f h %s", by.Hours(), side)
	default:
		return fmt.Sprintf("%.0f days %s", by.Hours()/24, side)
	}
}

// DaysLeft is how many whole days the certificate has, and below zero once it has expired.
func (s CertificateState) DaysLeft(now time.Time) int {
	return int(math.Floor(s.ExpiresAt.Sub(now).Hours() / 24))
}

func judgeMachine(v Verdict) []Reason {
	reasons := judgeDisk(v)
	if ahead := v.Machine.ClockAhead; ahead != nil && ahead.Abs() > ClockTolerance {
		reasons = append(reasons, Reason{
			Code: Clock, Since: v.At, Message: "This server's clock is " + Offset(*ahead) + " the database's.", Remedy: clockRemedy,
		})
	}
	if c := v.Machine.Certificate; c != nil {
		reasons = append(reasons, judgeCertificate(*c, v.At)...)
	}
	return reasons
}

// judgeDisk gives one reason at most, since an incident is known by its code.
func judgeDisk(v Verdict) []Reason {
	r := Reason{Code: Disk, Since: v.At}
	switch free := v.Machine.FreeBytes; {
	case free != nil && *free < v.DiskWanted():
		r.Message = "The data folder's disk is low on space."
		r.Remedy = fmt.Sprintf("It has %s free, and needs %s so that the spool can fill and leave 1 GiB. Free some space or enlarge the disk, or lower CALLVAULT_SPOOL_MIB.", disk.Size(*free), disk.Size(v.DiskWanted()))
	case v.Custody.Spool.DamagedFiles > 0:
		r.Message = "A spool file was damaged on disk. Every event that could be read from it was kept."
		r.Remedy = `Check the disk, run "callvault reconcile" to fetch anything lost, and then delete the .damaged files in the data folder's spool.`
	default:
		return nil
	}
	return []Reason{r}
}

func judgeCertificate(c CertificateState, now time.Time) []Reason {
	var trouble string
	switch date := c.ExpiresAt.UTC().Format("2 January 2006"); {
	case !now.Before(c.ExpiresAt):
		trouble = "expired on " + date
	case c.ExpiresAt.Sub(now) < CertificateNotice:
		trouble = "expires on " + date
	case c.Fault != "":
		trouble = c.Fault
	default:
		return nil
	}
	return []Reason{{Code: Certificate, Since: now, Message: fmt.Sprintf("The certificate at %s %s.", c.Host, trouble), Remedy: certificateRemedy}}
}
