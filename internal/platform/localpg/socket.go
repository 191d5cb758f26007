package localpg

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	// With TCP off, the port only names the socket file.
	port       = "5432"
	socketName = ".s.PGSQL." + port

	// macOS allows a socket path this many bytes, and Linux four more.
	longestSocketPath = 103
)

// socket is how this process reaches the server. The socket file always lives
// in the cluster's folder, so processes that each have their own /tmp still
// meet there. Where that path cannot be dialled, each makes a short link to it.
type socket struct {
	cluster string
	linkDir string // empty when no link is needed
}

func newSocket(cluster string) (socket, error) {
	// In a database address, a comma separates hosts.
	if len(filepath.Join(cluster, socketName)) <= longestSocketPath && !strings.Contains(cluster, ",") {
		return socket{cluster: cluster}, nil
	}
	// Not TMPDIR, which may be the very thing that made the path long.
	linkDir, err := os.MkdirTemp("/tmp", "callvault-socket-")
	if err != nil {
		return socket{}, fmt.Errorf("the data folder's path does not suit a socket and /tmp cannot hold a link to it; choose a shorter CALLVAULT_DATA: %w", err)
	}
	s := socket{cluster: cluster, linkDir: linkDir}
	return s, s.repair()
}

func (s socket) dir() string {
	if s.linkDir == "" {
		return s.cluster
	}
	return filepath.Join(s.linkDir, "pg")
}

func (s socket) url() string {
	// libpq, and so pg_dump, does not read + as a space.
	host := strings.ReplaceAll(url.QueryEscape(s.dir()), "+", "%20")
	return "postgres://" + databaseName + "@/" + databaseName + "?host=" + host + "&port=" + port + "&sslmode=disable"
}

// repair makes the link, or makes it again after /tmp has been swept.
func (s socket) repair() error {
	if s.linkDir == "" {
		return nil
	}
	if err := os.Mkdir(s.linkDir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("link to the database's socket: %w", err)
	}
	info, err := os.Lstat(s.linkDir)
	if err != nil {
		return fmt.Errorf("link to the database's socket: %w", err)
	}
	if owner, err := ownerOf(s.linkDir); err != nil || !info.IsDir() || owner.uid != os.Geteuid() {
		return fmt.Errorf("%s, the way to the database's socket, is no longer ours; restart Callvault", s.linkDir)
	}
	if err := os.Symlink(s.cluster, s.dir()); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("link to the database's socket: %w", err)
	}
	return nil
}

func (s socket) release() error {
	if s.linkDir == "" {
		return nil
	}
	return os.RemoveAll(s.linkDir)
}
