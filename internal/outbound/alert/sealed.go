package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
)

var sealLabel = secret.Alerts.Label("")

// ErrLocked means that there are settings, and that this instance's key cannot open them.
var ErrLocked = errors.New("the alert settings cannot be decrypted")

func (n *Notifier) copyPath() string {
	return filepath.Join(n.Sources.Keyring.DataDir, "alerts.sealed")
}

// Settings returns the settings as last read, from the database or the data folder's copy.
func (n *Notifier) Settings() (Settings, error) {
	n.mu.Lock()
	sealed := n.sealed
	n.mu.Unlock()
	return n.open(sealed)
}

func (n *Notifier) configured() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.sealed) > 0
}

func (n *Notifier) open(sealed []byte) (s Settings, err error) {
	if len(sealed) == 0 {
		return s, nil
	}
	key, err := n.Sources.Keyring.Key()
	var plain []byte
	if err == nil {
		plain, err = key.Open(sealed, sealLabel)
	}
	if err == nil {
		err = json.Unmarshal(plain, &s)
	}
	if err != nil {
		return Settings{}, fmt.Errorf("%w: %w", ErrLocked, err)
	}
	return s, nil
}

func (n *Notifier) loadCopy() {
	n.sealed, _ = os.ReadFile(n.copyPath()) // Without one, the database is the only place to ask.
	n.copied = n.sealed
}

// refresh reads the settings from the database, and keeps the copy that an outage needs.
func (n *Notifier) refresh(ctx context.Context) error {
	n.refreshing.Lock()
	defer n.refreshing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	sealed, err := outbounddb.New(n.DB).AlertSettingsGet(ctx)
	if err != nil {
		return fmt.Errorf("read the alert settings: %w", err)
	}
	n.mu.Lock()
	n.sealed = sealed
	n.mu.Unlock()
	if bytes.Equal(sealed, n.copied) {
		return nil
	}
	if err := disk.Replace(n.copyPath(), sealed); err != nil {
		return fmt.Errorf("save the copy of the alert settings that an outage needs: %w", err)
	}
	n.copied = sealed
	return nil
}

// Change edits the settings, and returns any error of edit's as it is.
func (n *Notifier) Change(ctx context.Context, edit func(*Settings) error) error {
	return n.changeWith(ctx, func(_ *practice.Editor, s *Settings) error { return edit(s) })
}

// changeWith lets edit write more in the same transaction.
func (n *Notifier) changeWith(ctx context.Context, edit func(*practice.Editor, *Settings) error) error {
	key, err := n.Sources.KeyForSealing(ctx, n.Pool)
	if locked, ok := refusal.As(err); ok {
		return refusal.Invalid("the settings cannot be encrypted: %s", locked.Message)
	}
	if err != nil {
		return fmt.Errorf("get the encryption key: %w", err)
	}
	err = practice.Edit(ctx, n.Pool, func(e *practice.Editor) error {
		q := e.Tx()
		sealed, err := outbounddb.New(q).AlertSettingsGet(ctx)
		if err != nil {
			return fmt.Errorf("read the alert settings: %w", err)
		}
		s, err := n.open(sealed)
		if err != nil {
			return err
		}
		before := s.Mail
		if err := edit(e, &s); err != nil {
			return err
		}
		if s.Mail.Server != before.Server || !slices.Equal(s.Mail.To, before.To) {
			if err := outbounddb.New(q).MailFailureClear(ctx); err != nil {
				return fmt.Errorf("forget how the old mail settings fared: %w", err)
			}
		}
		plain, err := json.Marshal(s)
		if err != nil {
			return fmt.Errorf("encode the alert settings: %w", err)
		}
		return outbounddb.New(q).AlertSettingsPut(ctx, key.Seal(plain, sealLabel))
	})
	if err != nil {
		return err
	}
	if err := n.refresh(ctx); err != nil {
		n.Log.Warn("the alert settings were changed, but are not in use here yet", "error", err)
	}
	return nil
}
