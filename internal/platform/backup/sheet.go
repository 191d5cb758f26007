package backup

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"filippo.io/age"

	"callvault/internal/platform/secret"
)

// Sheet is the recovery sheet: all that a new machine needs besides a backup.
type Sheet struct {
	Identity string // opens the backups
	Key      string // opens the secrets in them
}

// KeyLine is the key as the sheet has it. It is a comment, so that age takes the sheet for an identity file.
func (s Sheet) KeyLine() string { return "# CALLVAULT_KEY=" + s.Key }

// Text is the sheet as a file.
func (s Sheet) Text(address string, now time.Time) string {
	return fmt.Sprintf(`# Callvault recovery sheet for %s, made on %s.
# Keep it away from the server, and apart from the backups. With it, anyone can read them.
#
# On a new machine, install Callvault, copy this file and the newest backup there, and run:
#   sudo callvault restore BACKUP --identity @THIS_FILE
# To open a backup without Callvault:
#   age --decrypt --identity THIS_FILE --output backup.zip BACKUP
#
# The key, which opens the phone accounts' secrets:
%s
# The identity, which opens the backups:
%s
`, address, now.Format("2 January 2006"), s.KeyLine(), s.Identity)
}

// Secrets are what was read from a recovery sheet or an age identity file.
type Secrets struct {
	Identities []age.Identity
	Key        string // empty if it had none
}

// They are looked for anywhere, since a sheet may have been typed from paper or pasted from a password manager.
var (
	identityPattern = regexp.MustCompile(`(?i)AGE-SECRET-KEY-[A-Z0-9-]*`)
	keyPattern      = regexp.MustCompile(`CALLVAULT_KEY[ \t]*=[ \t]*(\S*)`)
)

// ParseSecrets reads a recovery sheet or an age identity file. Its errors never quote the text.
func ParseSecrets(text string) (s Secrets, err error) {
	for _, found := range identityPattern.FindAllString(text, -1) {
		identities, err := age.ParseIdentities(strings.NewReader(strings.ToUpper(found)))
		if err != nil {
			return Secrets{}, errors.New("the line that begins with AGE-SECRET-KEY- has a mistake; check it against the recovery sheet")
		}
		s.Identities = append(s.Identities, identities...)
	}
	if len(s.Identities) == 0 {
		return Secrets{}, errors.New("no line begins with AGE-SECRET-KEY-; give the recovery sheet as @FILE, saved as plain text")
	}
	if found := keyPattern.FindStringSubmatch(text); found != nil {
		if _, err := (secret.Keyring{Given: found[1]}).Key(); err != nil || found[1] == "" {
			return Secrets{}, errors.New("the line with CALLVAULT_KEY has a mistake; check it against the recovery sheet")
		}
		s.Key = found[1]
	}
	return s, nil
}
