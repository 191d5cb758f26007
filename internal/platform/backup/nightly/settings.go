package nightly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/refusal"
)

// How many days' backups are kept.
const (
	KeepDaysDefault = 7
	KeepDaysMax     = 365
)

const folderLengthMax = 500

// Settings are what an admin chooses.
type Settings struct {
	Folder   string // empty for the default
	KeepDays int    // 0 turns the nightly backups off
}

// Off reports whether an admin has turned the nightly backups off.
func (s Settings) Off() bool { return s.KeepDays == 0 }

// DefaultFolder is where the backups go until an admin chooses.
func (s Store) DefaultFolder() string {
	folder := filepath.Join(s.Keyring.DataDir, "backups")
	if whole, err := filepath.Abs(folder); err == nil {
		return whole
	}
	return folder
}

// Folder is where the backups go.
func (s Store) Folder(settings Settings) string { return cmp.Or(settings.Folder, s.DefaultFolder()) }

// Change saves settings as they were typed. A new folder is tried first, and gets a backup at once.
func (s Store) Change(ctx context.Context, folder, keepDays string) error {
	days, err := strconv.Atoi(keepDays)
	if err != nil || days < 0 || days > KeepDaysMax {
		return refusal.Invalid("give a number of days from 1 to %d, or 0 to take no nightly backups", KeepDaysMax)
	}
	if folder != "" {
		folder = filepath.Clean(folder)
	}
	if folder == s.DefaultFolder() {
		folder = ""
	}
	if folder != "" && days > 0 {
		if err := s.checkFolder(folder); err != nil {
			return err
		}
	} else if err := checkSpelling(folder); folder != "" && err != nil {
		return err
	}
	return s.withSettings(ctx, func(q *platformdb.Queries, was platformdb.BackupSetting) error {
		err := q.BackupSettingsSet(ctx, platformdb.BackupSettingsSetParams{Folder: folder, KeepDays: int32(days)})
		// Neither the nights without backups nor the failures from before them are held against it.
		if err == nil && (was.KeepDays == 0) != (days == 0) {
			err = q.BackupExpectAfresh(ctx, s.Now())
		}
		if err == nil && days > 0 && (was.Folder != folder || was.KeepDays == 0) {
			err = q.BackupAsk(ctx, s.Now())
		}
		if err != nil {
			return fmt.Errorf("save the backups' settings: %w", err)
		}
		return nil
	})
}

// Ask has a backup taken now, by whichever instance gets to it first.
func (s Store) Ask(ctx context.Context) error {
	settings, err := readSettings(ctx, s.Pool)
	if err != nil {
		return err
	}
	if settings.KeepDays == 0 {
		return refusal.Invalid("backups are turned off; keep them for at least one day first")
	}
	if err := platformdb.New(s.Pool).BackupAsk(ctx, s.Now()); err != nil {
		return fmt.Errorf("ask for a backup: %w", err)
	}
	return nil
}

func checkSpelling(folder string) error {
	if !filepath.IsAbs(folder) || len(folder) > folderLengthMax || strings.ContainsFunc(folder, unicode.IsControl) {
		return refusal.Invalid("give the folder's whole path on the server, such as /mnt/backups/callvault, in at most %d characters", folderLengthMax)
	}
	return nil
}

// checkFolder never makes the folder: one that is missing is most likely on a disk that is not mounted.
func (s Store) checkFolder(folder string) error {
	if err := checkSpelling(folder); err != nil {
		return err
	}
	if strings.HasPrefix(folder, filepath.Dir(s.DefaultFolder())+string(filepath.Separator)) {
		return refusal.Invalid("choose a folder outside Callvault's data folder, or leave the box empty for the usual one")
	}
	info, err := os.Stat(folder)
	if err == nil && info.Mode()&fs.ModeSticky != 0 {
		return refusal.Invalid("%s is a shared temporary folder, which may be emptied at any restart; choose another", folder)
	}
	trial, err := os.CreateTemp(folder, "callvault-trial.*"+backup.DraftSuffix)
	if err != nil {
		return refusal.Invalid("Callvault cannot write to %s (%s); the folder must exist, be writable by Callvault's account, and lie outside /home, /root, /tmp, /usr and /etc",
			folder, errors.Unwrap(err).Error())
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}
