// Package localpg runs Callvault's private PostgreSQL from the programs
// installed on the machine. It keeps to one subfolder of the data folder:
//
//	postgres/data/         the cluster, and the socket that is the only way in
//	postgres/server.log    the server's log; server.log.1 is the part before
//	postgres/control.lock  held by whoever is starting or stopping the server
//	postgres/users.lock    shared by every process that is using the server
//	postgres/server.lock   held by the server's own processes
//	postgres/upgrade.lock  held by an upgrade, whose folders are listed in swap.go
//
// The kernel drops a lock when its holder dies, so unlike a pid file or a
// counter they stay true through kill -9 and power cuts.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// The name of the one database, and of the role that owns it.
	databaseName = "callvault"

	// Replaying the write-ahead log after a crash can take minutes on a slow disk.
	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute
)

// Cluster is one process's share in the private PostgreSQL. It is safe for
// concurrent use.
type Cluster struct {
	folder    folder
	account   account
	socket    socket
	throwaway bool

	mu     sync.Mutex
	binDir string        // of the programs last used; empty if none has been
	share  *os.File      // our hold on users.lock; nil once closed
	reaped chan struct{} // closed when the server we last launched has been waited for
	// updateSeen is the stamp of a changed program at the last look.
	updateSeen string
}

// Start joins the private PostgreSQL of a Callvault data folder, creating and
// starting it as needed, and returns once it takes connections. ctx bounds
// only the start: the server runs until its last user calls Close.
func Start(ctx context.Context, dataDir string) (*Cluster, error) {
	return start(ctx, dataDir, false, (*Cluster).ensureRunning)
}

// Join is Start without the wait: the server is not running until Ensure has returned nil.
func Join(ctx context.Context, dataDir string) (*Cluster, error) {
	return start(ctx, dataDir, false, func(*Cluster, context.Context) error { return nil })
}

// StartThrowaway is Start without waiting for the disk. A power cut may ruin
// the cluster, so it is only for a folder that is about to be deleted.
func StartThrowaway(ctx context.Context, dataDir string) (*Cluster, error) {
	return start(ctx, dataDir, true, (*Cluster).ensureRunning)
}

// Exists reports whether the data folder has a private database. One that is
// damaged or unreadable counts, so that Start gets to say what is wrong.
func Exists(dataDir string) bool {
	return slices.ContainsFunc([]string{provenName, clusterName}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dataDir, folderName, name))
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
	})
}

func start(ctx context.Context, dataDir string, throwaway bool, run func(*Cluster, context.Context) error) (*Cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	f, err := openFolder(dataDir)
	if err != nil {
		return nil, err
	}
	control, err := f.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer unlock(control)

	c := &Cluster{folder: f, throwaway: throwaway}
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	if c.socket, err = newSocket(f.cluster()); err != nil {
		return nil, err
	}
	if c.share, err = f.lock(ctx, usersLock, syscall.LOCK_SH); err != nil {
		return nil, errors.Join(err, c.socket.release())
	}
	if err := run(c, ctx); err != nil {
		return nil, errors.Join(err, c.leave(context.WithoutCancel(ctx)))
	}
	return c, nil
}

// URL is the address of the database, in a form that pgx and libpq both read.
// It stays the same when the server is restarted.
func (c *Cluster) URL() string { return c.socket.url() }

// BinDir is the folder of the programs that match this cluster's version,
// pg_dump among them, or "" if they are not installed.
func (c *Cluster) BinDir() string {
	dir, _ := c.findPrograms(context.Background())
	return dir
}

// LinkDir is the folder in /tmp that gives a long data folder a short socket
// path, or "" if none was needed. Close removes it.
func (c *Cluster) LinkDir() string { return c.socket.linkDir }

// Ensure starts the server again if it has died, and keeps its log short. It
// costs one connection when all is well, so call it every few seconds.
func (c *Cluster) Ensure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.share == nil {
		return errors.New("the private database has been closed")
	}
	control, err := c.folder.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(control)
	if err := c.socket.repair(); err != nil {
		return err
	}
	return c.ensureRunning(ctx)
}

// Close gives up this share, and stops the server if it was the last. Calling
// it again does nothing.
func (c *Cluster) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.share == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	control, err := c.folder.lock(ctx, controlLock, syscall.LOCK_EX)
	if err != nil {
		return errors.Join(err, c.dropShare())
	}
	defer unlock(control)
	return c.leave(context.Background())
}

// leave needs the control lock, or a newcomer could join a server about to stop.
func (c *Cluster) leave(ctx context.Context) error {
	released := c.dropShare()
	inUse, err := c.folder.isHeld(usersLock)
	if err != nil || inUse {
		return errors.Join(err, released)
	}
	if err := c.stop(ctx); err != nil {
		return errors.Join(fmt.Errorf("stop the private PostgreSQL: %w", err), released)
	}
	return released
}

func (c *Cluster) dropShare() error {
	unlock(c.share)
	c.share = nil
	return c.socket.release()
}
