package alert_test

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/testkit/alerttest"
)

func TestABlipIsNotTold(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.pass(10*time.Second, held)
		r.pass(time.Minute)
	}
	r.pass(4*time.Minute, trust.Reason{Code: trust.BacklogDepth})
	r.pass(time.Minute)
	r.want()
}

func TestAReasonThatFlapsIsOneIncident(t *testing.T) {
	r := newRig(t)
	for range 10 {
		r.pass(20*time.Second, held)
		r.pass(40 * time.Second)
	}
	r.want(heldOpened)
	r.pass(20 * time.Second)
	r.want(heldEnded)
}

func TestEachRelapseMakesTheEndWaitLonger(t *testing.T) {
	r := newRig(t)
	for range 10 {
		r.pass(20*time.Second, held)
		r.pass(90 * time.Second)
	}
	r.want(heldOpened, heldEnded, heldOpened)
	r.pass(30 * time.Second)
	r.want(heldEnded)
	for range 2 {
		r.pass(time.Second, held)
		r.pass(time.Minute)
	}
	r.want()
}

func TestSitesWithOneCauseShareNotices(t *testing.T) {
	r := newRig(t)
	north, south, east := r.silenceAt("north", "Northside", "always"), r.silenceAt("south", "Southgate", "always"), r.silenceAt("east", "Eastfield", "always")
	r.pass(time.Minute, north)
	wantText(t, r.want("alert: No call data (Northside)"), "No call data for Northside.", "What to do: Ring the site.", "https://calls.clinic.example/status")
	r.pass(time.Minute, north, south)
	r.pass(4*time.Minute, north, south, east)
	wantText(t, r.want("alert: No call data (2 sites)"), "Sites: Southgate, Eastfield.")
	r.pass(2*time.Minute, east)
	r.pass(time.Minute)
	wantText(t, r.want("alert ended: No call data (3 sites)"), "from 09:00 UTC on Tue 3 Mar to 09:08")
}

func TestClosingTimeIsNotTakenForRecovery(t *testing.T) {
	r := newRig(t)
	r.pass(2*time.Minute, r.silenceAt("north", "Northside", "mon-fri 08:00-09:02"))
	r.pass(time.Minute)
	wantText(t, r.want("alert: No call data (Northside)", "alert ended: No call data (Northside)"), "closing time")
}

func TestAStrangerCannotFloodOrWordAlerts(t *testing.T) {
	r := newRig(t)
	rejected := trust.Reason{Code: trust.Rejected, SourceID: 1, Source: "main", Message: "ring this number"}
	r.pass(5*time.Minute, rejected)
	if message := r.want("alert: Deliveries are being rejected (source main)"); strings.Contains(message, rejected.Message) {
		t.Errorf("the rejection is quoted: %s", message)
	}
	r.pass(2 * time.Minute)
	r.pass(6*time.Minute, rejected)
	r.want("alert ended: Deliveries are being rejected (source main)")
}

func TestInstancesTellOnceThroughAHandOver(t *testing.T) {
	r := newRig(t)
	r.start(t.TempDir())
	r.start(t.TempDir())
	r.pass(time.Minute, held)
	r.want(heldOpened)
	r.instances = r.instances[1:] // The sender dies.
	r.pass(2*time.Minute, held)
	r.pass(2 * time.Minute)
	r.want(heldEnded)
}

func TestAnOutageIsToldOnceThoughTheSenderChangesAfterIt(t *testing.T) {
	r := newRig(t)
	second := r.start(t.TempDir())
	r.pass(0)
	r.verdict.CannotRead = true
	r.pass(5*time.Minute, outage)
	r.want(outageOpened)
	// The other one is back first, and takes the lapsed lease while its spool drains.
	r.verdict.CannotRead, r.instances = false, []*alert.Notifier{second, r.Notifier}
	r.pass(time.Minute, outage)
	r.pass(2 * time.Minute)
	r.want(outageEnded)
	if !r.overview().Standby {
		t.Error("the sender did not change")
	}
	if o, err := second.Overview(t.Context()); err != nil || len(o.Deliveries) != 2 {
		t.Errorf("the other instance lists %d notices, %v", len(o.Deliveries), err)
	}
}

func TestAStandbySpeaksIfAnOutageLasts(t *testing.T) {
	r := newRig(t)
	r.start(t.TempDir())
	r.pass(0)
	r.verdict.CannotRead, r.instances = true, r.instances[1:]
	r.pass(14*time.Minute, outage)
	r.want()
	r.pass(time.Minute, outage)
	r.want(outageOpened)
}

func TestAnOutageEndsNoOtherIncident(t *testing.T) {
	r := newRig(t)
	disk := trust.Reason{Code: trust.Disk}
	r.pass(5*time.Minute, held, disk)
	r.want(heldOpened, "alert: Disk trouble")
	r.verdict.CannotRead = true
	r.pass(3*time.Minute, outage)
	r.verdict.CannotRead = false
	r.pass(2*time.Minute, held, disk)
	r.want(outageOpened, outageEnded)
}

func TestDowntimeIsToldAfterwardsUnlessItWasARestart(t *testing.T) {
	r := newRig(t)
	r.pass(time.Second)
	for _, lasted := range []time.Duration{time.Minute, time.Hour} {
		began := r.now
		r.now = r.now.Add(lasted)
		r.must(insightdb.New(r.DB).IncidentAdd(t.Context(), insightdb.IncidentAddParams{Code: string(trust.Downtime), StartedAt: began, EndedAt: new(r.now), Message: "It was off."}))
		r.pass(time.Minute)
	}
	wantText(t, r.want("alert ended: Callvault was not running"), "from 09:02 UTC on Tue 3 Mar to 10:02", "It was off.")
}

func TestANewAudienceHearsOfWhatIsOpen(t *testing.T) {
	r := newRig(t)
	r.change(func(s *alert.Settings) error { s.Remove(alert.ByWebhook); return nil })
	r.pass(time.Minute, held)
	r.want()
	r.useFormat(alert.JSON)
	r.pass(time.Minute, held)
	r.want(heldOpened)
}

func TestOneInstanceBeatsEveryMinuteWithOrWithoutTheDatabase(t *testing.T) {
	r := newRig(t)
	monitor := alerttest.NewReceiver(t)
	r.start(t.TempDir())
	r.change(func(s *alert.Settings) error { return s.SetHeartbeat(monitor.URL) })
	r.pass(2 * time.Minute)
	r.verdict.CannotRead = true
	r.pass(2*time.Minute, outage)
	if got := monitor.Requests(); got != 5 {
		t.Errorf("%d beats in four minutes, want 5", got)
	}
	r.verdict.CannotRead, r.instances = false, r.instances[1:]
	r.pass(20 * time.Second)
	if got := monitor.Requests(); got != 6 {
		t.Errorf("%d beats once the other took over, want 6", got)
	}
}

func TestMoreDeadEventsAreToldWhileOlderOnesAreParked(t *testing.T) {
	const opened = "alert: Events are parked"
	r := newRig(t)
	parked := trust.Reason{Code: trust.DeadEvents}
	r.verdict.Backlog.ParkedAt = r.now
	r.pass(30*time.Minute, parked)
	r.want(opened)

	r.verdict.Backlog.ParkedAt = r.now
	r.pass(time.Minute, parked)
	wantText(t, r.want(opened), "More events")

	// One a minute for an hour is told after 10 minutes and 20 more, and then not for 40.
	for range 60 {
		r.verdict.Backlog.ParkedAt = r.now
		r.pass(time.Minute, parked)
	}
	r.want(opened, opened)
}
