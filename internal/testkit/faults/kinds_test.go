//go:build linux

package faults

import (
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/vault"
)

// fault breaks something while webhooks flow, and mends it again.
type fault struct {
	name   string
	share  int  // how often it comes in a long run; slow ones come less
	outage bool // the database takes no writes, so replies come from the spool
	do     func(*rig)
}

var kinds = []fault{
	{"instance killed", 8, false, (*rig).killInstance},
	{"instance killed in an outage", 5, true, (*rig).killInOutage},
	{"instance frozen", 4, false, (*rig).freezeInstance},
	{"PostgreSQL stopped", 5, true, (*rig).crashDatabase},
	{"connections stalled", 4, true, (*rig).stallConnections},
	{"connections cut", 6, true, (*rig).cutConnections},
	{"LISTEN dead", 1, false, (*rig).deafenListeners},
	{"worker paused", 4, false, (*rig).pauseWorker},
	{"standby promoted", 1, true, (*rig).promoteStandby},
	{"primary vanishes", 1, true, (*rig).losePrimarySilently},
	{"parser panics", 2, false, (*rig).panicParser},
	{"log disk full", 2, true, (*rig).fillLogDisk},
	{"table disk full", 3, true, (*rig).fillTableDisk},
	{"spool disk full", 3, true, (*rig).fillSpoolDisk},
	{"old transaction", 1, false, (*rig).leaveTransactionOpen},
	{"operator: database lost", 5, true, (*rig).loseDatabase},
	{"operator: restore over live", 3, true, (*rig).restoreOverLive},
	{"operator: variable missing", 2, true, (*rig).forgetVariable},
	{"operator: going back a release", 2, true, (*rig).goBackARelease},
}

func (r *rig) killInstance() {
	victim, survivor := r.either()
	victim.kill()
	r.awaitAcknowledged(connections, survivor)
	r.awaitMissed(victim, survivor)
	victim.start()
}

// The second kill comes as the spool drains.
func (r *rig) killInOutage() {
	victim, _ := r.either()
	r.db.primary.front.set(cut)
	r.carryOn()
	victim.kill()
	victim.start()
	r.carryOn()
	r.awaitBanner(r.instances...)
	r.db.primary.front.set(flowing)
	r.hold(0, time.Second)
	victim.kill()
	victim.start()
}

func (r *rig) freezeInstance() {
	victim, other := r.either()
	victim.process.signal(syscall.SIGSTOP)
	r.clock.skip(vault.Lease)
	r.hold(600*time.Millisecond, 1800*time.Millisecond)
	r.awaitMissed(victim, other)
	victim.process.signal(syscall.SIGCONT)
}

func (r *rig) crashDatabase() {
	r.db.primary.crash()
	r.carryOn()
	r.awaitBanner(r.instances...)
	r.restartDatabase()
}

func (r *rig) restartDatabase() {
	r.db.start(r.db.primary)
	r.db.awaitStandby()
}

// Statements that Callvault gave up on reach the server afterwards, and race the spool's copies.
func (r *rig) stallConnections() {
	r.db.primary.front.set(stalled)
	r.carryOn()
	r.awaitBanner(r.instances...)
	r.db.primary.front.set(flowing)
}

// The short stall first leaves commits whose answers never arrive.
func (r *rig) cutConnections() {
	r.db.primary.front.set(stalled)
	r.hold(0, 100*time.Millisecond)
	r.db.primary.front.set(cut)
	r.carryOn()
	r.awaitBanner(r.instances...)
	r.db.primary.front.set(flowing)
}

// Nothing mends this one: each instance must notice by itself.
func (r *rig) deafenListeners() {
	const channels = 2
	allHear := func() bool { return r.db.primary.front.hearing() >= channels*len(r.instances) }
	r.await("every instance to listen", allHear)
	r.db.primary.front.deafen()
	r.await("every instance to listen again", allHear)
}

// The worker wakes with a whole batch that others have finished since.
func (r *rig) pauseWorker() {
	caught := filepath.Join(r.shared, caughtFile)
	must(r.t, os.WriteFile(filepath.Join(r.shared, armedFile), nil, 0o600))
	body := r.sender.deliverTrap(pauseTrap)
	r.await("a worker to meet the trap", func() bool { return exists(caught) })
	r.clock.skip(vault.Lease)
	r.await("another worker to finish its event", func() bool {
		var waiting bool
		must(r.t, r.db.primary.pool.QueryRow(r.t.Context(),
			"SELECT EXISTS (SELECT FROM pending p WHERE (SELECT body FROM events WHERE id = p.event_id) = $1)", body).Scan(&waiting))
		return !waiting
	})
	must(r.t, os.Remove(caught))
}

// Replication stalls first, so the primary dies with commits that the standby
// never had. A 2xx that rested on one of those is a loss.
func (r *rig) promoteStandby() {
	r.db.primary.replicator.set(stalled)
	r.carryOn()
	r.hold(0, 1500*time.Millisecond)
	r.awaitBanner(r.instances...)
	r.db.failOver()
}

// A machine that has lost power refuses nothing. Its address stays silent until
// after the check, and must be the first in the URL for that to be in the way.
func (r *rig) losePrimarySilently() {
	if r.db.primary != r.db.listedFirst {
		r.db.failOver()
		r.carryOn()
	}
	silent := r.db.primary.front
	silent.set(stalled)
	r.afterCheck = func() {
		silent.set(cut)
		silent.set(flowing)
	}
	r.promoteStandby()
}

func (r *rig) panicParser() {
	r.panics++
	r.sender.deliverTrap(panicTrap)
}

// PostgreSQL panics when it cannot write its log, fails to recover, and stays down.
func (r *rig) fillLogDisk() {
	r.db.forbidWrites()
	r.await("PostgreSQL to give up", r.db.primary.process.hasEnded)
	r.carryOn()
	r.awaitBanner(r.instances...)
	r.db.primary.crash()
	r.restartDatabase()
}

// With room for the log but none for tables, PostgreSQL stays up and reads, and refuses rows with this code.
func (r *rig) fillTableDisk() {
	r.db.exec(`CREATE OR REPLACE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql
		AS $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$`)
	// Calls first, so that workers hold events when they meet it.
	tables := []string{"calls", "events"}
	for _, table := range tables {
		r.db.exec("CREATE TRIGGER disk_full BEFORE INSERT ON " + table + " EXECUTE FUNCTION disk_full()")
		r.carryOn()
	}
	r.awaitBanner(r.instances...)
	for _, table := range tables {
		r.db.exec("DROP TRIGGER disk_full ON " + table)
	}
}

// The first limit falls within a record and tears it, and the second leaves no
// room for a new file either. What is spooled afterwards must not be hidden by the tear.
func (r *rig) fillSpoolDisk() {
	victim, other := r.either()
	r.db.primary.front.set(cut)
	r.carryOn()
	victim.limitFiles(victim.largestSpoolFile() + 2000 + r.random.Uint64N(2000))
	r.awaitAcknowledged(connections, other)
	victim.limitFiles(1)
	goal := victim.refused.Load() + connections
	done := r.sender.hurry()
	r.await("503 from the instance that can hold nothing", func() bool { return victim.refused.Load() >= goal })
	done()
	r.awaitBanner(r.instances...)
	victim.limitFiles(math.MaxUint64)
	r.carryOn()
	if r.random.IntN(2) == 0 {
		victim.kill()
		victim.start()
	}
	r.db.primary.front.set(flowing)
}

// Its snapshot keeps every finished row of the work queue from being cleaned away.
func (r *rig) leaveTransactionOpen() {
	ctx := r.t.Context()
	conn, err := pgx.Connect(ctx, r.db.primary.url())
	must(r.t, err)
	r.afterCheck = func() { must(r.t, conn.Close(ctx)) }
	_, err = conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id(), count(*) FROM pending")
	must(r.t, err)
	r.awaitAcknowledged(int64(*perSecond), r.instances...)
	r.db.exec("VACUUM pending")
}
