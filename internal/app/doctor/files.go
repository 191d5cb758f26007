package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/damage"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/vault"
)

// sentence writes an error as the other findings are written.
func sentence(err error) string {
	text := damage.WithCure(err).Error()
	if text[0] >= 'a' && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text + "."
}

// usable asks and does not try, since a file left by root could shut the service out.
func usable(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !info.IsDir() {
		return syscall.ENOTDIR
	}
	const readWriteSearch = 7
	return syscall.Access(dir, readWriteSearch)
}

func checkFolder(c app.Config) Finding {
	const check = "data_folder"
	switch err := usable(c.DataDir); {
	case err == nil:
		return found(check, OK, c.DataDir, "can be read and written.")
	case errors.Is(err, fs.ErrNotExist):
		return found(check, Failed, c.DataDir, `does not exist. Set CALLVAULT_DATA as the server has it, or begin with "callvault serve".`)
	default:
		return found(check, Failed, fmt.Sprintf("%s cannot be used: %v. Run this as the user that runs Callvault, or correct CALLVAULT_DATA.", c.DataDir, err))
	}
}

// checkKey has only the data folder's copy of the sources to go by if q is nil.
func checkKey(ctx context.Context, keyring secret.Keyring, q postgres.Querier, sources []source.Source) Finding {
	const check = "key"
	if q != nil {
		if err := keyring.Check(ctx, q); err != nil {
			return found(check, Failed, sentence(err))
		}
	}
	for _, s := range sources {
		if s.KeyMissing() {
			return found(check, Failed, fmt.Sprintf(`Source %s is answered 503 because %v. Put the key back in %s or CALLVAULT_KEY, or run "callvault source change %[1]s --key-lost --secret ...".`,
				s.Name, s.Locked, keyring.Path()))
		}
		if s.Locked != nil {
			return found(check, Failed, fmt.Sprintf(`Source %s is answered 503 because %v. Do that on its page, or run "callvault source change %[1]s --secret ...".`, s.Name, s.Locked))
		}
	}
	_, err := keyring.Key()
	if errors.Is(err, secret.ErrNoKey) {
		return found(check, Skipped, "There is none yet. One is made with the first secret.")
	}
	if err != nil {
		return found(check, Failed, sentence(err), "Put the right key back, and run this as the user that runs Callvault.")
	}
	if info, err := os.Stat(keyring.Path()); keyring.Given == "" && err == nil && info.Mode()&0o004 != 0 {
		return found(check, Failed, fmt.Sprintf(`The key's file is readable by everyone. Run "chmod 600 %s".`, keyring.Path()))
	}
	if q != nil {
		return found(check, OK, "It opens every stored secret.")
	}
	if len(sources) == 0 {
		return found(check, OK, "It is well formed. There is no source to try it on.")
	}
	return found(check, OK, "It opens every source's secrets. The other secrets are in the database.")
}

func checkSpool(dataDir string, spool vault.SpoolState) Finding {
	const check = "spool"
	dir := filepath.Join(dataDir, "spool")
	err := usable(dir)
	if errors.Is(err, fs.ErrNotExist) {
		// It is made when it is first needed.
		if err = usable(dataDir); err != nil {
			return found(check, Skipped, "This needs the data folder.")
		}
	}
	switch {
	case err != nil:
		return found(check, Failed, fmt.Sprintf("%s cannot be used (%v), so webhooks would be refused while the database is away. Make it a folder that belongs to the user that runs Callvault.", dir, err))
	case spool.Unreadable != "":
		return found(check, Failed, "It may hold webhooks that cannot be stored: "+spool.Unreadable+".")
	case spool.Events > 0:
		return found(check, Failed, fmt.Sprintf("Webhooks are waiting in it: %d, in %s of %s. They move into the vault once the server runs and its database answers.",
			spool.Events, disk.Size(spool.Bytes), disk.Size(spool.Limit)))
	default:
		return found(check, OK, "It is empty, and may take "+disk.Size(spool.Limit)+".")
	}
}
