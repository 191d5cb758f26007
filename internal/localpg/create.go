package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A cluster is built under this prefix and renamed when whole, so anything
// that still has the prefix never held data.
const draftPrefix = "unfinished-"

// prepare settles who runs the server and from which programs, and creates
// the cluster if there is nothing at all in its place.
func (c *Cluster) prepare(ctx context.Context) error {
	_, err := os.Lstat(c.folder.cluster())
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		c.account, err = accountForNew(c.folder)
	} else {
		c.account, err = accountForExisting(c.folder)
	}
	if err != nil {
		return err
	}
	found, err := findInstalls(ctx, c.account, usualPlaces())
	if err != nil {
		return err
	}
	c.removeDrafts()
	if !isNew {
		c.binDir, err = matchVersion(c.folder, found)
		return err
	}
	c.binDir = found[0].binDir
	if err := c.create(ctx); err != nil {
		return fmt.Errorf("cannot create the private database in %s; check that the disk has room, or set DATABASE_URL: %w", c.folder.path, err)
	}
	return nil
}

// matchVersion picks the programs that can read the existing cluster.
func matchVersion(f folder, found []install) (string, error) {
	const damaged = "the private database in %s is damaged or its disk is not mounted, and has been left untouched; put it back from a backup, or move it away to start with an empty one: %w"
	text, err := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	if err != nil {
		return "", fmt.Errorf(damaged, f.cluster(), err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return "", fmt.Errorf(damaged, f.cluster(), fmt.Errorf("read PG_VERSION: %w", err))
	}
	for _, in := range found {
		if in.major == major {
			return in.binDir, nil
		}
	}
	if major > found[0].major {
		return "", fmt.Errorf("the private database in %s needs PostgreSQL %d, and this machine has the older %d; nothing was changed: install PostgreSQL %[2]d and start again",
			f.path, major, found[0].major)
	}
	return "", fmt.Errorf("the private database in %s needs PostgreSQL %d, and this machine has %d; nothing was changed. "+
		"Install PostgreSQL %[2]d beside it and Callvault runs as before. To upgrade after that: "+
		"(1) stop Callvault, (2) run `callvault backup FILE`, (3) rename %[1]s to %[1]s-%[2]d, "+
		"(4) run `callvault restore FILE` with %[4]s first on PATH",
		f.path, major, found[0].major, found[0].binDir)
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
	return errors.Join(syncDir(c.folder.path), syncDir(filepath.Dir(c.folder.path)))
}

// runOn runs one of PostgreSQL's programs on a cluster, to completion.
func (c *Cluster) runOn(ctx context.Context, cluster *os.File, input, program string, options []string, operands ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(c.binDir, program), options...)
	c.account.adopt(cmd)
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
