package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"callvault/internal/platform/disk"
)

// A cluster is built under this prefix and renamed when whole, so anything
// that still has the prefix never held data.
const draftPrefix = "unfinished-"

// prepare settles who runs the server, and creates the cluster if there is
// nothing at all in its place. An existing one needs its programs only for a
// launch, so a server that has outlived them can still be joined.
func (c *Cluster) prepare(ctx context.Context) (err error) {
	if err := c.folder.finishSwap(); err != nil {
		return err
	}
	c.removeDrafts()
	if _, err := os.Lstat(c.folder.cluster()); !errors.Is(err, fs.ErrNotExist) {
		c.account, err = accountForExisting(c.folder)
		return err
	}
	if c.account, err = accountForNew(c.folder); err != nil {
		return err
	}
	found, err := findInstalls(ctx, c.account, usualPlaces())
	if err != nil {
		return err
	}
	c.binDir = found[0].binDir
	if err := c.create(ctx); err != nil {
		return fmt.Errorf("cannot create the private database in %s; check that the disk has room, or set DATABASE_URL: %w", c.folder.path, err)
	}
	return nil
}

// removeDrafts is only tidying: a leftover costs disk space and nothing else.
func (c *Cluster) removeDrafts() {
	entries, _ := os.ReadDir(c.folder.path)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.RemoveAll(c.folder.file(entry.Name()))
		}
	}
}

func (c *Cluster) create(ctx context.Context) error {
	// A fresh name, since the initdb of a killed Callvault may still be writing.
	path, err := os.MkdirTemp(c.folder.path, draftPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(path) }()
	draft, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer func() { _ = draft.Close() }()
	if isRoot() {
		if err := draft.Chown(c.account.uid, c.account.gid); err != nil {
			return err
		}
	}

	// The C locale sorts alike on every system, so no upgrade of the C library
	// can corrupt an index. Only the owner can reach the socket, hence trust.
	initdb := []string{"--username", databaseName, "--encoding", "UTF8", "--locale", "C", "--data-checksums", "--auth-local", "trust", "--auth-host", "reject"}
	single := []string{"--single", "-c", "exit_on_error=on"}
	if c.throwaway {
		initdb = append(initdb, "--no-sync")
		single = append(single, "-c", "fsync=off")
	}
	if err := c.runOn(ctx, draft, "", "initdb", initdb); err != nil {
		return err
	}
	if err := c.runOn(ctx, draft, firstStatements(), "postgres", single, "postgres"); err != nil {
		return err
	}
	if err := os.Rename(path, c.folder.cluster()); err != nil {
		return err
	}
	return errors.Join(disk.SyncDir(c.folder.path), disk.SyncDir(filepath.Dir(c.folder.path)))
}

// runOn runs one of PostgreSQL's programs on a cluster, to completion.
func (c *Cluster) runOn(ctx context.Context, cluster *os.File, input, program string, options []string, operands ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(c.binDir, program), options...)
	c.account.applyTo(cmd)
	pointAt(cmd, cluster)
	cmd.Args = append(cmd.Args, operands...)
	cmd.Stdin = strings.NewReader(input)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	// The whole group, because initdb does its work in children.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("%s: %s (%w)", program, oneLine(complaints.String()), err)
}
