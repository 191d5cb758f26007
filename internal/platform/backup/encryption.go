package backup

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"filippo.io/age"
)

// Both follow the name of a file.
var (
	ErrNoIdentity    = errors.New("is encrypted, so nothing was changed; give its recovery sheet or age identity with --identity @FILE")
	ErrWrongIdentity = errors.New("does not open with the identity at hand, or its first lines were altered, so nothing was changed; give the recovery sheet of its time with --identity @FILE")
)

// ageMark begins every file in age's format.
const ageMark = "age-encryption.org/"

// ParseRecipient reads one age public key, alone or as the only one in a recipients file.
func ParseRecipient(text string) (age.Recipient, error) {
	recipients, err := age.ParseRecipients(strings.NewReader(strings.TrimSpace(text))) //nolint:staticcheck // Debian's age makes only the classic kind.
	if err != nil || len(recipients) != 1 {
		// The text is left out: it may be the secret half, given by mistake.
		return nil, errors.New(`give one age recipient, which begins with age1; "age-keygen" makes one`)
	}
	return recipients[0], nil
}

// decrypted decrypts as it is read, so that no plain copy reaches a disk. A plain file is returned as it is.
func decrypted(file io.ReaderAt, size int64, identities []age.Identity) (io.ReaderAt, int64, error) {
	head := make([]byte, len(ageMark))
	if _, err := file.ReadAt(head, 0); err != nil || string(head) != ageMark {
		return file, size, err
	}
	if len(identities) == 0 {
		return nil, 0, ErrNoIdentity
	}
	content, size, err := age.DecryptReaderAt(file, size, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, 0, ErrWrongIdentity
	}
	return content, size, err
}

// fileKeyKeeper remembers the key of the file that it encrypts, so that the file can be read back without the recipient's identity.
type fileKeyKeeper struct {
	age.Recipient
	fileKey []byte
}

func (k *fileKeyKeeper) Wrap(fileKey []byte) ([]*age.Stanza, error) {
	k.fileKey = bytes.Clone(fileKey)
	return k.Recipient.Wrap(fileKey)
}
