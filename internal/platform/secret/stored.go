package secret

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/spell"
)

// Kind is a kind of secret that the database holds. Each is in the query SealedList.
type Kind string

// The kinds. Their values begin the labels of what is stored, and so cannot change.
const (
	Source   Kind = "source"
	Alerts   Kind = "alert settings"
	TOTP     Kind = "totp"
	Erasures Kind = "erasures"

	SingleSignOn Kind = "single sign-on"
	RefreshToken Kind = "refresh token"
)

// Label is what one owner's secret is sealed under. The owner is empty for a kind that has none.
func (k Kind) Label(owner string) string { return strings.TrimSpace(string(k) + " " + owner) }

// LockedError means that the database holds secrets which the present key does not open.
type LockedError struct {
	Cause error

	keyPath string
	secrets []platformdb.SealedListRow
}

func (e *LockedError) Error() string {
	return fmt.Sprintf(`%v, which locks %s; put the key back in %s or CALLVAULT_KEY, or if it is lost for good say so under Settings, Sources, `+
		`or add --key-lost to "callvault source change" or "callvault source add"`, e.Cause, e.What(), e.keyPath)
}

func (e *LockedError) Unwrap() error { return e.Cause }

// What names the secrets, as in "source main, the alert settings and 2 erasures".
func (e *LockedError) What() string {
	var names []string
	counts := map[Kind]int{}
	for _, row := range e.secrets {
		if counts[Kind(row.Kind)]++; Kind(row.Kind) == Source {
			names = append(names, "source "+row.Owner)
		}
	}
	add := func(kind Kind, one, many string) {
		if n := counts[kind]; n == 1 {
			names = append(names, one)
		} else if n > 1 {
			names = append(names, fmt.Sprintf(many, n))
		}
	}
	add(Alerts, "the alert settings", "")
	add(TOTP, "one person's two-step sign-in", "%d people's two-step sign-in")
	add(SingleSignOn, "the secret for single sign-on", "%d secrets for single sign-on")
	add(RefreshToken, "one person's single sign-on", "%d people's single sign-on")
	add(Erasures, "one erasure", "%d erasures")
	return spell.List(names)
}

// Check tries the key on every stored secret, and returns a *LockedError if any stays shut.
func (k Keyring) Check(ctx context.Context, q postgres.Querier) error {
	rows, err := platformdb.New(q).SealedList(ctx)
	if err != nil {
		return fmt.Errorf("read the stored secrets: %w", err)
	}
	key, keyErr := k.Key()
	locked := &LockedError{keyPath: k.Path()}
	for _, row := range rows {
		if err = keyErr; err == nil {
			_, err = key.Open(row.Sealed, Kind(row.Kind).Label(row.Owner))
		}
		if err != nil {
			locked.Cause, locked.secrets = err, append(locked.secrets, row)
		}
	}
	if locked.Cause != nil {
		return locked
	}
	return nil
}

// ForSealing returns the key for a new secret, and makes one if there is none. It never
// lets one database hold secrets under two keys. q must hold the settings' lock.
func (k Keyring) ForSealing(ctx context.Context, q postgres.Querier) (Key, error) {
	err := k.Check(ctx, q)
	if _, locked := errors.AsType[*LockedError](err); locked {
		return Key{}, refusal.From(err)
	}
	if err != nil {
		return Key{}, err
	}
	key, err := k.Key()
	if errors.Is(err, ErrNoKey) {
		key, err = k.create()
	}
	if err != nil {
		return Key{}, refusal.From(err) // It is about the key's file, which only the admin can put right.
	}
	return key, nil
}

// PutBack makes text the data folder's key, if the folder lacks one that opens the stored secrets and text
// does open them. A key that it replaces is kept under another name. It reports whether it changed anything.
func (k Keyring) PutBack(ctx context.Context, q postgres.Querier, text string) (bool, error) {
	_, unusable := k.Key()
	if k.Given != "" || unusable == nil && k.Check(ctx, q) == nil {
		return false, nil
	}
	err := Keyring{Given: text}.Check(ctx, q)
	if _, locked := errors.AsType[*LockedError](err); locked {
		return false, nil
	}
	if err == nil && !errors.Is(unusable, ErrNoKey) {
		err = os.Rename(k.Path(), k.Path()+".replaced-"+rand.Text()[:8])
	}
	if err == nil {
		err = k.write(text)
	}
	return err == nil, err
}

// ForgetLocked wipes the secrets that the present key does not open, so that they
// can be entered again after the key was lost. q must hold the settings' lock.
func (k Keyring) ForgetLocked(ctx context.Context, q postgres.Querier) error {
	// A file that cannot be read may well hold the right key.
	if _, err := k.Key(); err != nil && !errors.Is(err, ErrNoKey) {
		return refusal.Invalid("nothing was forgotten, since the key is there but cannot be used; repair or remove its file: %v", err)
	}
	err := k.Check(ctx, q)
	locked, ok := errors.AsType[*LockedError](err)
	if !ok {
		return err
	}
	for _, row := range locked.secrets {
		if err := platformdb.New(q).SealedForget(ctx, platformdb.SealedForgetParams{Kind: row.Kind, ID: row.ID}); err != nil {
			return fmt.Errorf("forget a locked secret: %w", err)
		}
	}
	return nil
}
