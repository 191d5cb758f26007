package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// account is a user of the operating system. PostgreSQL refuses to run as
// root, so root hands it to another.
type account struct{ uid, gid int }

func isRoot() bool { return os.Geteuid() == 0 }

func ownerOf(path string) (account, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return account{}, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	return account{uid: int(stat.Uid), gid: int(stat.Gid)}, nil
}

// defaultAccount runs PostgreSQL where no existing folder decides who must.
func defaultAccount() (account, error) {
	if !isRoot() {
		return account{uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(u.Uid)
		gid, gidErr := strconv.Atoi(u.Gid)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{uid: uid, gid: gid}, nil
		}
	}
	return account{}, errors.New("PostgreSQL will not run as root and there is no other account for it; add one with `useradd --system postgres`")
}

// accountForNew prefers the data folder's owner, who may then use the cluster
// without root. initdb insists on an account that has a name.
func accountForNew(f folder) (account, error) {
	if isRoot() && f.owner.uid != 0 {
		if _, err := user.LookupId(strconv.Itoa(f.owner.uid)); err == nil {
			return f.owner, nil
		}
	}
	return defaultAccount()
}

// accountForExisting is the cluster's owner: PostgreSQL accepts no other.
func accountForExisting(f folder) (account, error) {
	owner, err := ownerOf(f.cluster())
	switch {
	case err != nil:
		return account{}, fmt.Errorf("cannot read the private database: %w", err)
	case isRoot() && owner.uid == 0:
		return account{}, fmt.Errorf("the private database belongs to root, which PostgreSQL refuses; run `chown -R postgres: %q`", f.cluster())
	case !isRoot() && owner.uid != os.Geteuid():
		return account{}, fmt.Errorf("the private database in %s belongs to user %d; run Callvault as that user or as root", f.cluster(), owner.uid)
	}
	return owner, nil
}

// applyTo makes cmd run as this account, in a session of its own so that Ctrl-C
// and a closing terminal reach only Callvault.
func (a account) applyTo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if isRoot() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	// The account may have no right to our working folder.
	cmd.Dir = "/"
	cmd.Env = programEnv()
}

// programEnv leaves out most of our environment, which holds secrets, and PG* variables meant for other servers.
func programEnv() []string {
	// macOS aborts the server at start unless it is given a valid locale.
	env := []string{"LC_ALL=C"}
	for _, entry := range os.Environ() {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH":
			env = append(env, entry)
		}
	}
	return env
}

// pointAt tells one of PostgreSQL's programs where its cluster is. Under root
// the path may lead through folders closed to the account, such as /root.
// Opening those up is not for us to do, so the program inherits the cluster's
// folder already open and reaches it through /proc.
func pointAt(cmd *exec.Cmd, cluster *os.File) {
	path := cluster.Name()
	if isRoot() && runtime.GOOS == "linux" {
		path = "/proc/self/fd/" + strconv.Itoa(3+len(cmd.ExtraFiles))
		cmd.ExtraFiles = append(cmd.ExtraFiles, cluster)
	}
	cmd.Args = append(cmd.Args, "-D", path)
}
