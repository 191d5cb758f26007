package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/wake"
)

// poolerPort only names its socket.
const poolerPort = 6432

// poolerConfig ignores the settings that docs/admins/failover.md lists. It asks for no
// password, so its socket goes beside the cluster's, where only their owner can reach it.
const poolerConfig = `[databases]
* = host=%[1]s port=%[2]d user=%[3]s
[pgbouncer]
listen_addr =
listen_port = %[4]d
unix_socket_dir = %[1]s
auth_type = any
pool_mode = transaction
ignore_startup_parameters = statement_timeout, idle_in_transaction_session_timeout, jit, plan_cache_mode, enable_seqscan, enable_bitmapscan, synchronous_commit
`

// pooler is PgBouncer in front of every database of a cluster.
type pooler struct {
	folder string
	cmd    *exec.Cmd
}

// startPooler returns once the cluster answers through it.
func startPooler(ctx context.Context, benchFolder, clusterURL string) (*pooler, error) {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian keeps it outside an ordinary user's PATH.
	}
	cluster, err := pgx.ParseConfig(clusterURL)
	if err != nil {
		return nil, err
	}
	arguments, err := asOwnerOf(cluster.Host, benchFolder)
	if err != nil {
		return nil, err
	}
	p := &pooler{}
	config := fmt.Sprintf(poolerConfig, cluster.Host, cluster.Port, cluster.User, poolerPort)
	if p.folder, err = os.MkdirTemp("", "callvault-pooler-"); err != nil {
		return nil, err
	}
	path := filepath.Join(p.folder, "pgbouncer.ini")
	p.cmd = exec.Command(program, append(arguments, "--quiet", path)...)
	p.cmd.Stderr = os.Stderr
	if err = os.WriteFile(path, []byte(config), 0o600); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start PgBouncer: %w", err), os.RemoveAll(p.folder))
	}
	if err := awaitPooler(ctx, cluster); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

// asOwnerOf returns the arguments that let PgBouncer into the cluster's folder. It refuses to run as root.
func asOwnerOf(folder, benchFolder string) ([]string, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	// The folders on the way are root's. The cluster's own stays private to its owner.
	if err := errors.Join(os.Chmod(benchFolder, 0o711), os.Chmod(filepath.Dir(folder), 0o711)); err != nil {
		return nil, err
	}
	info, err := os.Stat(folder)
	if err != nil {
		return nil, err
	}
	owner, err := user.LookupId(strconv.Itoa(int(info.Sys().(*syscall.Stat_t).Uid)))
	if err != nil {
		return nil, err
	}
	return []string{"--user", owner.Username}, nil
}

func awaitPooler(ctx context.Context, cluster *pgx.ConnConfig) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, pooledURL(cluster))
		if err == nil {
			return conn.Close(ctx)
		}
		if !wake.Pause(ctx, 20*time.Millisecond) {
			return fmt.Errorf("wait for PgBouncer: %w", err)
		}
	}
}

// pooledURL reaches a database through the pooler.
func pooledURL(c *pgx.ConnConfig) string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%d&default_query_exec_mode=cache_describe", c.User, c.Database, url.QueryEscape(c.Host), poolerPort)
}

func (p *pooler) stop() error {
	err := p.cmd.Process.Kill()
	_ = p.cmd.Wait() // It only says that it was killed.
	return errors.Join(err, os.RemoveAll(p.folder))
}
