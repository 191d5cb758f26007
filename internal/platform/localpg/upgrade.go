package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Upgrade moves a private database to another major version of PostgreSQL.
//
// It copies from the running server, with writes held off, and so needs the old
// programs only if that server has to be started. Until the copy is proven the old
// server is neither stopped nor changed, and the hold ends with this process.
type Upgrade struct {
	DataDir string
	// Programs is the folder of the programs to move to. Empty means the newest installed.
	Programs string
	// Progress is told of each step as it begins.
	Progress func(Step)
}

// Step is a stage of an upgrade, in words for whoever runs it.
type Step string

// The steps, in order.
const (
	Creating  Step = "Making the new database."
	Copying   Step = "Copying. A running server keeps webhooks in its spool meanwhile."
	Comparing Step = "Comparing every table with its copy."
	Switching Step = "Switching to the new database."
	Starting  Step = "Starting it."
)

// Upgraded says what an upgrade did.
type Upgraded struct {
	From, To int
	Moved    bool // false if there was nothing newer to move to
	Rows     int64
}

// Run does the upgrade, whether or not other processes are using the database.
func (u Upgrade) Run(ctx context.Context) (done Upgraded, err error) {
	if !Exists(u.DataDir) {
		return done, fmt.Errorf("there is no private database in %s; set CALLVAULT_DATA as the server has it", u.DataDir)
	}
	old, err := Start(ctx, u.DataDir)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, old.Close()) }()
	lock, err := old.lockForUpgrade(ctx)
	if err != nil {
		return done, err
	}
	defer unlock(lock)

	if done.From, err = old.folder.major(); err != nil {
		return done, err
	}
	to, err := u.target(ctx, old.account, done.From)
	if err != nil {
		return done, err
	}
	if done.To = to.major; u.Programs == "" && to.major <= done.From {
		done.To = done.From
		return done, old.CheckPrograms(ctx)
	}
	if done.Rows, err = u.move(ctx, old, to); err != nil {
		return done, err
	}
	done.Moved = true
	u.Progress(Starting)
	return done, old.Ensure(context.WithoutCancel(ctx))
}

// lockForUpgrade takes the control lock first, since its holders look at the upgrade lock by taking it.
func (c *Cluster) lockForUpgrade(ctx context.Context) (*os.File, error) {
	control, err := c.folder.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer unlock(control)
	lock, err := c.folder.tryLock(upgradeLock, syscall.LOCK_EX)
	if errors.Is(err, errHeld) {
		return nil, errors.New("another upgrade of this database is running; let it finish")
	}
	return lock, err
}

func (u Upgrade) target(ctx context.Context, a account, from int) (install, error) {
	if u.Programs == "" {
		found, err := findInstalls(ctx, a, usualPlaces())
		return newest(found), err
	}
	dir, err := filepath.Abs(u.Programs)
	if err != nil {
		return install{}, err
	}
	to, err := installIn(ctx, a, dir)
	switch {
	case err != nil:
		return to, fmt.Errorf("%w; give --programs a folder such as /usr/lib/postgresql/17/bin", err)
	case to.major < from:
		return to, fmt.Errorf("%s has PostgreSQL %d, and the database is on the newer %d; give --programs that version or a later one", dir, to.major, from)
	}
	return to, nil
}

func (u Upgrade) move(ctx context.Context, old *Cluster, to install) (rows int64, err error) {
	next := old.candidate()
	defer func() { err = errors.Join(err, next.discard(context.WithoutCancel(ctx))) }()
	unchanged := func(err error) error {
		return fmt.Errorf("the database was not moved to PostgreSQL %d and is as it was; put right what follows and run this again: %w", to.major, err)
	}
	source, err := connect(ctx, old.URL())
	if err != nil {
		return 0, unchanged(err)
	}
	defer func() { _ = source.Close(context.WithoutCancel(ctx)) }()

	u.Progress(Creating)
	if err := errors.Join(old.folder.checkSwappable(), old.checkRoomForCopy(ctx, source)); err != nil {
		return 0, unchanged(err)
	}
	if err := next.createCandidate(ctx, to); err != nil {
		return 0, unchanged(err)
	}
	u.Progress(Copying)
	held, err := holdWrites(ctx, source)
	if err != nil {
		return 0, unchanged(err)
	}
	if err := copyDatabase(ctx, to.binDir, old.URL(), next.URL()); err != nil {
		return 0, unchanged(err)
	}
	u.Progress(Comparing)
	if rows, err = next.verifyCopy(ctx, old.folder, held); err != nil {
		return 0, unchanged(err)
	}
	u.Progress(Switching)
	if err := old.switchTo(ctx, next, held); err != nil {
		return 0, unchanged(err)
	}
	return rows, nil
}

func (c *Cluster) createCandidate(ctx context.Context, programs install) (err error) {
	if err := c.discard(ctx); err != nil {
		return err
	}
	if err := os.Mkdir(c.folder.path, 0o700); err != nil {
		return err
	}
	if isRoot() {
		if err := os.Lchown(c.folder.path, c.folder.owner.uid, c.folder.owner.gid); err != nil {
			return err
		}
	}
	c.binDir = programs.binDir
	if err := c.create(ctx); err != nil {
		return err
	}
	if err := c.folder.notePrograms(c.binDir); err != nil {
		return err
	}
	if c.socket, err = newSocket(c.folder.cluster()); err != nil {
		return err
	}
	return c.ensureRunning(ctx)
}

// switchTo stops this server and commits to the proven candidate, whose server has stopped.
func (c *Cluster) switchTo(ctx context.Context, next *Cluster, held writeHold) error {
	control, err := c.folder.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(control)
	if err := held.check(ctx); err != nil {
		return err
	}
	// An immediate shutdown, since any other would release the hold on its way,
	// and a waiting write could then commit to the old cluster alone.
	if err := c.stopBy(context.WithoutCancel(ctx), syscall.SIGQUIT); err != nil {
		return err
	}
	return os.Rename(next.folder.cluster(), c.folder.file(provenName))
}
