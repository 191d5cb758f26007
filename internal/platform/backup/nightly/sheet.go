package nightly

import (
	"context"
	"fmt"
	"strings"
	"time"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

// ProofLength is how many of the identity's last characters an admin types to show that they have the sheet.
const ProofLength = 6

const sheetLabel = "recovery sheet"

// Sheet returns the recovery sheet, and makes the key and the identity if the installation has none yet.
func (s Store) Sheet(ctx context.Context) (backup.Sheet, error) {
	// This refuses a key that does not open the stored secrets, which would make a sheet that restores nothing.
	if _, err := s.MakeKey(ctx); err != nil {
		return backup.Sheet{}, err
	}
	key, err := s.Keyring.Text()
	if err != nil {
		return backup.Sheet{}, err
	}
	_, identity, err := s.identity(ctx)
	if err != nil {
		return backup.Sheet{}, err
	}
	if identity == nil {
		return backup.Sheet{}, refusal.Conflict("this server has lost the backups' identity, although a recovery sheet that you kept still opens them; "+
			"copy that sheet to %s, or make a new identity under Settings, Backups", string(s.IdentityFile()))
	}
	return backup.Sheet{Identity: identity.String(), Key: key}, nil
}

// Confirmation is an admin's word that the recovery sheet is kept elsewhere.
type Confirmation struct {
	By string
	At time.Time // zero if nobody has given it
	// Current is false once the key or the identity is no longer that sheet's.
	Current bool
}

// ReadConfirmation reads whether the present sheet has been confirmed.
func ReadConfirmation(ctx context.Context, q postgres.Querier, keyring secret.Keyring) (Confirmation, error) {
	row, err := readSettings(ctx, q)
	c := Confirmation{By: row.SheetBy, At: postgres.OrZero(row.SheetAt)}
	if key, noKey := keyring.Key(); noKey == nil {
		recipient, shut := key.Open(row.SheetSealed, sheetLabel)
		c.Current = shut == nil && string(recipient) == row.Recipient
	}
	return c, err
}

// Confirm notes that the sheet is kept, given the end of its identity as proof.
func (s Store) Confirm(ctx context.Context, proof, by string) error {
	sheet, err := s.Sheet(ctx)
	if err != nil {
		return err
	}
	if len(proof) < ProofLength || !strings.HasSuffix(sheet.Identity, strings.ToUpper(proof)) {
		return refusal.Invalid("those are not the last %d characters of the present sheet; print or download it again, and read them from that copy", ProofLength)
	}
	key, err := s.Keyring.Key()
	if err != nil {
		return err
	}
	sealed := key.Seal([]byte(parseIdentity(sheet.Identity).Recipient().String()), sheetLabel)
	if err := platformdb.New(s.Pool).BackupSheetConfirm(ctx, platformdb.BackupSheetConfirmParams{SheetSealed: sealed, SheetBy: by, SheetAt: s.Now()}); err != nil {
		return fmt.Errorf("note that the recovery sheet is kept: %w", err)
	}
	return nil
}
