package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"callvault/internal/platform/disk"
)

// An upgrade's folders, beside the cluster's. The rename that makes `proven` is
// the moment of no return: before it the old cluster counts, and after it the new.
const (
	candidateName  = "candidate"  // a folder like ours, with the new cluster in it
	provenName     = "proven"     // the new cluster, shown to hold all that the stopped old one does
	supersededName = "superseded" // the old cluster, until the new one has answered in its place
)

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.file(name))
	return err == nil
}

// candidate is the cluster that an upgrade builds. It has locks and a log of its own.
func (c *Cluster) candidate() *Cluster {
	return &Cluster{folder: folder{path: c.folder.file(candidateName), owner: c.folder.owner}, account: c.account}
}

// checkSwappable refuses a cluster that a rename would not move, or would move to another disk.
func (f folder) checkSwappable() error {
	var ours, cluster syscall.Stat_t
	if err := errors.Join(syscall.Stat(f.path, &ours), syscall.Lstat(f.cluster(), &cluster)); err != nil {
		return fmt.Errorf("look at %s: %w", f.cluster(), err)
	}
	if cluster.Mode&syscall.S_IFMT != syscall.S_IFDIR || cluster.Dev != ours.Dev {
		return fmt.Errorf("%s is a link or a disk of its own; link or mount %s instead, with the database inside it", f.cluster(), f.path)
	}
	return nil
}

// finishSwap puts a proven cluster in the old one's place. Whoever next holds
// the control lock does it, so an upgrade may be killed between any two steps.
func (f folder) finishSwap() error {
	if !f.has(provenName) {
		return nil
	}
	err := os.Rename(f.cluster(), f.file(supersededName))
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.Rename(f.file(provenName), f.cluster())
	}
	if err = errors.Join(err, disk.SyncDir(f.path)); err != nil {
		return fmt.Errorf("cannot put the upgraded database, %s, in its place; put right what follows and try again: %w", f.file(provenName), err)
	}
	return nil
}

// tidyAfterUpgrade deletes the copies that an upgrade leaves, since no erasure would
// reach them. It needs the control lock, and a server that has just answered.
// What it fails to delete, the next call tries again.
func (c *Cluster) tidyAfterUpgrade(ctx context.Context) {
	if c.folder.has(supersededName) {
		_ = os.RemoveAll(c.folder.file(supersededName))
	}
	if !c.folder.has(candidateName) {
		return
	}
	if upgrading, err := c.folder.isHeld(upgradeLock); err == nil && !upgrading {
		_ = c.candidate().discard(ctx)
	}
}

// discard deletes a candidate, whose server may have outlived the upgrade that started it.
func (c *Cluster) discard(ctx context.Context) error {
	if !c.folder.has(".") {
		return nil
	}
	if err := c.stopBy(ctx, syscall.SIGQUIT); err != nil {
		return err
	}
	return errors.Join(c.socket.release(), os.RemoveAll(c.folder.path))
}
