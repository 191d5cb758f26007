package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/disk"
)

const (
	// DraftSuffix ends the name of a backup that is not yet whole.
	DraftSuffix = ".part"
	// syncEvery keeps a large backup from piling up writes that a webhook's commit would then wait behind.
	syncEvery = 16 << 20
)

// Target is where and how a backup is saved.
type Target struct {
	Path string
	// EncryptTo is nil for a plain zip.
	EncryptTo age.Recipient
	// Identity, if it is at hand, is what the file is read back with, which shows that it opens the file.
	Identity age.Identity
	// CheckRoom, if set, is asked before each write whether that many more bytes may be taken.
	CheckRoom func(bytes int64) error
}

// Save writes a backup and reads it back. The file gets its name only once it has proved whole.
func Save(ctx context.Context, pool *pgxpool.Pool, to Target, now time.Time) (Manifest, error) {
	folder := filepath.Dir(to.Path)
	draft, err := os.CreateTemp(folder, filepath.Base(to.Path)+".*"+DraftSuffix)
	if err != nil {
		return Manifest{}, fmt.Errorf("write the backup: %w", err)
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	m, identity, err := to.write(ctx, pool, draft, now)
	if err := errors.Join(err, draft.Close()); err != nil {
		return m, err
	}
	written, err := Open(draft.Name(), identity)
	if err == nil {
		err = errors.Join(written.Verify(ctx), written.Close())
	}
	if err != nil {
		return m, fmt.Errorf("read the backup back; check its disk: %w", err)
	}
	if err := errors.Join(os.Rename(draft.Name(), to.Path), disk.SyncDir(folder)); err != nil {
		return m, fmt.Errorf("write the backup: %w", err)
	}
	return m, nil
}

// write also returns what opens the draft.
func (to Target) write(ctx context.Context, pool *pgxpool.Pool, draft *os.File, now time.Time) (m Manifest, identity age.Identity, err error) {
	buffered := bufio.NewWriterSize(&draftWriter{file: draft, checkRoom: to.CheckRoom}, bufferSize)
	var content io.Writer = buffered
	endEncryption := func() error { return nil }
	if to.EncryptTo != nil {
		keeper := &fileKeyKeeper{Recipient: to.EncryptTo}
		encrypted, err := age.Encrypt(buffered, keeper)
		if err != nil {
			return m, nil, fmt.Errorf("encrypt the backup: %w", err)
		}
		content, endEncryption = encrypted, encrypted.Close
		if identity = to.Identity; identity == nil {
			identity = age.NewInjectedFileKeyIdentity(keeper.fileKey)
		}
	}
	if m, err = Write(ctx, pool, content, now); err != nil {
		return m, nil, err
	}
	for _, step := range []func() error{endEncryption, buffered.Flush, func() error { return disk.SyncUncached(draft) }} {
		if err := step(); err != nil {
			return m, nil, fmt.Errorf("write the backup: %w", err)
		}
	}
	return m, identity, nil
}

type draftWriter struct {
	file      *os.File
	checkRoom func(int64) error
	unsynced  int
}

func (w *draftWriter) Write(p []byte) (int, error) {
	if w.checkRoom != nil {
		if err := w.checkRoom(int64(len(p))); err != nil {
			return 0, err
		}
	}
	n, err := w.file.Write(p)
	if w.unsynced += n; err == nil && w.unsynced >= syncEvery {
		w.unsynced, err = 0, disk.SyncUncached(w.file)
	}
	return n, err
}
