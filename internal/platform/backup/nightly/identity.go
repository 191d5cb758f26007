package nightly

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"filippo.io/age"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/platformdb"
)

const identityLabel = "backup identity"

// IdentityFile holds a data folder's identities, oldest first, in age's own format. Earlier ones stay, since earlier backups need them.
type IdentityFile string

// IdentityFileIn is the file beside a data folder's key.
func IdentityFileIn(dataDir string) IdentityFile {
	return IdentityFile(filepath.Join(dataDir, "backup-identity"))
}

// Identities returns those that can be read, which are none if there is no file.
func (f IdentityFile) Identities() ([]age.Identity, error) {
	_, held, err := f.read()
	identities := make([]age.Identity, len(held))
	for i, identity := range held {
		identities[i] = identity
	}
	return identities, err
}

func (f IdentityFile) read() (text string, held []*age.X25519Identity, err error) {
	content, err := os.ReadFile(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("read the backups' identity: %w", err)
	}
	// Line by line, so that one damaged line costs no other.
	for line := range strings.Lines(string(content)) {
		if identity := parseIdentity(line); identity != nil {
			held = append(held, identity)
		}
	}
	return string(content), held, nil
}

func parseIdentity(text string) *age.X25519Identity {
	secrets, err := backup.ParseSecrets(text)
	if err != nil {
		return nil
	}
	identity, _ := secrets.Identities[0].(*age.X25519Identity)
	return identity
}

// add leaves whatever the file had in it.
func (f IdentityFile) add(identity *age.X25519Identity) error {
	text, held, err := f.read()
	if err != nil || find(held, identity.Recipient().String()) != nil {
		return err
	}
	text = strings.TrimSpace(text + "\n" + identity.String())
	if err := disk.Replace(string(f), []byte(text+"\n")); err != nil {
		return fmt.Errorf("write the backups' identity: %w", err)
	}
	return nil
}

func find(identities []*age.X25519Identity, recipient string) *age.X25519Identity {
	if i := slices.IndexFunc(identities, func(one *age.X25519Identity) bool { return one.Recipient().String() == recipient }); i >= 0 {
		return identities[i]
	}
	return nil
}

// IdentityFile is this data folder's.
func (s Store) IdentityFile() IdentityFile { return IdentityFileIn(s.Keyring.DataDir) }

// identity returns the recipient that backups are encrypted to, and makes one the first time. The identity is nil if it is
// lost here. Backups then go on for the same recipient, since a new one would leave the recovery sheet opening nothing.
func (s Store) identity(ctx context.Context) (recipient string, identity *age.X25519Identity, err error) {
	row, err := readSettings(ctx, s.Pool)
	if err == nil && row.Recipient == "" {
		if err = s.withSettings(ctx, func(q *platformdb.Queries, row platformdb.BackupSetting) error { return s.makeFirst(ctx, q, row) }); err == nil {
			row, err = readSettings(ctx, s.Pool)
		}
	}
	if err != nil {
		return "", nil, err
	}
	identity, err = s.syncIdentity(ctx, row)
	return row.Recipient, identity, err
}

// makeFirst prefers an identity that the folder has from before a restore or a fresh start, whose sheet is already kept somewhere.
func (s Store) makeFirst(ctx context.Context, q *platformdb.Queries, row platformdb.BackupSetting) error {
	_, held, err := s.IdentityFile().read()
	switch {
	case err != nil || row.Recipient != "":
		return err
	case len(held) > 0:
		return s.use(ctx, q, held[len(held)-1])
	default:
		return s.makeNew(ctx, q)
	}
}

func (s Store) makeNew(ctx context.Context, q *platformdb.Queries) error {
	identity, err := age.GenerateX25519Identity() //nolint:staticcheck // Debian's age cannot open files of the post-quantum kind.
	if err != nil {
		return fmt.Errorf("make an identity: %w", err)
	}
	// On disk first, so that no backup is ever encrypted for an identity that a crash has lost.
	if err := s.IdentityFile().add(identity); err != nil {
		return err
	}
	return s.use(ctx, q, identity)
}

func (s Store) use(ctx context.Context, q *platformdb.Queries, identity *age.X25519Identity) error {
	params := platformdb.BackupRecipientSetParams{Recipient: identity.Recipient().String()}
	if key, err := s.Keyring.Key(); err == nil {
		params.IdentitySealed = key.Seal([]byte(identity.String()), identityLabel)
	}
	if err := q.BackupRecipientSet(ctx, params); err != nil {
		return fmt.Errorf("save the backups' recipient: %w", err)
	}
	return nil
}

// syncIdentity makes the file and the database's sealed copy each from the other, whichever is missing.
func (s Store) syncIdentity(ctx context.Context, row platformdb.BackupSetting) (*age.X25519Identity, error) {
	_, held, err := s.IdentityFile().read()
	if err != nil {
		return nil, err
	}
	identity := find(held, row.Recipient)
	key, noKey := s.Keyring.Key()
	if noKey != nil {
		return identity, nil //nolint:nilerr // A missing key is reported elsewhere, and backups need none.
	}
	opened, shut := key.Open(row.IdentitySealed, identityLabel)
	if copied := parseIdentity(string(opened)); identity == nil && copied != nil {
		return copied, s.IdentityFile().add(copied)
	}
	// Only a key that opens the other secrets, so that an instance with a wrong one spoils nothing.
	if identity != nil && shut != nil && s.Keyring.Check(ctx, s.Pool) == nil {
		sealed := key.Seal([]byte(identity.String()), identityLabel)
		if err := platformdb.New(s.Pool).BackupIdentitySeal(ctx, platformdb.BackupIdentitySealParams{Recipient: row.Recipient, IdentitySealed: sealed}); err != nil {
			return identity, fmt.Errorf("save a copy of the backups' identity: %w", err)
		}
	}
	return identity, nil
}

// Renew has later backups encrypted for a new identity, which needs a new recovery sheet.
// One is taken at once, since that sheet would otherwise open nothing until the night.
func (s Store) Renew(ctx context.Context) error {
	return s.withSettings(ctx, func(q *platformdb.Queries, row platformdb.BackupSetting) error {
		if err := s.makeNew(ctx, q); err != nil || row.KeepDays == 0 {
			return err
		}
		return q.BackupAsk(ctx, s.Now())
	})
}

// AfterRestore keeps the restored installation's identity, if it is among those that the restore was given.
// If the folder has made a newer one since, that stands, so that a restore does not bring back a sheet that was given up.
func (s Store) AfterRestore(ctx context.Context, given []age.Identity) error {
	return s.withSettings(ctx, func(q *platformdb.Queries, row platformdb.BackupSetting) error {
		_, held, err := s.IdentityFile().read()
		if err != nil {
			return err
		}
		if find(held, row.Recipient) != nil {
			return s.use(ctx, q, held[len(held)-1])
		}
		for _, one := range given {
			if identity, ok := one.(*age.X25519Identity); ok && identity.Recipient().String() == row.Recipient {
				return s.IdentityFile().add(identity)
			}
		}
		return nil
	})
}
